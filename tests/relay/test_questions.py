"""Questions and plans."""

import pytest

from tests.support.ntfy import code, labels
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

DATABASE = "Which database should the service use?"


def ask(box, *options, multiple=False):
    query = {"question": "Which?", "multiSelect": multiple, "options": [{"label": each} for each in options]}
    return box.hook(
        "permission", "claude", payload("claude/permission-question", tool_input={"questions": [query]})
    )


def answer_of(hook):
    return decision(hook)["updatedInput"]["answers"]["Which?"]


def test_several_questions_are_asked_in_turn_and_answered_together(box, phone):
    request = payload("claude/permission-question-multi")
    hook = box.hook("permission", "claude", request)
    first = phone.receive(f"(1/3) {DATABASE}\nClaude Code\n\n1. SQLite - One file, no server\n2. PostgreSQL")
    phone.tap(first, "PostgreSQL")
    more, checks = phone.receive("More options"), phone.receive("(2/3)")
    phone.tap(first, "SQLite")  # too late, and not an answer to the second question either
    for label in ("Types", "Lint", "Lint"):
        phone.tap(checks, label)
    phone.tap(more, "Done")
    phone.receive("(3/3)")
    phone.type("something else")
    answers = {
        DATABASE: "PostgreSQL",
        "Which checks should run in CI?": "Lint, Types",
        "What should the package be called?": "something else",
    }
    assert decision(hook) == {
        "behavior": "allow",
        "updatedInput": {**request["tool_input"], "answers": answers},
    }
    until(lambda: phone.showing() == [first])  # which its tap has cleared


def test_a_cut_between_two_questions_loses_no_answer(box, phone, link):
    hook = box.hook("permission", "claude", payload("claude/permission-question-multi"))
    first = phone.receive("(1/3)")
    phone.type("1 2")
    phone.receive("more than one option")  # so the hook knows that its push has arrived
    link.cut()
    box.run("answer", code(first), "2")
    link.mend()
    for number, text in (("(2/3)", "1"), ("(3/3)", "shop")):
        phone.receive(number)
        phone.type(text)
    assert list(decision(hook)["updatedInput"]["answers"].values()) == ["PostgreSQL", "Lint", "shop"]


def test_a_fourth_option_is_in_a_second_push_and_its_tap_withdraws_the_first(box, phone):
    hook = ask(box, "a", "b", "c", "d")
    second = phone.receive()
    assert labels(phone.receive()) == ["a", "b", "c"]
    phone.tap(second, "d")
    assert answer_of(hook) == "d"
    until(lambda: phone.showing() == [second])


@pytest.mark.parametrize(
    ("typed", "multiple", "answer"),
    [
        ("2", False, "b"),
        ("1 3", True, "a, c"),
        ("3，1", True, "c, a"),
        ("2.", False, "b"),
        ("v22", False, "v22"),
        ("x86 only", False, "x86 only"),
        ("8080", False, "8080"),
        ("yes", False, "yes"),
    ],
)
def test_typed_numbers_choose_options_and_anything_else_is_free_text(box, phone, typed, multiple, answer):
    hook = ask(box, "a", "b", "c", multiple=multiple)
    phone.receive()
    phone.type(typed)
    assert answer_of(hook) == answer


@pytest.mark.parametrize(("options", "typed"), [(("2", "4"), "2"), (("a", "b"), "1 2")])
def test_a_number_that_could_mean_two_options_is_not_guessed(box, phone, options, typed):
    hook = ask(box, *options)
    push = phone.receive()
    phone.type(typed)
    phone.receive("more than one option")
    phone.tap(push, options[1])
    assert answer_of(hook) == options[1]


def test_done_with_nothing_picked_gets_a_hint(box, phone):
    hook = ask(box, "a", "b", multiple=True)
    phone.tap(phone.receive(), "Done")
    phone.receive("at least one")
    assert hook.poll() is None


def test_long_labels_that_begin_alike_stay_apart_and_are_answered_in_full(box, phone):
    options = [f"Use the {'very ' * 20}{which} way" for which in ("first", "second")]
    hook = ask(box, *options)
    push = phone.receive()
    phone.tap(push, labels(push)[1])
    assert answer_of(hook) == options[1]


def test_a_plan_is_approved_by_a_tap(box, phone):
    request = payload("claude/permission-plan")
    hook = box.hook("permission", "claude", request)
    push = phone.receive("Plan review · Add a health check")
    assert labels(push)[0] == "Approve"
    phone.tap(push, "Approve")
    assert decision(hook) == {"behavior": "allow", "updatedInput": request["tool_input"]}


def test_a_plan_has_its_own_timeout_and_text_sends_it_back(box, phone):
    box.configure(hook__timeout=0)
    hook = box.hook("permission", "claude", payload("claude/permission-plan"))
    phone.receive()
    phone.type("ok")
    phone.receive("never approves")
    phone.type("Cover the errors too")
    assert decision(hook) == {"behavior": "deny", "message": "Cover the errors too"}


@pytest.mark.parametrize(("setting", "behavior"), [("terminal", None), ("approve", "allow")])
def test_silence_approves_a_plan_only_if_the_user_chose_that(box, phone, setting, behavior):
    box.configure(hook__plan_timeout=0.3, hook__timeout=0.3, hook__plan_on_timeout=setting)
    assert (decision(box.hook("permission", "claude", payload("claude/permission-plan"))) or {}).get(
        "behavior"
    ) == behavior
    assert decision(box.ask()) is None


@pytest.mark.parametrize("fault", ["never pushed", "cut off", "unroutable text"])
def test_only_a_confirmed_silence_approves_a_plan(box, phone, link, fault):
    box.configure(hook__plan_on_timeout="approve")
    if fault == "never pushed":
        link.cut()
    hook = box.hook("permission", "claude", payload("claude/permission-plan"))
    if fault == "cut off":
        phone.receive()
        link.cut()
    if fault == "unroutable text":
        phone.receive()
        phone.type("Z00 stop!")
        phone.receive("Not delivered")
    box.configure(hook__plan_timeout=0)
    assert decision(hook, timeout=40) is None
