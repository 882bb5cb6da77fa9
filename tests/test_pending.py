"""Promise 1 at the gate: only a person approves, and only what they were shown."""

import itertools
import random
from typing import get_args

import pytest

from a4agent_cli.engines import tools
from a4agent_cli.events import (
    Answer,
    Choice,
    Confirmation,
    Event,
    Grant,
    Option,
    Permission,
    Plan,
    Query,
    Question,
    Session,
)
from a4agent_cli.notice import Notice
from a4agent_cli.notice.words import Words
from a4agent_cli.pending import Action, PendingRequest, Source, Submission
from a4agent_cli.phone.buttons import RequestPushes
from a4agent_cli.phone.layout import Layout
from a4agent_cli.store.config import Config

COMMAND = tools.shell_command("Bash", "git push")
REQUESTS = {
    "command": COMMAND,
    "with always": COMMAND._replace(grants=(Grant("rule", "project", "git *"),)),
    "unknown input": Permission("Bash"),
    "plan": Plan("Add a cache"),
    "plan with edits": Plan("Add a cache", can_accept_edits=True),
    "confirmation": Confirmation("Deploy?"),
    "question": Question((Query("Which?", (Option("approve"),)),)),
}
PERSON = ("tap", "a4agent answer")
APPROVALS = {
    "command": {*((source, "approve") for source in (*PERSON, "Approve for session")), ("tap", "session")},
    "with always": set(itertools.product((*PERSON, "Approve for session"), ("approve", "always"))),
    "unknown input": set(),
    "plan": {(source, "approve") for source in (*PERSON, "hook.plan_on_timeout")},
    "plan with edits": {
        *((source, "approve") for source in (*PERSON, "hook.plan_on_timeout")),
        ("tap", "session"),
    },
    "confirmation": {("tap", "approve")},
    "question": set(),
}


def pending(what):
    event = Event(Session("claude", "Claude Code", "s", "/project"), what)
    return PendingRequest(event, Notice(event, Words("en")))


def on_the_phone(request):
    config = Config({"topic": "t", "language": "en"})
    return RequestPushes(request, Layout(config, request.notice.heading, "A10"), "A10", Words("en"))


def approves(request, submission):
    answer = request.submit(submission).answer
    return bool(answer) and answer.verdict in ("approve", "always")


@pytest.mark.parametrize("name", REQUESTS)
def test_the_whole_table_of_what_approves(name):
    def approving(seen_in_full):
        return {
            (source, action)
            for source, action in itertools.product(get_args(Source), get_args(Action))
            if approves(
                pending(REQUESTS[name]), Submission(source, action, "approve", seen_in_full=seen_in_full)
            )
        }

    assert approving(seen_in_full=True) == APPROVALS[name]
    assert approving(seen_in_full=False) == set()


@pytest.mark.parametrize("seed", range(10))
def test_no_tap_but_the_requests_own_and_no_text_approves(seed):
    rng = random.Random(seed)
    request = pending(REQUESTS["with always"])
    ours, twin = on_the_phone(request), on_the_phone(request)
    approve, always, deny = (button.body for button in ours.pushes[-1].buttons)
    bodies = [button.body for button in twin.pushes[-1].buttons] + [deny, "approve", "yes", "0", ""]
    for _ in range(200):
        at = rng.randrange(len(approve))
        bodies.append(approve[:at] + rng.choice(["", "  ", "é", "99"]) + approve[at + 1 :])

    taps = filter(None, map(ours.submission, bodies))
    texts = (Submission("typed", "text", body, seen_in_full=True) for body in (*bodies, approve, always))
    assert not any(approves(request, each) for each in (*taps, *texts))
    assert request.submit(ours.submission(approve)).answer == Answer("approve")


def test_a_button_that_was_not_sent_does_nothing():
    request = pending(tools.shell_command("Bash", "echo " + "word " * 3000))
    shown = on_the_phone(request)
    deny, more = shown.pushes[-1].buttons
    assert (deny.label, more.label) == ("Deny", "More")
    guesses = (deny.body.rpartition(":")[0] + f":{index}" for index in range(5))
    assert [each.action for each in filter(None, map(shown.submission, guesses))] == ["deny"]


def test_a_form_is_checked_skipped_and_declined():
    port = Query("Port?", accepts=lambda choice: choice.text.isdecimal())
    request = pending(Question((port, Query("Note?", is_optional=True)), can_deny=True))
    assert request.submit(Submission("typed", "text", "eighty")).refusal == "does_not_fit"
    assert request.submit(Submission("tap", "skip")).refusal == "not_offered"
    assert request.submit(Submission("typed", "text", "80", step=1)) == (None, "")
    assert request.submit(Submission("typed", "text", "81", step=1)).refusal == "earlier_question"
    assert [button.label for button in on_the_phone(request).pushes[-1].buttons] == ["Skip", "Deny"]
    assert request.submit(Submission("tap", "deny")).answer == Answer("deny")
    assert request.submit(Submission("tap", "skip")).answer.choices == (Choice(text="80"), Choice())
