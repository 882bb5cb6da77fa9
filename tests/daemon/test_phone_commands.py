"""status, stop, more and help from the phone, and the buttons on endings."""

import os
import sys
import time

import pytest

from tests.support.ntfy import closed, code, labels
from tests.support.pausing import pausing_at
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

TERMINAL = {"CLAUDE_CODE_ENTRYPOINT": "cli"}
LONG = "\n".join(f"Line {number} of a long report." for number in range(250))


def start_turn(box, title, engine="workbuddy"):
    box.finish(engine, session_id=title, hook_event_name="UserPromptSubmit", prompt=title, transcript_path="")


def test_status_and_help_answer_nothing_and_need_neither_daemon_nor_replies(box, phone):
    start_turn(box, "Fix the cart")
    hook = box.ask()
    request = phone.receive()
    phone.type("status")
    status = phone.receive("Fix the cart")
    waiting, working = (line.split(" · ") for line in status["message"].splitlines())
    assert (waiting[1], working[1], working[3]) == (f"waiting ({code(request)})", "working", "Fix the cart")
    assert [waiting[0], working[0]] == [each["code"] for each in box.json("sessions")]

    phone.tap(status, "Refresh")
    phone.receive("Fix the cart")
    phone.type("/help")
    phone.receive("stop: end the turn")
    assert hook.poll() is None


def test_status_fits_one_push_at_ten_times_the_usual_number(box, home, phone):
    from a4agent_cli.events import Activity, Event, Session
    from a4agent_cli.store import sessions

    box.configure(max_bytes=1400, language="zh")
    for number in range(60):
        sessions.note_event(
            home,
            Event(Session("zcode", "ZCode", str(number), "/", f"第 {number} 个任务"), Activity()),
            None,
        )
    box.daemon()
    phone.type("状态")
    *lines, left_out = phone.receive("进行中")["message"].splitlines()
    assert left_out == f"… 另有 {60 - len(lines)} 个"


def test_stop_ends_a_task_and_says_so(box, phone):
    box.daemon()
    task = box.start("run", "--", sys.executable, "-c", "import time; time.sleep(600)")
    until(lambda: box.json("sessions"))
    phone.type("stop")
    phone.receive("Stopped")
    assert task.wait(20) == 130
    phone.type("stop")
    phone.receive("nothing to stop")


def test_stop_waits_for_a_hook_that_is_about_to_stay(box, phone):
    box.daemon()
    with pausing_at(box, "store.tickets.hold") as resume:
        hook = box.hook("prompt", "pi", payload("pi/prompt", pid=os.getpid()))
    until(lambda: box.entries("sessions"))

    phone.type("stop")
    time.sleep(1)  # for the daemon to find that no hook listens
    resume()

    phone.receive("Stopped")
    assert decision(hook) == {"stop": True}


def test_a_hook_that_is_replaced_still_carries_out_a_stop_that_it_was_sent(box, phone):
    box.daemon()
    with pausing_at(box, "store.heartbeat.daemon_pid") as resume:
        first = box.hook("prompt", "pi", payload("pi/prompt", pid=os.getpid()))
    (ticket,) = until(lambda: box.entries("waiting"))
    phone.type("stop")
    phone.receive("Stopped")
    box.hook("activity", "pi", payload("pi/prompt", pid=os.getpid()))
    until(lambda: box.entries("sessions")[0]["staying_hook"] != ticket["id"])

    resume()

    assert decision(first) == {"stop": True}


def test_stop_asks_which_and_says_when_an_engine_has_no_way(box, phone):
    box.daemon()
    for title in ("Fix the cart", "Write the docs"):
        start_turn(box, title)
    phone.type("停止")
    phone.tap(phone.receive("Which one should stop?"), "Write the docs")
    assert "(Write the docs): WorkBuddy has no way" in phone.receive("Could not stop")["message"]


def test_an_option_called_stop_is_chosen(box, phone):
    query = {"question": "And now?", "options": [{"label": "Stop"}, {"label": "Go on"}]}
    hook = box.hook(
        "permission", "claude", payload("claude/permission-question", tool_input={"questions": [query]})
    )
    phone.receive()
    phone.type("stop")
    assert decision(hook)["updatedInput"]["answers"] == {"And now?": "Stop"}


def test_more_works_on_an_ending_that_the_server_has_not_yet_confirmed(box, phone):
    with pausing_at(box, "phone.sending._remember") as resume:
        box.daemon()
    box.finish(last_assistant_message=LONG)

    phone.tap(phone.receive("Done"), "More")
    until(lambda: len(box.entries("outbox")) == 2)
    resume()

    phone.receive("Line 120 of")


def test_text_for_an_unconfirmed_ending_does_not_go_to_the_one_before_it(box, phone):
    box.run("config", "set", "reply.enabled", "true")
    box.finish("workbuddy", session_id="first", last_assistant_message="Shall I drop the table?")
    phone.receive("drop the table")
    with pausing_at(box, "phone.sending._remember") as resume:
        box.daemon()
    box.finish("workbuddy", session_id="second", last_assistant_message="Shall I open the PR?")
    phone.receive("open the PR")

    phone.type("yes go ahead")
    until(lambda: len(box.entries("outbox")) == 2)
    resume()

    assert len(labels(phone.receive("Which"))) == 2


def test_more_is_a_text_file_where_an_open_server_takes_one(box, own_server, subscribe):
    phone = subscribe(own_server(attachment_cache_dir="files"))
    box.daemon()
    secret = "ghp_" + "a1B2" * 9
    box.finish(last_assistant_message=f"{LONG}\nIt used {secret}\n{LONG}")
    phone.tap(phone.receive("Done"), "More")
    push = phone.receive("in the file")
    text = phone.server.http.get(push["attachment"]["url"]).text
    assert (push["attachment"]["type"], labels(push)) == ("text/plain; charset=utf-8", [])
    assert text.count(LONG) == 2
    assert secret not in text


@pytest.mark.parametrize("is_closed", [False, True])
def test_more_comes_in_parts_where_there_are_no_files_or_they_would_be_public(
    box, own_server, subscribe, is_closed
):
    if is_closed:
        server, token = closed(
            lambda **settings: own_server(attachment_cache_dir="files", **settings), "topic"
        )
        phone = subscribe(server, topic="topic", token=token)
        box.configure(token=token)
    else:
        phone = subscribe(own_server())
    written = {"file_path": "report.txt", "content": LONG}
    hook = box.hook("permission", "claude", payload("claude/permission-write", tool_input=written))
    assert "Line 200 " not in phone.receive("report.txt")["message"]
    phone.type("more")
    assert "attachment" not in phone.receive("Line 200 ")
    assert hook.poll() is None


def test_an_endings_buttons_are_its_own_and_an_old_one_is_too_late(box, phone):
    box.run("config", "set", "reply.enabled", "true")
    box.configure(phone="ios")
    box.daemon()
    hooks, endings = {}, {}
    for name, text in (("a", LONG), ("b", "Shall I drop the table?")):
        hooks[name] = box.hook(
            "stop",
            "claude",
            payload("claude/stop", session_id=name, last_assistant_message=text),
            env=TERMINAL,
        )
        endings[name] = phone.receive("Done")
    assert [labels(push) for push in endings.values()] == [
        ["More", "Go ahead", "Status"],
        ["Go ahead", "Status"],
    ]

    phone.tap(endings["a"], "Go ahead")
    assert hooks["a"].communicate(timeout=20)[1] == "Go ahead\n"
    again = box.hook("stop", "claude", payload("claude/stop", session_id="a"), env=TERMINAL)
    phone.receive("All done.")
    phone.tap(endings["a"], "Go ahead")
    phone.receive("too late")
    phone.tap(endings["b"], "Status")
    phone.receive("· done ·")
    assert again.poll() is hooks["b"].poll() is None


def test_without_the_daemon_an_ending_has_no_buttons_that_nobody_would_hear(box, phone):
    box.configure(phone="ios", reply__enabled=True)
    box.finish(last_assistant_message=LONG)
    assert labels(phone.receive()) == []


def test_a_cut_request_that_takes_no_answer_has_more(box, phone):
    box.daemon()
    box.hook("permission", "qwen", payload("qwen/permission-plan", tool_input={"plan": LONG * 3}))
    push = until(lambda: next((push for push in phone.pushes() if labels(push)), None))
    assert (labels(push), "Come back" in push["message"]) == (["More"], True)
    shown = len(phone.pushes())
    phone.tap(push, "More")
    until(lambda: len(phone.pushes()) > shown)


def test_text_right_behind_a_stop_reaches_no_other_session(box, phone):
    box.run("config", "set", "reply.enabled", "true")
    box.daemon()
    other = box.hook("stop", "claude", payload("claude/stop"), env=TERMINAL)
    phone.receive("Done")
    box.start("run", "--", sys.executable, "-c", "import time; time.sleep(600)")
    until(lambda: len(box.json("sessions")) == 2)
    phone.type("stop")
    phone.type("use make instead", at_once=True)
    phone.receive('Which one is "use make instead" for?')
    assert other.poll() is None


def test_status_shows_no_secret_that_only_the_hook_could_know(box, phone):
    box.daemon()
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Log in with tulip-garden-42 and migrate"}
    box.finish("workbuddy", transcript_path="", env={"DB_PASSWORD": "tulip-garden-42"}, **prompt)
    phone.type("status")
    assert phone.receive("working")["message"].endswith("Log in with *** and migrate")


def test_status_lists_a_waiting_ask(box, phone):
    box.start("ask", "Deploy?")
    request = phone.receive()
    phone.type("status")
    assert phone.receive("waiting")["message"].startswith(f"{code(request)} · waiting")


def test_a_stop_that_comes_too_late_leaves_the_ending(box, phone):
    box.daemon()
    box.finish()
    ending = phone.receive("Done")
    phone.type(f"{code(ending)} stop")
    phone.receive("not working")
    until(lambda: not box.entries("outbox") and not box.entries("withdrawals"))
    assert ending in phone.showing()


def test_a_plain_commands_ending_has_no_go_ahead(box, phone):
    box.run("config", "set", "reply.enabled", "true")
    box.daemon()
    box.run("run", "--", sys.executable, "-c", "pass")
    assert labels(phone.receive("Done")) == []


def test_a_go_ahead_that_is_heard_too_late_says_so(box, home, phone):
    from a4agent_cli.phone import incoming
    from a4agent_cli.phone.messages import Tap

    box.run("config", "set", "reply.enabled", "true")
    box.daemon()
    box.finish()
    (go_ahead,) = phone.receive("Done")["actions"]
    long_ago = Tap(id="old", body=go_ahead["body"], tapped_at=1)
    incoming.handle_tap(home, (phone.server.url, phone.topic), long_ago)
    phone.receive("could not take it within ten minutes")
