"""OpenCode's two lines and Kilo Code, which have events in place of hooks."""

import pytest

from a4agent_cli import engines
from a4agent_cli.engines.kilo.api import Kilo
from a4agent_cli.engines.opencode import v2
from a4agent_cli.engines.opencode.v1 import V1
from a4agent_cli.engines.opencode.v2 import V2
from a4agent_cli.errors import Problem
from a4agent_cli.events import Change, Session
from tests.support.sandbox import PAYLOADS, payload

APIS = {"opencode/v1": V1, "opencode/v2": V2, "kilo/": Kilo}
KINDS = {
    "asked": "asked",
    "form-created": "asked",
    "replied": "settled",
    "cancelled": "settled",
    "execution": "ended",
    "error": "error",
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
