"""The whole table of modes."""

import math

import pytest

from a4agent_cli import policy
from a4agent_cli.policy import Idle
from a4agent_cli.store.config import Config

TYPING, READING, AWAY, LOCKED, UNKNOWN = 1, 30, 61, math.inf, None
EVERYONE = (TYPING, READING, AWAY, LOCKED, UNKNOWN)
HALF_A_DAY = 43200


def config(mode="auto", **values):
    dotted = {key.replace("__", "."): value for key, value in values.items()}
    return Config({"enabled": True, "topic": "t", "hook.mode": mode, **dotted})


@pytest.mark.parametrize(
    ("mode", "prompt", "steps"),
    [
        ("home", "visible", "leave leave leave leave leave"),
        ("home", "hidden", "leave leave leave leave leave"),
        ("home", "notify-only", "leave leave leave leave leave"),
        ("out", "visible", "ask ask ask ask ask"),
        ("out", "hidden", "ask ask ask ask ask"),
        ("out", "notify-only", "tell tell tell tell tell"),
        ("auto", "visible", "hold hold ask ask hold"),
        ("auto", "hidden", "defer hold ask ask tell"),
        ("auto", "notify-only", "defer defer tell tell tell"),
    ],
)
def test_a_new_request(mode, prompt, steps):
    assert [policy.for_request(config(), mode, prompt, Idle(idle)) for idle in EVERYONE] == steps.split()
    assert {policy.for_request(config(enabled=False), mode, prompt, Idle(idle)) for idle in EVERYONE} == {
        "leave"
    }


@pytest.mark.parametrize(
    ("prompt", "idle", "waited", "asked", "step"),
    [
        ("visible", UNKNOWN, 14, False, "hold"),
        ("visible", UNKNOWN, 15, False, "ask"),
        ("visible", TYPING, 999, False, "hold"),
        ("visible", TYPING, 999, True, "ask"),
        ("hidden", 50, 20, False, "hold"),
        ("hidden", 19, 20, False, "defer"),
        ("hidden", 0, 999, True, "defer"),
        ("hidden", 60, 30, False, "ask"),
        ("hidden", UNKNOWN, 999, True, "ask"),
    ],
)
def test_a_waiting_request_in_auto(prompt, idle, waited, asked, step):
    assert policy.for_request(config(), "auto", prompt, Idle(idle), waited, asked) == step


@pytest.mark.parametrize(
    ("prompt", "is_plan", "seconds"),
    [
        ("visible", False, [HALF_A_DAY] * 5),
        ("visible", True, [HALF_A_DAY] * 5),
        ("hidden", False, [60, 60, HALF_A_DAY, HALF_A_DAY, 600]),
        ("hidden", True, [300, 300, HALF_A_DAY, HALF_A_DAY, 600]),
    ],
)
def test_how_long_the_phone_gets(prompt, is_plan, seconds):
    assert [policy.patience(config("out"), prompt, Idle(idle), is_plan) for idle in EVERYONE] == seconds
    chosen = config(hook__timeout=7, hook__plan_timeout=9)
    assert {policy.patience(chosen, prompt, Idle(idle), is_plan) for idle in EVERYONE} == {
        9 if is_plan else 7
    }


def test_a_plan_that_silence_approves_gets_five_minutes():
    assert (
        policy.patience(config(hook__plan_on_timeout="approve"), "visible", Idle(AWAY), is_plan=True) == 300
    )


@pytest.mark.parametrize(
    ("mode", "has_daemon", "steps"),
    [
        ("home", True, "tell tell tell tell tell"),
        ("out", True, "tell tell tell tell tell"),
        ("auto", False, "tell tell tell tell tell"),
        ("auto", True, "defer defer tell tell tell"),
    ],
)
def test_an_ending(mode, has_daemon, steps):
    assert [
        policy.for_ending(config(), mode, "failed", Idle(idle), has_daemon) for idle in EVERYONE
    ] == steps.split()
    assert {policy.for_ending(config(), mode, "cancelled", Idle(idle), has_daemon) for idle in EVERYONE} == {
        "leave"
    }


@pytest.mark.parametrize(
    ("mode", "is_ending", "idle", "age", "step"),
    [
        ("auto", True, TYPING, 200, "defer"),
        ("auto", True, TYPING, 302, "leave"),
        ("auto", True, READING, 320, "defer"),
        ("auto", True, AWAY, 350, "tell"),
        ("auto", True, UNKNOWN, 5, "tell"),
        ("auto", False, TYPING, 3000, "defer"),
        ("auto", False, LOCKED, 3000, "tell"),
        ("auto", False, LOCKED, HALF_A_DAY + 1, "leave"),
        ("out", False, TYPING, 5, "tell"),
        ("home", False, AWAY, 5, "leave"),
        ("home", True, TYPING, 5, "tell"),
    ],
)
def test_a_notice_that_was_held_back(mode, is_ending, idle, age, step):
    is_dropped = policy.why_drop_deferred(config(mode), is_ending, Idle(idle), age)
    assert bool(is_dropped) == (step == "leave")
    assert is_dropped or policy.keeps_deferring(config(mode), Idle(idle)) == (step == "defer")


def test_the_reason_for_dropping_it_is_the_true_one():
    assert policy.why_drop_deferred(config("home"), False, Idle(TYPING), 5) == "the mode is home"
    assert "12 hours" in policy.why_drop_deferred(config(), False, Idle(TYPING), HALF_A_DAY + 1)
    assert policy.why_drop_deferred(config(), True, Idle(TYPING), 400) == "you stayed at the desk"


def test_an_ending_in_a_pane_that_nobody_has_looked_at_is_kept():
    assert not policy.why_drop_deferred(config(), True, Idle(TYPING, in_pane=math.inf), 400)
    assert policy.why_drop_deferred(config(), True, Idle(TYPING, in_pane=350), 400)


@pytest.mark.parametrize(
    ("in_pane", "asked", "step"), [(math.inf, False, "hold"), (math.inf, True, "ask"), (1, True, "defer")]
)
def test_only_input_in_its_own_pane_hands_a_hidden_prompt_back(in_pane, asked, step):
    assert policy.for_request(config(), "auto", "hidden", Idle(TYPING, in_pane), 100, asked) == step


def test_a_server_that_is_down_keeps_only_those_waiting_who_are_not_there():
    def seconds(prompt):
        return [policy.network_patience(config(), prompt, Idle(idle)) for idle in (TYPING, UNKNOWN, AWAY)]

    assert seconds("visible") == [HALF_A_DAY] * 3
    present, unknown, away = seconds("hidden")
    assert (present < 5, 5 < unknown < 15, away) == (True, True, HALF_A_DAY)
