"""Text that continues a finished session. The real engines take it in e2e/."""

import json
import os
import sys

import pytest

from tests.support.ntfy import code
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

pytestmark = pytest.mark.posix  # the stand-in engine is a script

TERMINAL = {"CLAUDE_CODE_ENTRYPOINT": "cli"}
RECORDING_CLAUDE = """
with open(os.path.expanduser("~/calls"), "a") as calls:
    print(json.dumps([sys.stdin.read(), os.getcwd(), *sys.argv[-4:]]), file=calls)
print(json.dumps({"type": "result", "result": "Resumed"}))
"""


@pytest.fixture
def resumed(box, phone):
    """Switches replies on, and lists the headless runs that follow."""
    box.run("config", "set", "reply.enabled", "true")
    box.script("claude", RECORDING_CLAUDE)
    (calls := box.root / "calls").touch()
    return lambda: [json.loads(line) for line in calls.read_text().splitlines()]


def finish(box, session="s", **changes):
    box.finish(session_id=session, cwd=str(box.project), **changes)


def listening_daemon(box, phone):
    daemon = box.daemon()
    phone.type("Z00 are you there?")
    phone.receive("Z00 is not waiting")
    return daemon


@pytest.mark.parametrize("with_daemon", [False, True])
def test_a_hook_that_stayed_behind_wakes_the_open_session(box, phone, resumed, with_daemon):
    if with_daemon:
        listening_daemon(box, phone)
    hook = box.hook("stop", "claude", payload("claude/stop"), env=TERMINAL)
    phone.receive("Done")
    phone.type("Now add tests")
    assert (*hook.communicate(timeout=20), hook.returncode) == ("", "Now add tests\n", 2)
    assert resumed() == []


def test_that_hook_retires_when_the_session_moves_on_and_never_stays_with_replies_off(box, phone, resumed):
    hook = box.hook("stop", "claude", payload("claude/stop"), env=TERMINAL)
    phone.receive("Done")
    box.finish(hook_event_name="UserPromptSubmit")
    assert decision(hook) is None
    box.configure(reply__enabled=False)
    box.finish(env=TERMINAL)


def test_a_closed_session_is_resumed_in_order_once_and_under_its_own_permissions(box, phone, resumed):
    daemon = listening_daemon(box, phone)
    finish(box, permission_mode="plan", hook_event_name="UserPromptSubmit")
    box.finish(session_id="s", cwd=str(box.bin), permission_mode="plan")  # the agent has changed folder
    addressed = code(phone.receive("Done"))
    finish(box, "newer")
    phone.receive("Done")
    for text in ("one", "--two"):
        phone.type(f"{addressed} {text}")
    assert [code(phone.receive("Resumed")) for _ in range(2)] == [addressed, addressed]

    daemon.terminate()
    daemon.wait()
    phone.type(f"{addressed} three")  # while nobody listens
    box.daemon()
    phone.receive("Resumed")
    rest = [str(box.project), "--resume", "s", "--permission-mode", "plan"]
    assert resumed() == [[f"Phone reply: {text}", *rest] for text in ("one", "--two", "three")]


def test_a_session_in_the_middle_of_a_turn_gets_it_at_the_turns_end(box, phone, resumed):
    listening_daemon(box, phone)
    alive = {"CLAUDE_PID": str(os.getpid())}
    finish(box, env=alive)
    phone.receive("Done")
    finish(box, env=alive, hook_event_name="UserPromptSubmit")
    phone.type("and then this")
    until(lambda: box.entries("inbox"))
    hook = box.hook("stop", "claude", payload("claude/stop", session_id="s"), env=TERMINAL | alive)
    assert hook.communicate(timeout=20)[1] == "and then this\n"
    assert resumed() == []


def test_a_working_session_that_takes_no_text_is_not_resumed_beside_itself(box, phone, resumed):
    box.script("codex", RECORDING_CLAUDE)
    listening_daemon(box, phone)
    assert decision(box.hook("prompt", "codex", payload("codex/user-prompt", cwd=str(box.project)))) is None
    (session,) = box.json("sessions")

    phone.type(f"{session['code']} and then this")

    phone.receive("it is working, and can't take text now")
    assert resumed() == []


def test_text_that_answered_a_request_is_no_reply(box, phone, resumed):
    finish(box)
    hook = box.ask(session_id="other")
    phone.type(f"{code(phone.receive('git push'))} no")
    decision(hook)
    listening_daemon(box, phone)
    assert box.entries("inbox") == resumed() == []


def test_with_replies_off_one_push_says_so(box, phone, resumed):
    box.configure(reply__enabled=False)
    finish(box)
    box.daemon()
    phone.type("Carry on")
    phone.receive("replies are off")
    assert box.entries("inbox") == resumed() == []


def test_text_from_before_the_switch_was_set_is_never_delivered(box, phone, resumed):
    box.run("config", "set", "reply.enabled", "false")
    finish(box)
    phone.type("Carry on")
    box.run("config", "set", "reply.enabled", "true")
    box.daemon()
    phone.receive("before replies were switched on")
    assert resumed() == []


def test_a_later_change_of_settings_does_not_disown_a_text(box, phone, resumed):
    finish(box)
    ending = phone.receive("Done")
    until(lambda: phone.server.http.post("/clock", content="tick").json()["time"] > ending["time"])
    phone.type("Carry on")
    box.run("mode", "auto")
    box.daemon()
    phone.receive("Resumed")


def test_text_that_has_waited_ten_minutes_is_never_delivered(box, phone, resumed):
    daemon = listening_daemon(box, phone)
    finish(box)
    phone.receive("Done")
    finish(box, hook_event_name="UserPromptSubmit")
    phone.type("Carry on")
    until(lambda: box.entries("inbox"))
    daemon.terminate()
    daemon.wait()
    (file,) = (box.data / "inbox").iterdir()
    letter = json.loads(file.read_bytes())
    file.write_text(json.dumps(letter | {"typed_at": letter["typed_at"] - 602}))
    finish(box)
    box.daemon()
    phone.receive("within ten minutes")
    assert resumed() == []


def test_a_hook_that_stayed_behind_listens_itself_once_the_daemon_has_gone(box, phone, resumed):
    listening_daemon(box, phone)
    hook = box.hook("stop", "claude", payload("claude/stop"), env=TERMINAL)
    phone.receive("Done")
    box.run("daemon", "stop")
    phone.type("Carry on")
    assert hook.communicate(timeout=20)[1] == "Carry on\n"


def test_stopping_the_daemon_in_a_resumed_turn_says_so(box, phone, resumed):
    box.script("claude", RECORDING_CLAUDE + "time.sleep(600)")
    listening_daemon(box, phone)
    finish(box)
    phone.receive("Done")
    phone.type("Carry on")
    until(resumed)
    box.run("daemon", "stop")
    phone.receive("The daemon was stopped")


def test_where_there_is_no_way_in_one_push_says_why(box, phone, resumed):
    listening_daemon(box, phone)
    box.finish("workbuddy")
    phone.receive("Done")
    phone.type("Carry on")
    phone.receive("Not delivered: WorkBuddy has no headless mode")
    box.run("run", "--", sys.executable, "-V")
    phone.type(f"{code(phone.receive('Task #1'))} Again")
    phone.receive("no session to continue")


def test_history_and_phone_agree_on_a_reply_whose_folder_has_gone(box, phone, resumed):
    listening_daemon(box, phone)
    box.finish(cwd=str(box.root / "deleted"))
    phone.receive("Done")
    phone.type("Carry on")
    phone.receive("Not delivered")
    assert [entry["result"] for entry in box.json("history") if entry["kind"] == "reply"] == ["not delivered"]


def test_the_history_holds_a_reply_without_the_projects_secrets(box, home):
    from a4agent_cli.events import Session
    from a4agent_cli.phone import replies

    (box.project / ".env").write_text("DB_PASSWORD=tulip-garden-42\n")
    replies.record(
        home, Session("claude", "Claude Code", "id", str(box.project)), "use tulip-garden-42 there"
    )
    assert box.json("history")[-1]["summary"] == "use *** there"
