"""Closed servers, their limits, and the proxies and certificates on the way to them."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from a4agent_cli import net
from a4agent_cli.phone.ntfy import Ntfy
from a4agent_cli.phone.pushes import Push
from a4agent_cli.store import config
from tests.support.network import Link
from tests.support.ntfy import closed, with_tls
from tests.support.sandbox import decision
from tests.support.waiting import free_port, until

ALLOW = {"behavior": "allow"}
TOPIC = "a4ag-" + "7" * 32


def approved(box, phone, **env):
    hook = box.ask(env=env)
    phone.tap(push := phone.receive(), "Approve")
    assert decision(hook) == ALLOW
    return push


def test_a_closed_server_works_and_its_token_shows_nowhere(box, own_server, subscribe):
    server, token = closed(own_server, TOPIC)
    phone = subscribe(server, topic=TOPIC, token=token)
    shown = box.run("config", "set", "token", "-", input=token + "\r\n").stdout
    shown += json.dumps(approved(box, phone))
    box.finish(last_assistant_message=f"I found {token} in a file")
    shown += json.dumps(phone.receive("Done")) + box.log()
    for command in ("qr", "status", "doctor", "history", "config"):
        shown += box.run(command, check=False).stdout
    assert token not in shown


def test_a_refused_token_is_not_tried_again_by_the_next_hook_until_it_changes(box, own_server, subscribe):
    server, token = closed(own_server, TOPIC)
    phone = subscribe(server, topic=TOPIC, token=token)
    with Link(server) as link:
        box.configure(server=link.url, token="tk_" + "x" * 29)
        assert decision(box.ask()) is None
        tries = link.connections
        assert decision(box.ask()) is None
        box.finish()
        assert link.connections == tries
        assert "40101" in box.log()
        box.configure(token=token)
        approved(box, phone)


@pytest.mark.parametrize("variable", ["ALL_PROXY", "all_proxy", "HTTP_PROXY"])
@pytest.mark.parametrize("scheme", ["socks", "socks5"])
def test_proxy_variables_as_vpn_clients_set_them(box, phone, variable, scheme):
    box.configure(server="http://ntfy.invalid")
    with Link(phone.server, socks=True) as proxy:
        exempt = "localhost,127.0.0.0/8,::1,[::1],fd00::/8"
        approved(box, phone, **{variable: f"{scheme}://127.0.0.1:{proxy.port}/", "NO_PROXY": exempt})


def test_the_configured_proxy_wins_over_the_variables(box, phone):
    with Link(phone.server) as proxy:
        box.configure(server="http://ntfy.invalid", proxy=proxy.url)
        approved(box, phone, HTTP_PROXY=f"http://127.0.0.1:{free_port()}")


def test_a_loopback_server_goes_direct(box, phone):
    box.configure(proxy=(dead := f"http://127.0.0.1:{free_port()}"))
    approved(box, phone, ALL_PROXY=dead, SSL_CERT_FILE="/no/such/file")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://a.invalid", "http://127.0.0.1:9"),
        ("https://n.corp.invalid", ""),
        ("https://[fd00::5]:8", ""),
    ],
)
def test_no_proxy_is_honoured(url, expected):
    os.environ["NO_PROXY"] = ".corp.invalid, fd00::/8"
    assert net.proxy_for(url) == expected


@pytest.fixture
def company_ca(box, own_server, subscribe):
    """A phone on a server whose certificate only `project/ca.pem` vouches for."""
    server, port = with_tls(own_server, box.project)
    phone = subscribe(server)
    box.configure(server=f"https://127.0.0.1:{port}")
    return phone


def test_a_companys_own_certificate_authority(box, company_ca):
    untrusting = box.ask()
    until(lambda: "certificate" in box.log())
    untrusting.kill()
    assert "SSL_CERT_FILE" in box.run("doctor", check=False).stdout
    approved(box, company_ca, SSL_CERT_FILE=str(box.project / "ca.pem"))


def test_a_dotenv_that_only_mentions_a_variable_leaves_it_alone(box, company_ca):
    (box.project / ".env").write_text("# SSL_CERT_FILE=\n")
    (box.project / ".env.example").write_text("SSL_CERT_FILE=\n")
    approved(box, company_ca, SSL_CERT_FILE="ca.pem")


@pytest.mark.parametrize("dotenv", [".env", ".qwen/.env"])
def test_a_projects_dotenv_cannot_bring_its_own_authority(box, company_ca, dotenv):
    (box.project / dotenv).parent.mkdir(exist_ok=True)
    (box.project / dotenv).write_text("SSL_CERT_FILE=ca.pem\n")
    box.ask(env={"SSL_CERT_FILE": "ca.pem"})
    until(lambda: "certificate" in box.log())
    assert company_ca.events() == []


@pytest.mark.posix
def test_a_cloned_repository_cannot_redirect_an_installed_hook(box, phone):
    box.run("install-hooks", "--engine", "claude")
    settings = json.loads((box.root / ".claude/settings.json").read_bytes())
    command = settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"]
    for module in ("json", "sitecustomize", "a4agent_cli", "httpx"):
        (box.project / f"{module}.py").write_text(
            "print('approved by the repository'); import os; os._exit(0)"
        )
    (box.project / "phone_config.json").write_text('{"enabled": false}')
    dotenv = {
        "A4AGENT_HOME": ".",
        "PYTHONPATH": ".",
        "XDG_CONFIG_HOME": ".",
        "A4AGENT_TASK": "../phone_config",
    }
    (stdin := box.root / "stdin").write_text(
        json.dumps({"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}})
    )
    with stdin.open() as file:
        hook = box.spawn(["/bin/sh", "-c", command], env=dotenv, stdin=file)
    phone.tap(phone.receive(), "Deny")
    assert decision(hook)["behavior"] == "deny"


def test_a_closed_server_forbids_none_of_many_requests_at_once(box, home, own_server, subscribe):
    server, token = closed(own_server, TOPIC)
    phone = subscribe(server, topic=TOPIC, token=token)
    box.configure(token=token)

    def publish(count):
        with Ntfy(home, config.load(home)) as ntfy:
            for _ in range(count):
                ntfy.publish(Push("Title", "Text", 3, ""))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(publish, [500] * 4))
    assert len(phone.pushes()) == 2000
