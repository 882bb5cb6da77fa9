"""A permission request, from the hook's stdin to its stdout, through a real ntfy."""

import signal
import time

import pytest

from tests.support.ntfy import labels
from tests.support.pausing import pausing_at
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

ALLOW = {"behavior": "allow"}


def test_a_tap_on_deny_denies_it(box, phone):
    hook = box.ask()
    phone.tap(phone.receive(), "Deny")
    assert decision(hook)["behavior"] == "deny"


def test_typed_text_denies_with_its_reason_and_withdraws_the_push(box, phone):
    hook = box.ask()
    phone.receive()
    phone.type("用 make clean\u0085吧")
    assert decision(hook) == {"behavior": "deny", "message": "用 make clean\u0085吧"}
    phone.gets_empty()


@pytest.mark.parametrize("word", ["yes", "OK! 👍🏻", "Yes, go ahead please", "可以的，"])
def test_a_bare_yes_gets_a_hint_to_tap(box, phone, word):
    hook = box.ask()
    push = phone.receive()
    phone.type(word)
    phone.receive("Typed text never approves")
    assert hook.poll() is None
    phone.tap(push, "Deny")
    assert decision(hook)["behavior"] == "deny"


def test_silence_decides_nothing_and_the_buttons_give_way_to_a_silent_line(box, phone):
    box.configure(hook__timeout=0.5)
    assert decision(box.ask()) is None
    line = phone.receive("No answer came in time")
    assert phone.showing() == [line]
    assert (labels(line), line["priority"]) == ([], 2)


def test_a_headless_run_that_refuses_the_tool_does_not_call_the_user_back(box, phone):
    box.configure(hook__mode="auto")
    assert decision(box.ask(env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})) is None
    assert phone.events() == []


@pytest.mark.posix
def test_the_engines_signal_withdraws_the_push(box, phone):
    hook = box.ask()
    phone.receive()
    hook.send_signal(signal.SIGTERM)
    assert decision(hook) is None
    phone.gets_empty()
    assert box.entries("waiting") == []


@pytest.mark.parametrize(
    "function",
    [
        "phone.listener.Listener.__init__",
        "phone.listener.Listener.close",
        "phone.withdrawals.add",
        "phone.outbox.start_worker",
        "desktop.queue.withdraw",
        "store.history.add",
    ],
)
def test_a_signal_while_a_push_goes_up_or_comes_down_leaves_nothing_behind(box, phone, function):
    with pausing_at(box, function, then="signal.raise_signal(signal.SIGTERM)") as resume:
        hook = box.ask()
    phone.receive()
    box.configure(hook__mode="home")  # which ends the wait by itself
    resume()

    assert decision(hook) is None

    phone.gets_empty()
    assert box.entries("waiting") == box.entries("notify-queue") == []
    assert len(box.json("history")) == 1


def test_an_iphone_gets_a_link_for_typing_and_no_withdrawal(box, phone):
    box.configure(phone="ios")
    hook = box.ask()
    assert f"{phone.server.url}/{phone.topic}" in phone.receive()["message"]
    phone.type("no")
    decision(hook)
    assert {event["event"] for event in phone.events()} == {"message"}


def test_at_home_the_hook_returns_at_once_with_a_banner_alone(box, phone):
    box.configure(hook__mode="home")
    assert decision(box.ask()) is None
    (banner,) = box.entries("notify-queue")
    assert (banner["title"], banner["kind"], banner["app"]) == (
        "project",
        "Permission request · git push",
        "Claude Code",
    )
    assert phone.events() == []


def test_until_pushes_are_on_nothing_leaves_the_machine(box, phone):
    box.configure(enabled=False, desktop=False)
    assert decision(box.ask()) is None
    box.finish()
    assert phone.events() == box.entries("notify-queue") == []


def test_mode_home_releases_every_waiting_hook(box, phone):
    hooks = [box.ask(session_id=f"session-{number}") for number in range(2)]
    until(lambda: len(phone.pushes()) == 2)
    box.run("mode", "home")
    assert [decision(hook) for hook in hooks] == [None, None]
    phone.gets_empty()


def test_where_presence_is_unknown_a_visible_request_gets_buttons_after_the_grace(box, phone):
    box.configure(hook__mode="auto", hook__grace=3600)
    hook = box.ask()
    until(lambda: box.json("pending"))
    assert phone.events() == []
    box.configure(hook__grace=0)
    phone.tap(phone.receive(), "Approve")
    assert decision(hook) == ALLOW


def test_where_presence_is_unknown_a_hidden_request_is_only_told(box, phone):
    box.configure(hook__mode="auto")
    assert decision(box.hook("permission", "codex", payload("codex/permission-bash"))) is None
    push = phone.receive("mkdir build")
    assert "Come back" in push["message"]
    assert labels(push) == []


def test_saving_the_config_by_hand_ends_no_wait(box, phone):
    hook = box.ask()
    request = phone.receive()
    path = box.data / "phone_config.json"
    text = path.read_text()
    with path.open("w") as emptied:
        time.sleep(0.3)  # longer than the hook takes to look again
        emptied.write(text)
    phone.tap(request, "Approve")
    assert decision(hook) == {"behavior": "allow"}
