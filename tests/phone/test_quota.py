"""The quota never runs out in silence."""

import time

import pytest

from a4agent_cli.errors import QuotaLow
from a4agent_cli.phone.ntfy import Ntfy
from a4agent_cli.phone.pushes import NORMAL, Push, new_sequence
from a4agent_cli.phone.transmission import Transmission
from a4agent_cli.store import config as settings
from tests.support.network import Link
from tests.support.ntfy import labels
from tests.support.sandbox import decision
from tests.support.waiting import until

BEIJING = {"TZ": "CST-8"}

pytestmark = pytest.mark.posix  # for TZ


@pytest.fixture
def phone(box, own_server, subscribe):
    box.env |= BEIJING
    return subscribe(
        own_server(limited=True, visitor_message_daily_limit=40, visitor_request_limit_burst=5000)
    )


def leave(phone, messages):
    for _ in range(phone.server.http.get("/v1/account").json()["stats"]["messages_remaining"] - messages):
        phone.server.http.post("/another-topic", content="filler").raise_for_status()


def test_when_it_runs_low_the_phone_is_told_once_and_requests_come_first(box, phone):
    leave(phone, 8)
    for _ in range(2):
        box.finish()
    phone.receive("Only 8 of today's messages are left. Until 08:00")
    until(lambda: not box.processes())
    assert len(phone.pushes()) == 1
    assert [banner["title"] for banner in box.entries("notify-queue")].count("Few pushes left today") == 1
    assert "kept for requests" in box.json("history")[-1]["why"]
    assert "of 40 messages left, renewed at 08:00" in box.run("status").stdout

    hook = box.ask()
    phone.tap(phone.receive("git push"), "Approve")
    assert decision(hook) == {"behavior": "allow"}


def test_the_last_message_carries_no_buttons_whose_tap_would_be_refused(box, phone):
    leave(phone, 1)
    box.ask()
    push = phone.receive("git push")
    assert labels(push) == []
    assert "used up until 08:00" in push["message"]


def test_a_tap_is_kept_free_for_each_request_that_has_buttons(box, phone):
    leave(phone, 2)
    first = box.ask("first")
    push = phone.receive("first")
    until(lambda: any(each.get("pushed_at") for each in box.entries("waiting")))
    box.ask("second", session_id="other")
    until(lambda: [entry["result"] for entry in box.json("history")] == ["push failed"] * 2)
    phone.tap(push, "Approve")
    assert decision(first) == {"behavior": "allow"}


def test_a_quota_spent_at_one_address_does_not_block_another(box, phone, server):
    leave(phone, 0)
    with Link(phone.server) as link:
        box.configure(server=link.url)
        spent = box.ask()
        until(lambda: "used up" in box.log())
        spent.kill()

        link.target = ("127.0.0.1", server.port)  # the same URL, where our count is another
        phone.server = server
        hook = box.ask("at home")
        phone.tap(phone.receive("at home"), "Approve")
        assert decision(hook) == {"behavior": "allow"}


def test_older_endings_stay_once_the_quota_is_no_longer_ample(box, phone):
    leave(phone, 18)
    for _ in range(2):
        box.finish()
    until(lambda: not box.processes())
    assert len(phone.showing()) == len(phone.events()) == 2


def test_status_says_when_no_request_can_be_answered(box, phone):
    leave(phone, 0)
    box.finish()
    assert "Until 08:00, a request can't be answered on the phone." in box.run("status").stdout


def test_a_push_stays_unconfirmed_when_its_second_try_is_refused(home, phone):
    leave(phone, 0)
    transmission = Transmission(time.time(), is_unconfirmed=True)
    with Ntfy(home, settings.load(home)) as ntfy, pytest.raises(QuotaLow):
        transmission.send_next(ntfy, [Push("Title", "Text", NORMAL, new_sequence())])
    assert transmission.is_unconfirmed
