"""ask and notify."""

import os
import signal
import subprocess

import pytest

from tests.support.ntfy import code, labels
from tests.support.waiting import free_port, until


def finished(process):
    stdout, stderr = process.communicate(timeout=30)
    return process.returncode, stdout, stderr


@pytest.mark.parametrize(("button", "status"), [("Approve", 0), ("Deny", 1)])
def test_ask_reaches_the_phone_even_at_home(box, phone, button, status):
    box.configure(hook__mode="home", hook__timeout=0)
    asking = box.start("ask", "Deploy to production?")
    push = phone.receive("Deploy to production?")
    assert labels(push) == ["Approve", "Deny"]
    phone.tap(push, button)
    assert finished(asking) == (status, "", "a4agent: Denied.\n" if status else "")
    assert [entry["source"] for entry in box.json("history")] == ["phone"]
    assert box.json("sessions") == []


def test_with_options_the_answer_is_printed_and_the_text_may_come_from_stdin(box, phone):
    secret = "ghp_" + "a1B2" * 9
    asking = box.start("ask", "--option", "staging", "--option", "production", "-", stdin=subprocess.PIPE)
    asking.stdin.write(f"\ufeffWhere, with {secret}?\r\n")
    asking.stdin.close()
    asking.stdin = None
    push = phone.receive("Where, with")
    phone.tap(push, "production")
    assert finished(asking) == (0, "production\n", "")
    assert secret not in push["message"] + box.run("history").stdout


@pytest.mark.posix
def test_nothing_but_a_tap_makes_it_exit_0(box, phone):
    asking = box.start("ask", "Deploy?")
    its_code = code(phone.receive())
    phone.type(f"{its_code} yes")
    phone.receive("never approves")
    keyboard, terminal = os.openpty()
    assert box.run("answer", its_code, "approve", stdin=terminal, input=None, check=False).returncode == 1
    os.close(keyboard), os.close(terminal)
    phone.type(f"{its_code} not on a Friday")
    assert finished(asking) == (1, "", "a4agent: Denied: not on a Friday\n")


@pytest.mark.posix
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM"])
def test_a_signal_withdraws_it(box, phone, signal_name):
    asking = box.start("ask", "Deploy?")
    phone.receive()
    asking.send_signal(getattr(signal, signal_name))
    assert finished(asking)[0] == 130
    phone.gets_empty()


def test_silence(box, phone):
    box.configure(hook__plan_on_timeout="approve")
    assert box.run("ask", "--timeout", "8", "Deploy?", check=False).returncode == 124
    assert "terminal" not in phone.receive("No answer came in time")["message"]  # there is none to take over


@pytest.mark.parametrize("fault", ["pushes off", "dead server", "broken config"])
def test_what_keeps_it_from_asking_has_a_code_of_its_own(box, phone, fault):
    if fault == "pushes off":
        box.configure(enabled=False)
    elif fault == "dead server":
        box.configure(server=f"http://127.0.0.1:{free_port()}")
    else:
        (box.data / "phone_config.json").write_text("{oops")
    result = box.run("ask", "--timeout", "1", "Deploy?", check=False)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (125, "", 1)
    assert box.run("notify", "Deployed", check=False).returncode == 1


def test_a_new_topic_ends_the_wait_without_an_answer(box, phone):
    asking = box.start("ask", "Deploy?")
    phone.receive()
    box.run("topic", "reset")
    assert finished(asking)[0] == 125


@pytest.mark.posix
def test_it_shows_that_it_waits_on_a_terminal(box, phone):
    screen, terminal = os.openpty()
    box.start("ask", "Deploy?", stderr=terminal)
    until(lambda: b"Waiting for the phone" in os.read(screen, 1000))
    os.close(screen), os.close(terminal)


@pytest.mark.parametrize(
    "arguments", [[" "], ["--option", "a", "--option", "a", "Which?"], ["--timeuot", "5", "Deploy?"]]
)
def test_a_mistyped_command_asks_nothing(box, phone, arguments):
    assert box.run("ask", *arguments, check=False).returncode == 2
    assert phone.events() == []


def test_notify_is_one_push_and_one_banner(box, phone):
    box.configure(hook__mode="home")
    box.run("notify", "--title", "Nightly build", "-", input="All 212 tests passed.")
    (push,) = phone.pushes()
    assert (push["title"], labels(push)) == ("Nightly build", [])
    assert "All 212 tests passed." in push["message"]
    assert [banner["title"] for banner in box.entries("notify-queue")] == ["Nightly build"]
    assert [(entry["kind"], entry["result"]) for entry in box.json("history")] == [("message", "pushed")]


def test_help_among_other_words_does_not_pass_for_approve(box, phone):
    assert box.run("ask", "Run", "make", "--help", check=False).returncode == 2
    assert "Ask the phone" in box.run("ask", "--help").stdout
