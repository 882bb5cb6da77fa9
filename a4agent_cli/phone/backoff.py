"""A server's "not now", remembered for all our processes."""

import time
import zlib
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli.errors import PushFailed
from a4agent_cli.store import tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.files import read_record, remove, write_record
from a4agent_cli.store.home import Home

FILE = "backoff.json"
LIMITED_FOR = 600  # seconds after a 429 in which requests count as scarce
LONGEST_TURN = 120


class Backoff(NamedTuple):
    account: int = 0
    until: float = 0
    reason: str = ""
    status: int = 0


def start(home: Home, config: Config, seconds: float, failure: PushFailed) -> None:
    backoff = Backoff(account_of(config), time.time() + seconds, str(failure), failure.status)
    with suppress(OSError):
        write_record(home.file(FILE), backoff)


def check(home: Home, config: Config) -> None:
    """Raise the last refusal again, for as long as the server is to be left alone."""
    backoff = read_record(home.file(FILE), Backoff)
    if backoff.account == account_of(config) and time.time() < backoff.until:
        raise PushFailed(backoff.reason, status=backoff.status)


def are_requests_scarce(home: Home, config: Config) -> bool:
    """Has the server's request limiter refused us lately?"""
    backoff = read_record(home.file(FILE), Backoff)
    return backoff.account == account_of(config) and time.time() < backoff.until + LIMITED_FOR


def must_give_way(home: Home, config: Config, waiting_since: float) -> bool:
    """While requests are scarce, the push that has waited longest gets the next one."""
    if not are_requests_scarce(home, config):
        return False
    unsent = (ticket for ticket in tickets.requests(home) if ticket.asked_at and not ticket.pushed_at)
    # One that has been trying for very long may be suspended, or on a link of its own.
    return any(time.time() - LONGEST_TURN < ticket.asked_at < waiting_since for ticket in unsent)


def clear(home: Home) -> None:
    remove(home.file(FILE))


def account_of(config: Config) -> int:
    """Another server or token has limits of its own."""
    return zlib.crc32(f"{config.server} {config.token}".encode())
