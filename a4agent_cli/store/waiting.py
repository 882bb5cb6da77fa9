"""Who is waiting for an answer, and the mail that other processes leave for them.

A waiter holds a lock for as long as it lives, so the ticket of one that was killed is
told from the others at once: it is a ghost.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from a4agent_cli.records import Json
from a4agent_cli.store.files import Locked, is_locked, lock, remove
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool


class Ticket:
    """`pushes` lists what its owner has on the phone; the ticket stays until that is empty."""

    def __init__(self, home: Home, fields: Json) -> None:
        self.home, self.fields = home, fields
        self.id: str = fields["id"]

    def update(self, **fields: Any) -> None:
        self.fields |= fields
        _tickets(self.home).put(self.id, self.fields)

    def close(self) -> None:
        if self.fields.get("pushes"):
            self.update(closed=True)
        else:
            _tickets(self.home).remove(self.id)
        while take(self.home, self.id):
            pass


@contextmanager
def ticket(home: Home, **fields: Any) -> Iterator[Ticket]:
    mine = Ticket(home, {"id": os.urandom(8).hex(), "since": time.time(), **fields})
    with _holding(mine):
        mine.update()
        yield mine


def requests(home: Home) -> list[Json]:
    """The requests that somebody still waits on, oldest first."""
    return sorted((each for each in _live(home) if "detail" in each), key=lambda each: each["since"])


def is_listening(home: Home, session_key: str) -> bool:
    """Has a hook stayed behind to bring a reply into this session?"""
    return any(each.get("listens_for") == session_key for each in _live(home))


def ghosts(home: Home) -> Iterator[Ticket]:
    """The tickets that nobody owns. Each is ours to clear up until we ask for the next."""
    for name in _tickets(home).names():
        with ExitStack() as stack, suppress(Locked):
            ghost = Ticket(home, {"id": name})
            stack.enter_context(_holding(ghost))
            ghost.fields |= _tickets(home).get(name)  # only now: its owner may just have finished
            if ghost.fields.get("pushes"):
                ghost.update(closed=True)
            yield ghost


def post(home: Home, address: str, letter: Json) -> None:
    """Leave mail for a ticket's id or a session's key."""
    _inbox(home).add({**letter, "to": address}, suffix=f"-{address}")


def take(home: Home, address: str) -> Json:
    """The oldest letter for an address, or nothing. Of several with the same `id`, one is ever taken."""
    inbox, taken = _inbox(home), Spool(home, "taken", limit=200)
    for name in inbox.names(suffix=f"-{address}"):
        letter = inbox.get(name)
        if letter and inbox.remove(name) and ("id" not in letter or taken.claim(letter["id"].encode().hex())):
            return letter
    return {}


def mail(home: Home) -> list[Json]:
    """All letters, oldest first, without taking them."""
    return [letter for _, letter in _inbox(home).items()]


def _live(home: Home) -> Iterator[Json]:
    for name, fields in _tickets(home).items():
        if not fields.get("closed") and is_locked(_lock_path(home, name)):
            yield fields


@contextmanager
def _holding(held: Ticket) -> Iterator[None]:
    held.home.create("locks")
    path = _lock_path(held.home, held.id)
    with ExitStack() as stack, lock(path, timeout=0):
        stack.callback(remove, path)  # after the release, as Windows requires
        try:
            yield
        finally:
            with suppress(OSError):  # it is a ghost then, for the next sweep
                held.close()


def _lock_path(home: Home, ticket_id: str) -> str:
    return os.path.join(home.path, "locks", f"{ticket_id}.lock")


def _tickets(home: Home) -> Spool:
    return Spool(home, "waiting", limit=1000)


def _inbox(home: Home) -> Spool:
    return Spool(home, "inbox", limit=200)
