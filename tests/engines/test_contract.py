"""What every engine in the registry must do."""

import json
from pathlib import Path

import pytest

from a4agent_cli import engines, hook
from a4agent_cli.engines.protocol import Detach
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
    "phone_config.json": json.dumps({"hook": {"opencode": False, "kilo": False}, "mine": FOREIGN}),
}
KIMIS_CONFIG = f'# mine\n[[hooks]]\nevent = "Stop"\ncommand = "{FOREIGN}"\n'
APPROVALS = ('"allow"', '"allowed-once"', '"selected": ["Approve"]', '"approve-', '"approved": true')

every_engine = pytest.mark.parametrize("engine", engines.every(), ids=engines.IDS)
with_hooks = pytest.mark.parametrize(
    "engine", [each for each in engines.every() if each.hook_format], ids=lambda each: each.id
)


@pytest.fixture(autouse=True)
def geminis_plans(box, monkeypatch):
    monkeypatch.setenv("GEMINI_PLANS_DIR", str(PAYLOADS / "gemini"))


def captured(engine_id):
    files = sorted((PAYLOADS / BORROWED_PAYLOADS.get(engine_id, engine_id)).glob("*.json"))
    return {file.stem: json.loads(file.read_bytes()) for file in files}


def users_file(engine, path):
    """A file with the user's own hook: the one that we edit, or its neighbour if that is wholly ours."""
    if path.stem == "a4agent":
        return path.with_stem("mine"), FOREIGN
    return path, KIMIS_CONFIG if engine.id == "kimi" else USERS_FILES[path.name]


def contents(*files):
    return {file: file.read_bytes() for file in files if file.exists()}


def acceptable_choice(query):
    free_text = Choice(text=f"words on {len(query.text)} letters")
    return free_text if not query.accepts or query.accepts(free_text) else Choice((query.options[-1].label,))


def events(engine):
    for name, payload in captured(engine.id).items():
        payload = {"arguments": {"command": "ls"}, **payload}
        event = engine.hook_format.parse(Home(), "permission", payload)
        if isinstance(event, Detach) and event.kind == "notification":
            event = engine.hook_format.parse(Home(), event.kind, event.payload or payload)
        if isinstance(event, Event):
            yield name, event


@every_engine
def test_it_installs_twice_and_uninstalls_around_the_users_own_hooks(box, home, engine):
    path = Path(engine.installer(home).path)
    file, text = users_file(engine, path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    original = contents(file, path)
    box.run("install-hooks", "--engine", engine.id)
    installed = contents(file, path)
    assert installed != original
    assert FOREIGN.encode() in installed[file]
    assert "already joined" in box.run("install-hooks", "--engine", engine.id).stdout
    assert contents(file, path) == installed
    assert [row["id"] for row in box.json("status")["engines"] if row["joined"]] == [engine.id]
    assert engine.installer(home).switched_off() == ""
    box.run("uninstall-hooks", "--all")
    assert contents(file, path) == original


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
    endings = [event.what for event in parsed.values() if isinstance(event.what, Finished)]
    assert "success" in [ending.outcome for ending in endings]


@with_hooks
def test_each_answer_is_rendered_and_only_an_approval_approves(engine):
    def rendered(event, *answer, **fields):
        return json.dumps(engine.hook_format.render(event, Answer(*answer, **fields)))

    requests = [event for _, event in events(engine) if isinstance(event.what, Permission | Plan | Question)]
    assert requests
    for event in (event for event in requests if event.prompt != "notify-only"):
        if isinstance(event.what, Question):
            choices = tuple(map(acceptable_choice, event.what.queries))
            assert all(choice.joined() in rendered(event, "answer", choices=choices) for choice in choices)
            continue
        assert any(word in rendered(event, "approve") for word in APPROVALS)
        assert not any(word in rendered(event, "deny", text) for word in APPROVALS for text in ("", "why"))
        if isinstance(event.what, Permission) and event.what.grants:
            assert rendered(event, "always") != rendered(event, "approve")


@with_hooks
def test_a_stop_or_a_reply_that_it_takes_is_rendered_and_approves_nothing(engine):
    for name, event in events(engine):
        if event.takes_stop:
            stop = json.dumps(engine.hook_format.render(event, Answer("stop")))
            assert not any(word in stop for word in APPROVALS), name
        if event.takes_reply:
            assert "use make" in json.dumps(engine.hook_format.render(event, Answer("reply", "use make"))), (
                name
            )


def test_one_engines_broken_file_affects_no_other(box, home):
    for engine in engines.every():
        Path(engine.folder()).mkdir(parents=True, exist_ok=True)
    broken = ("copilot", "gemini", "kimi", "pi")
    for engine_id in broken:
        file = Path(engines.get(engine_id).installer(home).path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("{ not = what it should be")

    result = box.run("install-hooks", "--all", check=False)

    assert (result.returncode, len(result.stderr.splitlines())) == (1, len(broken))
    assert tuple(row["id"] for row in box.json("status")["engines"] if not row["joined"]) == broken
