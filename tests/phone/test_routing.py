"""Where a typed text goes, as a function of the text and the state."""

import pytest

from a4agent_cli.phone import messages
from a4agent_cli.phone.messages import Text
from a4agent_cli.phone.routing import AskWhich, Command, Deliver, Refusal, State, Target, route

NOW = 1_000_000
REQUEST = Target("request", "Q87", "a", ticket="t", pushed_at=NOW - 30)
SECOND = Target("request", "R12", "b", ticket="u", pushed_at=NOW - 20)
ANSWERED = Target("request", "P95", "c", pushed_at=NOW - 500, ended_at=NOW - 400, was_answered_by_phone=True)
ENDED = Target("session", "B34", "d", pushed_at=NOW - 60, is_recent=True)
ENDED_LONG_AGO = Target("session", "C56", "e", pushed_at=NOW - 5000)
WORKING = Target("session", "D78", "f", is_recent=True, working_since=NOW - 100)


def routed(body, *targets, **state):
    return route(Text("id", body, NOW, NOW), State(targets, **{"replies": True, **state}))


@pytest.mark.parametrize("body", ["status", "/status", "Status", "状态", " STATUS. ", "状态。"])
def test_a_command_is_no_answer_and_no_reply(body):
    assert routed(body, REQUEST, ENDED) == routed(body, replies=False) == Command("status")


@pytest.mark.parametrize("body", ["D78 stop", "d78: /stop", "stop D78", "/D78 停止", "D78停止", "停止D78"])
def test_a_command_with_a_code(body):
    assert routed(body, REQUEST, WORKING, replies=False) == Command("stop", WORKING)


@pytest.mark.parametrize(
    "body", ["stop using tabs", "status code 500 is wrong", "v16 please", "V16 please", "x86 only"]
)
def test_text_that_only_looks_like_a_command_or_a_code(body):
    assert routed(body, REQUEST) == Deliver(REQUEST, body)


def test_an_options_label_beats_a_command():
    question = REQUEST._replace(command_labels=("stop",))
    assert routed("Stop", question, WORKING) == Deliver(question, "Stop")
    assert routed("Q87 stop", question, WORKING) == Deliver(question, "stop")
    assert routed("/stop", question, WORKING) == Command("stop", WORKING)


def test_the_only_thing_that_it_can_be_meant_for():
    assert routed("no", REQUEST, ANSWERED, ENDED_LONG_AGO, WORKING) == Deliver(REQUEST, "no")
    assert routed("no", REQUEST, ENDED, replies=False) == Deliver(REQUEST, "no")
    assert routed("go", ENDED, ENDED_LONG_AGO) == Deliver(ENDED, "go")
    assert routed("go", ENDED_LONG_AGO, ENDED_LONG_AGO._replace(code="E11", pushed_at=1)) == Deliver(
        ENDED_LONG_AGO, "go"
    )
    assert routed("stop", WORKING, ENDED) == Command("stop", WORKING)
    assert routed("more", REQUEST, ENDED) == Command("more", REQUEST)


def test_several_candidates_are_asked_about():
    assert routed("no", REQUEST, SECOND) == AskWhich((REQUEST, SECOND), "no")
    assert routed("no", REQUEST, ENDED) == AskWhich((REQUEST, ENDED), "no")
    other = WORKING._replace(code="E11")
    assert routed("stop", WORKING, other) == AskWhich((WORKING, other), "stop", is_stop=True)


def test_what_may_have_been_typed_for_something_else_is_asked_about():
    fresh = REQUEST._replace(pushed_at=NOW - 2)
    assert routed("1", fresh) == AskWhich((fresh,), "1")
    timed_out = Target("request", "F22", "g", pushed_at=NOW - 10, ended_at=NOW - 5)
    assert routed("no", ENDED, timed_out) == AskWhich((ENDED,), "no")


@pytest.mark.parametrize("body", ["p95 please", "P95 is too high"])
def test_a_word_that_was_once_a_code_is_neither_refused_nor_sent_astray(body):
    assert routed(body, REQUEST, ANSWERED) == AskWhich((REQUEST,), body, gone_code="P95")
    last_week = Target("session", "P95", "h")
    assert routed(body, REQUEST, last_week) == AskWhich((last_week, REQUEST), body)


def test_refusals():
    assert routed("P95 no", ANSWERED) == Refusal("gone", "P95")
    assert routed("Z99 no") == Refusal("gone", "Z99")
    assert routed("Q87", REQUEST) == Refusal("no_text")
    assert routed("B34 go", ENDED, replies=False) == Refusal("replies_off")
    assert routed("no", REQUEST._replace(pushed_at=NOW + 1)) == Refusal("nobody")
    assert routed("stop", WORKING._replace(working_since=NOW + 60)) == Refusal("nothing_working")


def test_on_a_shared_topic_nothing_is_guessed_or_taken_twice():
    shared = {"neighbours_pushed_at": NOW - 3000, "neighbours_codes": ("Z99", "R12")}
    assert routed("no", REQUEST, **shared) == AskWhich((REQUEST,), "no")
    assert routed("Q87 no", REQUEST, **shared) == Deliver(REQUEST, "no")
    assert routed("R12 no", SECOND, **shared) == AskWhich((SECOND,), "no")
    assert routed("Z99 no", REQUEST, **shared) is routed("no", **shared) is routed("stop", **shared) is None


@pytest.mark.parametrize(
    ("message", "priority", "is_text"),
    [
        ("This is a test notification from the ntfy Android app. It has a level 3 priority.", None, False),
        ("这是 ntfy 安卓应用发来的测试通知。此通知优先级为 5。", 5, False),
        ("Upgrade ntfy to version 3", None, True),
        ("Port the ntfy client to Android 14", None, True),
    ],
)
def test_the_android_apps_own_test_message_is_no_typed_text(message, priority, is_text):
    event = {"event": "message", "id": "i", "time": NOW, "topic": "t", "message": message}
    heard = messages.read(event | ({"priority": priority} if priority else {}), "t", "abcdef", 0)
    assert isinstance(heard, Text) == is_text


def test_text_behind_a_stop_is_asked_about_until_the_stop_has_been_seen():
    stop = {"stop_typed_at": NOW - 10, "working_at_stop": (WORKING.session,)}
    assert routed("use make", ENDED, WORKING, **stop) == AskWhich((WORKING, ENDED), "use make")
    stopped_later = WORKING._replace(working_since=0, pushed_at=NOW + 5)
    assert routed("use make", ENDED, stopped_later, **stop) == AskWhich((stopped_later, ENDED), "use make")
    stopped = stopped_later._replace(pushed_at=NOW - 8)
    assert routed("use make", ENDED_LONG_AGO, stopped, **stop) == Deliver(stopped, "use make")


def test_a_sessions_code_answers_its_request_unless_an_ending_came_since():
    its_request = REQUEST._replace(session=ENDED.session)
    assert routed("B34 1", ENDED, its_request, replies=False) == Deliver(its_request, "1")
    assert routed("B34 more", ENDED, its_request) == Command("more", its_request)
    for pushed_at in (ENDED.pushed_at - 5, NOW - 1):
        assert routed("B34 next", ENDED, its_request._replace(pushed_at=pushed_at)) == Deliver(ENDED, "next")
