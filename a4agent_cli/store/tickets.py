"""Who is waiting for the phone.

A waiting process has a ticket, and holds a lock on it for as long as it lives. So the ticket of one
that was killed is told from the others at once: it is an orphan.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Literal, NamedTuple

from a4agent_cli.store import history, mail, migrations
from a4agent_cli.store.files import Locked, is_locked, lock, remove
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import RecordSpool

ID = "[0-9a-f]{16}"


class Ticket(NamedTuple):
    kind: Literal["request", "staying"]  # a staying hook waits for a reply or a stop
    id: str = ""  # also its address for mail
    since: float = 0
    session: str = ""
    takes_stop: bool = False
    takes_reply: bool = False
    # The rest is for a request.
    code: str = ""
    entry: history.Entry = history.NO_ENTRY
    banner: str = ""
    detail: str = ""
    grants: str = ""
    step: int = 0  # which of its questions is open, from 1
    command_labels: tuple[str, ...] = ()  # options that read like a command, such as "stop"
    asked_at: float = 0  # when we began to push this step
    pushed_at: int = 0  # when that arrived, by the server's clock
    channel: tuple[str, ...] = ()  # the server and the topic
    pushes: tuple[str, ...] = ()  # the sequence ids of what it may have on the phone


class HeldTicket:
    """A ticket in the hands of its owner, the only one who writes it."""

    def __init__(self, home: Home, ticket: Ticket) -> None:
        self.home = home
        self.ticket = ticket

    def update(self, **fields: Any) -> None:
        self.ticket = self.ticket._replace(**fields)
        _spool(self.home).put(self.ticket.id, self.ticket)


@contextmanager
def hold(home: Home, ticket: Ticket) -> Iterator[HeldTicket]:
    held = HeldTicket(home, ticket._replace(id=ticket.id or os.urandom(8).hex(), since=time.time()))
    with _locking(home, held.ticket.id):
        try:
            held.update()
            yield held
        finally:
            _spool(home).remove(held.ticket.id)
            mail.discard(home, held.ticket.id)


def live(home: Home) -> list[Ticket]:
    """Oldest first."""
    owned = (ticket for name, ticket in _spool(home).items() if is_locked(_lock_path(home, name)))
    return sorted(owned, key=lambda ticket: ticket.since)


def requests(home: Home) -> list[Ticket]:
    return [ticket for ticket in live(home) if ticket.kind == "request"]


def ids(home: Home) -> list[str]:
    """Of all tickets, live or not."""
    return _spool(home).files.names()


def discard_strays(home: Home) -> None:
    """A letter, or a look at a lock, that came just as its ticket was closed has left a file behind."""
    letters = (letter for letter in mail.letters(home) if letter.kind != "receipt")
    addressed = {letter.to for letter in letters if re.fullmatch(ID, letter.to)}
    for ticket_id in addressed - set(ids(home)):
        mail.discard(home, ticket_id)
    with suppress(FileNotFoundError):
        for file in list(os.scandir(home.file("locks"))):
            ticket_id = file.name.removesuffix(".lock")
            is_stray = re.fullmatch(ID, ticket_id) and not os.path.exists(_spool(home).files.path(ticket_id))
            if is_stray and time.time() - file.stat().st_mtime > 10:  # a new lock comes before its ticket
                remove(file.path)


@contextmanager
def claim_orphan(home: Home, ticket_id: str) -> Iterator[Ticket | None]:
    """Yields the ticket if nobody owns it, and deletes it once the caller has cleared up after it."""
    with ExitStack() as stack:
        try:
            stack.enter_context(_locking(home, ticket_id))
        except Locked:
            yield None
            return
        yield _spool(home).get(ticket_id)  # read only now: its owner may just have finished
        _spool(home).remove(ticket_id)
        mail.discard(home, ticket_id)


@contextmanager
def _locking(home: Home, ticket_id: str) -> Iterator[None]:
    home.create("locks")
    path = _lock_path(home, ticket_id)
    with ExitStack() as after_release, lock(path, timeout=0):
        after_release.callback(remove, path)  # Windows can't delete it earlier
        yield


def _lock_path(home: Home, ticket_id: str) -> str:
    return os.path.join(home.path, "locks", f"{ticket_id}.lock")


def _spool(home: Home) -> RecordSpool[Ticket]:
    return RecordSpool(home, "waiting", Ticket, limit=1000, migrate=migrations.ticket)
