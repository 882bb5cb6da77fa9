"""Letters that one process leaves for another. An address is a ticket's id, a session's key or COMMANDS."""

import os
from typing import Literal, NamedTuple

from a4agent_cli.store import migrations
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import RecordSpool, Spool

COMMANDS = "commands"


class Letter(NamedTuple):
    # For a ticket:   text, tap, more, stop, and a verdict from `a4agent answer`, which gets a receipt
    # For a session:  reply
    # For COMMANDS:   status, stop, and a text that can't be routed before the engines have been asked
    kind: Literal["text", "tap", "more", "stop", "verdict", "receipt", "reply", "status"]
    to: str = ""
    id: str = ""  # of the message that it came from. Of several letters with the same, one is taken
    text: str = ""
    verdict: str = ""
    sender: str = ""  # the address for the receipt
    refusal: str = ""  # in a receipt: why the answer did not count
    step: int = 0  # the question that a text is for; 0 for whichever is open
    session: str = ""  # the one to stop
    message_id: str = ""  # in place of `id`, where the receiver keeps count itself
    typed_at: float = 0
    server_time: int = 0
    topic: str = ""


def post(home: Home, address: str, letter: Letter) -> None:
    _inbox(home).add(letter._replace(to=address), suffix=f"-{address}")


def take(home: Home, address: str) -> Letter | None:
    """The oldest letter for an address."""
    inbox = _inbox(home)
    for name, letter in inbox.items(suffix=f"-{address}"):
        if inbox.remove(name) and (not letter.id or mark_taken(home, letter.id)):
            return letter
    return None


def has_letters(home: Home, address: str) -> bool:
    return bool(_inbox(home).files.names(suffix=f"-{address}"))


def discard(home: Home, address: str) -> None:
    files = _inbox(home).files
    for name in files.names(suffix=f"-{address}"):
        files.remove(name)


def letters(home: Home) -> list[Letter]:
    """All of them, oldest first, without taking any."""
    return [letter for _, letter in _inbox(home).items()]


def mark_taken(home: Home, message_id: str) -> bool:
    """True for the first caller alone."""
    return _taken(home).claim(message_id.encode().hex())


def is_taken(home: Home, message_id: str) -> bool:
    return os.path.exists(_taken(home).path(message_id.encode().hex()))


def _inbox(home: Home) -> RecordSpool[Letter]:
    return RecordSpool(home, "inbox", Letter, limit=200, migrate=migrations.letter)


def _taken(home: Home) -> Spool:
    return Spool(home, "taken", limit=200)
