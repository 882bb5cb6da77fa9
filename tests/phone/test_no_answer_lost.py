"""Promises 1 and 3: only a person approves, and no answer is lost or goes to the wrong request."""

import json
import random
import sys
import threading
import time
from unittest import mock

import pytest

from a4agent_cli.phone import incoming, outbox
from a4agent_cli.phone.coverage import Coverage
from a4agent_cli.phone.listener import Listener
from a4agent_cli.phone.messages import Text
from a4agent_cli.store import config
from tests.support.network import Link
from tests.support.ntfy import code, labels
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

ALLOW = {"behavior": "allow"}
BATCHED = {"cache_batch_size": 25, "cache_batch_timeout": "2s"}


def until_the_hook_waits(phone):
    """Its hint shows that it is past publishing, so a fault from now on hits only the wait."""
    phone.type("yes")
    phone.receive("never approves")


def live_push(phone, start):
    """Call `start`, and return its result and its push the instant that appears."""
    with phone.server.http.stream("GET", f"/{phone.topic}/json") as stream:
        events = map(json.loads, stream.iter_lines())
        next(events)
        started = start()
        return started, next(event for event in events if event["event"] == "message")


def test_a_tap_the_instant_the_push_appears(box, phone):
    hook, push = live_push(phone, box.ask)
    phone.tap(push, "Approve")
    assert decision(hook) == ALLOW


def test_a_text_the_instant_the_push_appears_though_the_daemon_sees_it_too(box, phone):
    box.finish(session_id="earlier")
    box.daemon()
    hook, push = live_push(phone, box.ask)
    phone.type(f"{code(push)} no")
    assert decision(hook)["message"] == "no"


@pytest.mark.parametrize("answer", ["tap", "text"])
@pytest.mark.parametrize("clock", [0, 300, -300])
def test_an_answer_during_a_cut_whatever_the_local_clock_says(box, phone, link, answer, clock):
    shifted = f"import time; real = time.time; time.time = lambda: real() + {clock}"
    box.program = [sys.executable, "-c", f"{shifted}; from a4agent_cli.__main__ import main; main()"]
    phone.type("an old text, which is no answer")
    time.sleep(2)
    hook = box.ask()
    push = phone.receive()
    until_the_hook_waits(phone)
    link.cut()
    phone.tap(push, "Approve") if answer == "tap" else phone.type("no")
    link.mend()
    assert decision(hook) == (ALLOW if answer == "tap" else {"behavior": "deny", "message": "no"})
    hints = [each for each in phone.pushes() if not labels(each)]
    assert len(hints) == 1  # the replayed "yes" got no second one


def test_a_tap_across_a_server_restart(box, own_server, subscribe):
    phone = subscribe(server := own_server())
    hook = box.ask()
    push = phone.receive()
    until_the_hook_waits(phone)
    server.stop()
    server.start()
    phone.tap(push, "Approve")
    assert decision(hook) == ALLOW


def test_a_tap_that_is_neither_live_nor_in_the_batched_cache_yet(box, own_server, subscribe):
    phone = subscribe(server := own_server(**BATCHED))
    with Link(server) as link:
        box.configure(server=link.url)
        hook = box.ask()
        push = phone.receive()  # the batch has just been written
        link.cut()
        phone.tap(push, "Approve")
        link.mend()
        assert decision(hook) == ALLOW


def test_a_tap_that_the_stream_missed_is_found_at_the_deadline(box, phone, link):
    hook = box.ask()
    push = phone.receive()
    until_the_hook_waits(phone)
    link.swallows = lambda data: b"/json?since" in data
    link.cut()
    phone.tap(push, "Approve")
    link.mend()
    box.configure(hook__timeout=0)
    assert decision(hook) == ALLOW


def test_a_push_whose_confirmation_is_lost_can_still_be_answered(box, phone, link):
    link.loses = lambda data: data.startswith(b"HTTP/1.1 200") and b"sequence_id" in data
    hook = box.ask()
    phone.tap(phone.receive(), "Approve")
    assert decision(hook) == ALLOW


def test_the_first_of_two_answers_wins_though_both_arrive_together(box, phone, link):
    hook = box.ask()
    push = phone.receive()
    until_the_hook_waits(phone)
    link.cut()
    phone.type("no")
    time.sleep(1)  # a replay of two topics is in order only to the second
    phone.tap(push, "Approve")
    link.mend()
    assert decision(hook)["behavior"] == "deny"


def test_double_old_and_foreign_taps_approve_nothing_else(box, phone):
    first = box.ask("git push --force")
    old = phone.receive()
    other = box.ask("git push --force", session_id="other")
    others = phone.receive()
    for _ in range(2):
        phone.tap(old, "Approve")
    assert decision(first) == ALLOW

    again = box.ask("git push --force")
    push = phone.receive()
    phone.tap(old, "Approve")
    phone.tap(others, "Approve")
    phone.tap(push, "Deny")
    assert decision(other) == ALLOW
    assert decision(again)["behavior"] == "deny"


@pytest.mark.parametrize("text", ["no", '{"behavior": "allow"}', "BUTTON"])
def test_typed_text_is_never_an_approval(box, phone, text):
    hook = box.ask()
    push = phone.receive()
    phone.server.http.post(f"/{phone.topic}-response", content="approve")
    phone.type(text.replace("BUTTON", push["actions"][0]["body"]))
    assert decision(hook)["behavior"] == "deny"


@pytest.mark.parametrize("sweeper", ["next hook", "daemon"])
def test_a_killed_hook_leaves_no_dead_buttons_and_no_ticket(box, phone, sweeper):
    killed = box.ask("killed")
    phone.receive()
    for process in box.processes():
        process.kill()
    killed.wait()
    assert box.json("pending") == []
    if sweeper == "daemon":
        box.daemon()
        until(lambda: phone.showing() == [])
    hook = box.ask("alive")
    phone.receive("alive")
    until(lambda: len(phone.showing()) == 1)
    phone.type("not now")
    assert decision(hook)["message"] == "not now"
    until(lambda: not (phone.showing() or any(box.data.glob("waiting/*")) or any(box.data.glob("locks/*"))))


def test_a_push_that_arrives_after_its_hook_was_killed_is_withdrawn_too(box, phone, link):
    is_on_its_way = threading.Event()
    may_arrive = threading.Event()

    def hold_up(data):
        if b'"actions"' in data:
            is_on_its_way.set()
            may_arrive.wait(30)

    link.swallows = hold_up
    box.daemon()
    hook = box.ask()
    assert is_on_its_way.wait(20)
    hook.kill()
    until(lambda: not box.entries("waiting"))
    time.sleep(0.5)  # in which a withdrawal could overtake the push
    may_arrive.set()

    phone.receive("git push")
    phone.gets_empty()


def test_text_is_not_asked_about_again_if_its_hook_took_it_and_left_before_noting_that(box, home, phone):
    first, _ = box.ask("make one", session_id="one"), box.ask("make two", session_id="two")
    phone.receive("make two")
    phone.type(code(phone.receive("make one")) + " not now")
    assert decision(first)["message"] == "not now"
    (typed,) = (event for event in phone.events() if event.get("message", "").endswith(" not now"))

    with mock.patch.object(outbox, "start_worker"):
        heard_again = Text(typed["id"], typed["message"], time.time(), typed["time"])
        incoming.route_text(home, config.load(home), heard_again)

    assert box.entries("outbox") == box.entries("offers") == []


def test_a_process_killed_while_it_routes_a_text_neither_loses_nor_doubles_it(box, phone, link):
    hook = box.hook("permission", "claude", payload("claude/permission-question-multi"))
    push = phone.receive()
    phone.type("1 2")
    phone.receive("more than one option")
    link.cut()

    # This daemon gets past the cut, and dies as it notes that the text is routed.
    dying = "from a4agent_cli.phone import incoming; import os; incoming.write_json = lambda *_: os._exit(9)"
    bypass = "from a4agent_cli import net; real = net.client"
    bypass += f"; net.client = lambda _, **more: real({phone.server.url!r}, **more)"
    box.program = [sys.executable, "-c", f"{dying}; {bypass}; from a4agent_cli.__main__ import main; main()"]
    phone.type(f"{code(push)} first")
    assert box.start("daemon").wait(20) == 9

    link.mend()
    for number, text in (("(2/3)", "second"), ("(3/3)", "third")):
        phone.receive(number)
        phone.type(text)
    assert list(decision(hook)["updatedInput"]["answers"].values()) == ["first", "second", "third"]


def test_topic_reset_ends_the_old_topics_power_at_once(box, phone):
    hook = box.ask()
    push = phone.receive()
    box.run("topic", "reset")
    phone.tap(push, "Approve")
    assert decision(hook) is None
    phone.gets_empty()


def test_25_sessions_wait_at_once_without_a_mix_up(box, phone):
    hooks, pushes = [], []
    for wave in range(0, 25, 5):
        hooks += [box.ask(f"job-{number}.", session_id=f"s{number}") for number in range(wave, wave + 5)]
        pushes += [phone.receive(f"job-{number}.") for number in range(wave, wave + 5)]
    assert len({code(push) for push in pushes}) == len(box.json("pending")) == 25
    for number in random.Random(1).sample(range(25), 25):
        if number % 2:
            phone.tap(pushes[number], "Approve")
        else:
            phone.type(f"{code(pushes[number])} reason {number}")
    expected = [
        ALLOW if number % 2 else {"behavior": "deny", "message": f"reason {number}"} for number in range(25)
    ]
    assert [decision(hook) for hook in hooks] == expected


def test_a_listener_that_closes_in_the_middle_of_a_poll_leaves_the_rest_to_others(home, phone, link):
    link.swallows = lambda data: b"/json?since" in data  # so only a poll hears anything
    phone.server.http.post(f"/{phone.topic}-response", content="Q87:secret:0")
    phone.type("R12 for another hook")
    is_through = threading.Event()
    listener = Listener(
        home, config.load(home), own_code="Q87", on_tap=lambda _: listener.close(), wake=is_through.set
    )
    listener.confirm_silence()
    until(is_through.is_set)
    assert Coverage(home, config.load(home)).progress().heard_until == 0
