import os
import shutil
import signal
import sys
import tempfile
from unittest import mock

import pytest

from a4agent_cli.store.home import Home
from tests.support.network import Link
from tests.support.ntfy import Phone, Server
from tests.support.sandbox import Sandbox

FULL_ONLY = ("e2e",)


def pytest_addoption(parser):
    parser.addoption(
        "--full", action="store_true", help="also run tests/e2e: real engines and a real desktop"
    )


def pytest_configure():
    """Under `nohup`, programs would inherit an ignored SIGHUP. A handler is not inherited."""
    if os.name == "posix" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_ignore_collect(collection_path, config):
    return True if collection_path.name in FULL_ONLY and not config.getoption("--full") else None


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs POSIX signals, terminals or file modes")
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("is about Linux")


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("--full"):
        terminalreporter.write_line(
            "Not run: tests/e2e (real engines and a real desktop). Add --full for those."
        )


@pytest.fixture(autouse=True)
def box():
    """Every test, and all that it starts, lives in a sandbox: the real home is out of reach."""
    root = tempfile.mkdtemp(prefix="a4-")  # short, since sockets are made in it
    sandbox = Sandbox(root)
    with mock.patch.dict(os.environ, sandbox.env, clear=True):
        yield sandbox
    sandbox.close()
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def home(box):
    return Home(str(box.data))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    shared = Server(tmp_path_factory.mktemp("ntfy"))
    yield shared
    shared.close()


@pytest.fixture
def own_server(tmp_path):
    """Makes servers that a test may restart, limit or close to strangers."""
    servers = []

    def start(**settings):
        servers.append(Server(tmp_path / f"ntfy{len(servers)}", **settings))
        return servers[-1]

    yield start
    for each in servers:
        each.close()


@pytest.fixture
def subscribe(box):
    """Switches pushes on, in mode `out`, and returns the subscribed phone."""

    def to(server, **options):
        phone = Phone(server, **options)
        box.configure(enabled=True, server=server.url, topic=phone.topic, hook__mode="out")
        return phone

    return to


@pytest.fixture
def phone(server, subscribe):
    return subscribe(server)


@pytest.fixture
def link(box, phone):
    """Puts a stretch of network between a4agent and the phone's server."""
    with Link(phone.server) as stretch:
        box.configure(server=stretch.url)
        yield stretch
