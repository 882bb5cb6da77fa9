"""Notifications that nobody waits on: none is lost, and what is no longer true goes away."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from a4agent_cli.desktop import presence
from a4agent_cli.events import Activity, Event, Finished, Permission, Session
from a4agent_cli.relay import relay
from a4agent_cli.store import sessions
from a4agent_cli.store.locations import Location
from tests.support.ntfy import labels
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

TERMINAL = {"CLAUDE_CODE_ENTRYPOINT": "cli"}


def fill_the_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def test_come_back_goes_once_the_session_has_moved_on(box, phone):
    box.configure(hook__mode="auto")
    assert decision(box.ask_hidden()) is None
    assert labels(phone.receive("Come back")) == []
    box.finish(
        "workbuddy",
        session_id=payload("workbuddy/permission-bash")["session_id"],
        hook_event_name="PostToolUse",
    )
    phone.gets_empty()


def test_a_requests_parts_go_with_its_answer(box, phone):
    box.configure(max_bytes=1400)
    hook = box.ask(" && ".join(f"step-{number}" for number in range(150)))
    last = until(lambda: next((push for push in phone.pushes() if labels(push)), None))
    assert len(phone.pushes()) > 1
    phone.tap(last, "Approve")
    decision(hook)
    until(lambda: phone.showing() == [last])  # which its tap has cleared


def test_a_sessions_older_ending_gives_way_to_one_that_rings(box, phone):
    for session, text in (("a", "first"), ("b", "other"), ("a", "second")):
        box.finish(session_id=session, last_assistant_message=text)
    first, other, second = phone.pushes()
    assert first["sequence_id"] != second["sequence_id"]  # on Android, a replacement makes no sound
    until(lambda: phone.showing() == [other, second])


def test_the_agent_does_not_wait_for_a_withdrawal(box, phone, link):
    link.swallows = lambda data: data.startswith(b"DELETE")
    hook = box.ask()
    phone.receive()
    phone.type("no")
    assert decision(hook)["behavior"] == "deny"
    assert box.entries("withdrawals")
    link.swallows = lambda data: False
    link.cut()
    link.mend()
    phone.gets_empty()


def test_fields_from_a_later_version_silence_no_session_and_lose_no_push(box, phone, link):
    link.cut()
    box.finish(last_assistant_message="parked")
    box.kill_everything()
    link.mend()
    for file in (*box.data.glob("sessions/*.json"), *box.data.glob("outbox/*.json")):
        stored = json.loads(file.read_bytes())
        nested = {key: {**value, "later": 1} for key, value in stored.items() if isinstance(value, dict)}
        file.write_text(json.dumps({**stored, **nested, "later": 1}))
    box.daemon()
    phone.receive("parked")
    box.finish(last_assistant_message="the next")
    phone.receive("the next")


@pytest.mark.posix
def test_on_a_full_disk_an_ending_arrives_though_the_daemon_runs(box, phone):
    box.daemon()
    hook = box.hook("stop", "claude", payload("claude/stop"), preexec_fn=fill_the_disk)
    assert decision(hook) is None
    phone.receive("Done")


def test_history_says_that_mode_home_dropped_a_request_that_was_held_back(box, phone):
    box.configure(hook__mode="auto")
    at_the_desk = "from a4agent_cli.desktop import presence; presence.idle_seconds = lambda *_: 1"
    box.program = [sys.executable, "-c", f"{at_the_desk}; from a4agent_cli.__main__ import main; main()"]
    box.daemon()
    assert decision(box.ask_hidden()) is None
    assert box.entries("outbox")
    box.run("mode", "home")
    until(lambda: [entry["why"] for entry in box.json("history")] == ["the mode is home"])


@pytest.mark.posix
def test_on_a_full_disk_a_hook_that_would_wait_still_tells(box, phone):
    box.run("config", "set", "reply.enabled", "true")
    box.hook("stop", "claude", payload("claude/stop"), env=TERMINAL, preexec_fn=fill_the_disk)
    phone.receive("Done")
    box.hook("permission", "claude", payload("claude/permission-bash"), preexec_fn=fill_the_disk)
    phone.receive("Come back")


def test_a_parked_ending_does_not_replace_a_newer_one(box, phone, link):
    link.cut()
    box.finish(last_assistant_message="The first")
    link.mend()
    box.finish(hook_event_name="UserPromptSubmit")
    box.finish(last_assistant_message="The second", prompt_id="2")
    until(lambda: len(phone.pushes()) == 2)
    assert "The second" in phone.pushes()[-1]["message"]


def test_what_a_stopped_daemon_leaves_is_still_sent(box, phone, link):
    box.daemon()
    link.cut()
    box.finish()
    box.run("daemon", "stop")
    link.mend()
    phone.receive("Done")


def test_a_come_back_push_goes_when_its_engine_is_found_dead(box, phone):
    engine = box.spawn([sys.executable, "-c", "import time; time.sleep(600)"])
    box.hook("question", "pi", payload("pi/question", pid=engine.pid)).wait()
    phone.receive("Come back")
    engine.kill()
    engine.wait()
    assert box.json("sessions")[0]["state"] == "failed"
    phone.gets_empty()


def test_of_a_prompt_and_an_ending_at_once_the_later_one_stands(box, home):
    box.configure(enabled=False)
    with ThreadPoolExecutor(2) as pool:
        for number in range(30):
            session = Session("pi", "pi", str(number), str(box.project), pid=os.getpid())
            prompt = Event(session, Activity("Go", starts_turn=True), happened_at=1)
            ending = Event(session, Finished("failed"), happened_at=2)
            list(pool.map(relay, (home, home), (prompt, ending)))
    assert {record.state for record in sessions.every(home)} == {"failed"}


def test_a_session_is_located_anew_when_another_process_carries_it_on(box, home, monkeypatch):
    box.configure(hook__mode="home")
    panes = []
    for pid, pane in ((1, "%1"), (1, "%2"), (2, "%3")):
        monkeypatch.setattr(presence, "locate", lambda _, pane=pane: Location(pane=pane))
        relay(home, Event(Session("pi", "pi", "id", str(box.project), pid=pid), Permission("Bash")))
        panes += [record.location.pane for record in sessions.every(home)]
    assert panes == ["%1", "%1", "%3"]
