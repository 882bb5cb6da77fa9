"""Approve for session: this exact call, in this session, and nothing else."""

import json

import pytest

from tests.support.ntfy import Phone, labels
from tests.support.sandbox import bash, decision, payload
from tests.support.waiting import until

ALLOW = {"behavior": "allow"}


@pytest.fixture
def granted(box, phone):
    hook = box.ask("make test")
    push = phone.receive()
    assert labels(push) == ["Approve", "Approve for session", "Deny"]
    phone.tap(push, "Approve for session")
    assert decision(hook) == ALLOW


def is_asked(box, hook):
    until(lambda: hook.poll() is not None or box.entries("waiting"))
    return hook.poll() is None


def test_the_same_call_is_approved_again_with_a_line_in_the_history(box, phone, granted):
    explained_anew = bash("make test")
    explained_anew["tool_input"]["description"] = "Run the tests once more"
    assert decision(box.hook("permission", "claude", explained_anew)) == ALLOW
    assert len(phone.events()) == 1
    assert [(entry["result"], entry["source"]) for entry in box.json("history")] == [
        ("approved for the session", "phone"),
        ("approved", "Approve for session"),
    ]
    (session,) = box.json("sessions")
    assert ["make test" in grant for grant in session["grants"]] == [True]


@pytest.mark.parametrize(
    "change",
    [
        {"tool_input": {"command": "make test "}},
        {"tool_input": {"command": "make test", "dangerouslyDisableSandbox": True}},
        {"tool_name": "PowerShell"},
        {"cwd": "/home/dev/elsewhere"},
        {"session_id": "another"},
    ],
)
def test_it_covers_no_other_input_tool_folder_or_session(box, phone, granted, change):
    assert is_asked(box, box.hook("permission", "claude", bash("make test") | change))


@pytest.mark.parametrize(
    "revocation", ["mode home", "topic reset", "a topic set by hand", "its end", "12 hours"]
)
def test_what_revokes_it(box, phone, granted, revocation):
    if revocation == "mode home":
        box.run("mode", "home")
        box.run("mode", "out")
    elif revocation == "topic reset":
        box.run("topic", "reset")
    elif revocation == "a topic set by hand":
        box.configure(topic=Phone(phone.server).topic)
    elif revocation == "its end":
        box.finish(session_id=bash("")["session_id"], hook_event_name="SessionEnd")
    else:
        (file,) = (box.data / "grants").iterdir()
        grant = json.loads(file.read_bytes())
        file.write_text(json.dumps(grant | {"given_at": grant["given_at"] - 12 * 3600}))
    assert is_asked(box, box.ask("make test"))


def test_a_call_that_was_cut_gets_more_in_its_place(box, phone):
    written = {"file_path": "big.txt", "content": "a line of text\n" * 2000}
    box.hook(
        "permission",
        "claude",
        payload("claude/permission-write", tool_input=written, permission_suggestions=[]),
    )
    assert labels(phone.receive("big.txt")) == ["Approve", "Deny", "More"]
