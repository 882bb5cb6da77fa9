"""Pushes that are still to be taken off the phone. They are worked off along with the outbox."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from a4agent_cli.phone import outbox, subjects
from a4agent_cli.store import config as settings
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import RecordSpool

IN_FLIGHT = 5.0  # seconds that a withdrawal waits for a push that may still be on its way


class Withdrawal(NamedTuple):
    server: str
    topic: str
    sequence: str
    due: float
    is_optional: bool = False  # it has no buttons, so it is only worth a message while there are plenty


def add(
    home: Home,
    channel: tuple[str, ...],
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    is_in_flight: bool = False,
) -> None:
    """By their sequence ids."""
    server, topic = channel
    due = time.time() + (IN_FLIGHT if is_in_flight else 0)
    for each in (*required, *optional):
        entries(home).add(Withdrawal(server, topic, each, due, is_optional=each in optional))
    if required or optional:
        outbox.start_worker(home)


def add_outdated(home: Home, session: str, kind: str) -> None:
    """Take a session's earlier endings, or its "come back" pushes, off the phone."""
    for subject in subjects.of_session(home, session):
        if subject.kind == kind and subject.pushes:
            subjects.save(home, subject._replace(pushes=(), ended_at=time.time()))
            add(home, (settings.load(home).server, subject.topic), (), subject.pushes)


def entries(home: Home) -> RecordSpool[Withdrawal]:
    return RecordSpool(home, "withdrawals", Withdrawal, limit=500)
