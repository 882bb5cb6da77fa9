"""Promise 6: a passing failure is not final."""

import json
import signal
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest

from tests.support.network import Link
from tests.support.ntfy import labels, with_tls
from tests.support.sandbox import A4AGENT, bash, decision, payload
from tests.support.waiting import until

ALLOW = {"behavior": "allow"}


def until_it_has_failed(box):
    until(lambda: "pushing:" in box.log(), box.log)


def until_listening(box, link):
    until(lambda: any(each.get("pushed_at") for each in box.entries("waiting")))
    until(lambda: any("/json?since" in line for line in link.requests))


def test_the_network_is_down_as_the_request_comes(box, phone, link):
    link.cut()
    hook = box.ask()
    until_it_has_failed(box)
    time.sleep(2)
    link.mend()
    phone.tap(phone.receive(), "Approve")
    assert decision(hook) == ALLOW
    assert len(phone.pushes()) == 1


def test_the_same_inside_a_task_whose_prompt_is_hidden(box, phone, link):
    link.cut()
    source = f"import subprocess; subprocess.run([{A4AGENT!r}, 'hook', 'permission', '--engine', 'claude'], "
    source += f"input={json.dumps(bash('ls')).encode()})"
    task = box.start("run", "--", sys.executable, "-c", source, env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    until_it_has_failed(box)
    link.mend()
    phone.tap(phone.receive("Permission request"), "Approve")
    assert '"allow"' in task.communicate(timeout=30)[0]


def test_a_hidden_prompt_is_given_back_and_the_phone_is_told_later_without_a_daemon(box, phone, link):
    link.swallows = lambda data: True
    assert decision(box.ask_hidden(), timeout=30) is None
    link.swallows = lambda data: False
    push = phone.receive("Come back", timeout=40)
    assert labels(push) == []
    until(lambda: not box.processes())


def test_an_ending_is_retried_without_a_daemon(box, phone, link):
    link.cut()
    box.finish()
    link.mend()
    phone.receive("Done")
    until(lambda: not box.processes())
    assert [entry["result"] for entry in box.json("history")] == ["push failed", "pushed"]


def test_a_request_limiter_that_is_empty(box, own_server, subscribe):
    server = own_server(limited=True, visitor_request_limit_burst=4, visitor_request_limit_replenish="2s")
    subscribe(server)
    with Link(server) as link, server.http.stream("GET", f"/{box.json('config')['topic']}/json") as stream:
        box.configure(server=link.url)
        link.cut()
        hook = box.ask()
        until_it_has_failed(box)
        while "42901" not in box.log():
            assert hook.poll() is None, box.log()
            server.http.post("/filler", content="x")
            link.mend()
            time.sleep(0.05)
        push = next(event for event in map(json.loads, stream.iter_lines()) if "actions" in event)
        approve = push["actions"][0]
        until(
            lambda: (
                server.http.post("/" + approve["url"].rpartition("/")[2], content=approve["body"]).is_success
                or time.sleep(1)
            )
        )
        assert decision(hook, timeout=40) == ALLOW


def test_past_the_limit_on_streams_a_request_is_still_answered(box, own_server, subscribe):
    phone = subscribe(own_server(visitor_subscription_limit=4))
    with phone.server.http.stream("GET", f"/{phone.topic}/json") as stream:  # the phone takes one of the four
        hooks = [box.ask(f"job-{number}", session_id=str(number)) for number in range(4)]
        until(lambda: "42903" in box.log())
        pushes = (event for event in map(json.loads, stream.iter_lines()) if "actions" in event)
        for push in list(islice(pushes, 4)):
            phone.tap(push, "Approve")
        assert [decision(hook, timeout=40) for hook in hooks] == [ALLOW] * 4


def test_ten_waiting_hooks_share_one_reconnection(box, phone, link):
    hooks = [box.ask(f"job-{number}.", session_id=str(number)) for number in range(10)]
    pushes = [phone.receive(f"job-{number}.", timeout=60) for number in range(10)]
    until(lambda: sum(bool(each.get("pushed_at")) for each in box.entries("waiting")) == 10)
    link.requests.clear()
    for _ in range(3):
        link.cut()
        link.mend()
        time.sleep(5)
    assert len(link.limited_requests()) <= 20  # each on its own would make 60
    for push in pushes:
        phone.tap(push, "Approve")
    assert [decision(hook, timeout=40) for hook in hooks] == [ALLOW] * 10


def test_what_an_approval_and_an_ending_cost(box, phone, link):
    box.finish(session_id="the first of the day, which asks for the quota")
    until(lambda: not box.processes())
    link.requests.clear()
    box.finish(session_id="ending")
    assert link.requests == ["POST /"]

    link.requests.clear()
    hook = box.ask()
    phone.tap(phone.receive("git push"), "Approve")
    decision(hook)
    assert [line for line in link.requests if "since" not in line] == ["POST /"]
    assert sum("/json?since" in line for line in link.requests) == 1


@pytest.mark.parametrize("with_daemon", [False, True])
def test_a_slow_link_over_tls_gives_one_push_each(box, own_server, subscribe, with_daemon):
    server, port = with_tls(own_server, box.root)
    phone = subscribe(server)
    box.env["SSL_CERT_FILE"] = str(box.root / "ca.pem")
    with Link(server, port=port) as link:
        link.round_trip = 1.5
        box.configure(server=f"https://127.0.0.1:{link.port}")
        if with_daemon:
            box.daemon()
        hook = box.ask()
        box.finish(session_id="another")
        phone.tap(phone.receive("git push", timeout=40), "Approve")
        assert decision(hook, timeout=40) == ALLOW
        phone.receive("Done", timeout=40)
        until(lambda: not box.entries("outbox"), timeout=40)
    assert len(phone.pushes()) == 2


@pytest.mark.parametrize("what", ["request", "ending"])
def test_unconfirmed_is_not_unsent(box, phone, link, what):
    link.loses = lambda data: (
        data.startswith(b"HTTP/1.1 200") and b"application/json" in data and b"sequence_id" in data
    )
    if what == "request":
        box.ask()
        until(lambda: any(each.get("pushed_at") for each in box.entries("waiting")))
    else:
        box.finish()
        until(lambda: box.json("history")[-1]["result"] == "pushed")
    assert link.requests.count("POST /") == len(phone.pushes()) == 1


def test_the_daemon_downloads_the_cache_once(box, phone, link):
    phone.server.http.post(f"/{phone.topic}", content="x", headers={"Title": "another program's"})
    box.daemon()
    until(lambda: any("poll=1" in line for line in link.requests))
    until(lambda: time.time() - json.loads((box.data / "heard.json").read_bytes()).get("heard_until", 0) < 10)
    link.cut()
    link.requests.clear()
    link.mend()
    until(lambda: any("poll=1" in line for line in link.requests))
    seconds = [int(line.rpartition("since=")[2].removesuffix("s")) for line in link.requests]
    assert max(seconds) < 120


def test_a_connection_that_dies_without_a_word(box, phone, link):
    hook = box.ask()
    push = phone.receive()
    until_listening(box, link)
    link.die_silently()
    phone.tap(push, "Approve")
    assert decision(hook, timeout=50) == ALLOW  # the stream's own timeout is twice that


@pytest.mark.posix
def test_a_tap_made_in_time_counts_though_the_laptop_wakes_late_and_offline(box, phone, link):
    box.configure(hook__timeout=3)
    hook = box.ask()
    push = phone.receive()
    until_listening(box, link)
    hook.send_signal(signal.SIGSTOP)
    link.cut()
    phone.tap(push, "Approve")
    time.sleep(4)
    hook.send_signal(signal.SIGCONT)
    time.sleep(3)
    link.mend()
    assert decision(hook) == ALLOW


class LoginPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(302)
        self.send_header("Location", "/login")
        self.end_headers()


def test_a_login_page_in_the_servers_place_ends_no_wait(box, phone, link):
    hook = box.ask()
    request = phone.receive()
    until_listening(box, link)
    ntfy = link.target
    with ThreadingHTTPServer(("127.0.0.1", 0), LoginPage) as portal:
        threading.Thread(target=portal.serve_forever, daemon=True).start()
        link.cut()
        link.target = portal.server_address
        link.mend()
        until(lambda: "(302)" in box.log(), box.log)
        link.target = ntfy
        portal.shutdown()
    phone.tap(request, "Approve")
    assert decision(hook) == ALLOW


def test_silence_approves_no_plan_on_a_server_without_a_cache(box, own_server, subscribe):
    subscribe(own_server(cache_duration="0"))
    box.configure(hook__plan_on_timeout="approve", hook__plan_timeout=1)
    assert decision(box.hook("permission", "claude", payload("claude/permission-plan"))) is None
    assert box.json("history")[-1]["result"] == "timed out"


def test_dead_buttons_are_replaced_however_late_the_network_is_back(box, phone, link):
    link.swallows = lambda data: b"No answer came" in data
    box.configure(hook__timeout=1)
    assert decision(box.ask(), timeout=40) is None
    box.kill_everything()
    (file,) = box.data.glob("outbox/*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"created": time.time() - 2 * 3600}))

    link.swallows = lambda data: False
    box.daemon()

    until(lambda: [labels(push) for push in phone.showing()] == [[]])
    assert "the terminal has taken over" in phone.showing()[0]["message"]
