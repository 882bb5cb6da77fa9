"""What every engine in the registry must do."""

import json
from pathlib import Path

import pytest

from a4agent_cli import engines, hook
from a4agent_cli.engines.opencode.v1 import V1
from a4agent_cli.engines.opencode.v2 import V2
from a4agent_cli.events import Answer, Choice, Event, Finished, Permission, Plan, Question
from a4agent_cli.store.home import Home
from tests.support.sandbox import PAYLOADS

BORROWED_PAYLOADS = {"qoder": "claude", "codebuddy": "workbuddy"}
FOREIGN = "~/src/a4agent/hooks/lint.sh"
GROUPS = {"Stop": [{"hooks": [{"type": "command", "command": FOREIGN}]}]}
USERS_FILES = {
    "settings.json": json.dumps({"hooks": GROUPS}, indent="\t"),
    "config.json": json.dumps({"hooks": {"enabled": False, "events": GROUPS}}, indent=4),
    "config.toml": f'# mine\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "{FOREIGN}"\n',
    "cordis.patch.yml": f"- insert:\n    - id: lint\n      name: {FOREIGN}\n",
    "phone_config.json": json.dumps({"hook": {"opencode": False}, "mine": FOREIGN}),
}
APPROVALS = ('"allow"', '"allowed-once"', '"selected": ["Approve"]')

every_engine = pytest.mark.parametrize("engine", engines.every(), ids=engines.IDS)
with_hooks = pytest.mark.parametrize(
    "engine", [each for each in engines.every() if each.hook_format], ids=lambda each: each.id
)


def captured(engine_id):
    files = sorted((PAYLOADS / BORROWED_PAYLOADS.get(engine_id, engine_id)).glob("*.json"))
    return {file.stem: json.loads(file.read_bytes()) for file in files}


def events(engine):
    for name, payload in captured(engine.id).items():
        event = engine.hook_format.parse(Home(), "permission", {"arguments": {"command": "ls"}, **payload})
        if isinstance(event, Event):
            yield name, event


@every_engine
def test_it_installs_twice_and_uninstalls_around_the_users_own_hooks(box, home, engine):
    file = Path(engine.installer(home).path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(original := USERS_FILES[file.name].encode())
    box.run("install-hooks", "--engine", engine.id)
    installed = file.read_bytes()
    assert installed != original
    assert FOREIGN.encode() in installed
    assert "already joined" in box.run("install-hooks", "--engine", engine.id).stdout
    assert file.read_bytes() == installed
    assert [row["id"] for row in box.json("status")["engines"] if row["joined"]] == [engine.id]
    assert engine.installer(home).switched_off() == ""
    box.run("uninstall-hooks", "--all")
    assert file.read_bytes() == original


@every_engine
def test_it_is_joined_by_all_only_once_it_is_found(box, engine):
    box.run("install-hooks", "--all")
    assert not Path(engine.folder()).exists()
    Path(engine.folder()).mkdir(parents=True)
    assert box.run("install-hooks", "--all").stdout.startswith(f"{engine.app}: joined")
    assert {each.kind for each in engine.hooks} <= set(hook.KINDS)


@with_hooks
def test_its_payloads_are_parsed(engine):
    parsed = dict(events(engine))
    expected = {"question": Question, "plan": Plan, "permission": Permission, "approval": Permission}
    for name in captured(engine.id):
        kind = next((kind for word, kind in expected.items() if word in name), None)
        if kind and not name.startswith(("notification", "stop")):
            assert isinstance(parsed[name].what, kind), name
    assert all(event.session.id and event.session.app == engine.app for event in parsed.values())
    assert any(
        event.what[:1] == ("success",) for event in parsed.values() if isinstance(event.what, Finished)
    )


@with_hooks
def test_each_answer_is_rendered_and_only_an_approval_approves(engine):
    def rendered(event, *answer, **fields):
        return json.dumps(engine.hook_format.render(event, Answer(*answer, **fields)))

    requests = [event for _, event in events(engine) if isinstance(event.what, Permission | Plan | Question)]
    assert requests
    for event in (event for event in requests if event.prompt != "notify-only"):
        if isinstance(event.what, Question):
            choices = tuple(Choice(text=f"words {number}") for number in range(len(event.what.queries)))
            assert all(choice.text in rendered(event, "answer", choices=choices) for choice in choices)
            continue
        assert any(word in rendered(event, "approve") for word in APPROVALS)
        assert not any(word in rendered(event, "deny", text) for word in APPROVALS for text in ("", "why"))
        if isinstance(event.what, Permission) and event.what.grants:
            assert rendered(event, "always") != rendered(event, "approve")


@pytest.mark.parametrize(("name", "event"), captured("opencode").items(), ids=captured("opencode"))
def test_opencode_which_has_no_hooks_understands_its_events(name, event):
    server_event = (V1 if name.startswith("v1") else V2)(http=None).understand(event)
    kinds = {"asked": "asked", "form-created": "asked", "replied": "settled", "cancelled": "settled"}
    kinds |= {"execution": "ended", "error": "error"}
    assert (server_event and server_event.kind) == next(
        (kind for word, kind in kinds.items() if word in name), None
    )
