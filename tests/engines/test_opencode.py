"""OpenCode's two lines and Kilo Code, which have events in place of hooks."""

import pytest

from a4agent_cli import engines
from a4agent_cli.engines.kilo.api import Kilo
from a4agent_cli.engines.opencode import v2
from a4agent_cli.engines.opencode.v1 import V1
from a4agent_cli.engines.opencode.v2 import V2
from a4agent_cli.errors import Problem
from a4agent_cli.events import Change, Finished, Session
from tests.support.sandbox import PAYLOADS, payload

APIS = {"opencode/v1": V1, "opencode/v2": V2, "kilo/": Kilo}
KINDS = {
    "asked": "asked",
    "form-created": "asked",
    "replied": "settled",
    "cancelled": "settled",
    "execution": "ended",
    "error": "error",
    "suggestion": "suggested",
}
CAPTURED = [f"{id}/{file.stem}" for id in ("opencode", "kilo") for file in sorted((PAYLOADS / id).iterdir())]


def api_for(name):
    return next(api(http=None) for start, api in APIS.items() if name.startswith(start))


@pytest.mark.parametrize("name", CAPTURED)
def test_each_event_is_understood(name):
    server_event = api_for(name).understand(payload(name))
    expected = next((kind for word, kind in KINDS.items() if word in name), None)
    assert (server_event and server_event.kind) == expected


@pytest.mark.parametrize(("line", "folder"), [("v1", "/home/dev/project/"), ("v2", "")])
def test_each_file_of_a_patch_is_a_change_of_its_own(line, folder):
    name = f"opencode/{line}-permission-asked-patch"
    api = api_for(name)
    permission, _ = api.request(api.understand(payload(name)))
    assert permission.changes == (
        Change(f"{folder}new.txt", "+hello", "write"),
        Change(f"{folder}old.txt", "-a\n+b", moved_to=f"{folder}moved.txt"),
        Change(f"{folder}gone.txt", "-z", "delete"),
    )


class SlowToStore(Kilo):
    """Its server gives these lists of parts, one for each look at a message."""

    def __init__(self, *looks):
        self._looks = list(looks)

    def call(self, method, path, **query):
        message = {"info": {}, "parts": self._looks.pop(0) if len(self._looks) > 1 else self._looks[0]}
        return [message] if path.endswith("/message") else message


def test_a_request_is_shown_once_its_call_is_stored():
    asked = Kilo(http=None).understand(payload("kilo/permission-asked"))
    part = {"tool": "bash", "callID": asked.body["tool"]["callID"]}
    pending = part | {"state": {"status": "pending", "input": {}}}
    running = part | {"state": {"status": "running", "input": {"command": "ls", "workdir": "/srv"}}}
    permission, _ = SlowToStore([], [pending], [running]).request(asked)
    assert (permission.command, permission.folder) == ("ls", "/srv")


def test_a_suggestion_is_done_even_if_its_call_is_stored_late():
    suggested = Kilo(http=None).understand(payload("kilo/suggestion-shown"))
    parts = [{"type": "text", "text": "It is written."}, {"type": "tool", "tool": "suggest"}]
    assert SlowToStore([], parts).ending(suggested) == Finished("success", "It is written.")


def test_a_file_that_only_the_resources_name_is_still_shown():
    edit = payload("opencode/v2-permission-asked-edit")["data"]
    changes = v2.changes(edit["metadata"]["files"], [".env", *edit["resources"]])
    assert [change.path for change in changes] == ["notes.txt", ".env"]


@pytest.mark.parametrize("engine", [engines.get("opencode"), engines.get("kilo")], ids=lambda each: each.id)
def test_without_its_server_a_turn_is_over_and_cannot_be_stopped(home, engine):
    session = Session(engine.id, engine.app, "ses_1", "/project")
    assert engine.state(home, session) == "failed"
    assert engine.state(home, session._replace(task=1)) is None
    with pytest.raises(Problem, match="not running"):
        engine.stop(home, session)


def test_doctor_says_how_to_start_kilos_daemon(home):
    assert engines.get("kilo").diagnose(home).fix == "kilo daemon start"
