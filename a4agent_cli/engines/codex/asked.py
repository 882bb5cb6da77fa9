"""Requests that were told of without the follower, which gets them too if it attaches in the meantime."""

from contextlib import suppress

from a4agent_cli.engines.codex.origin import Origin
from a4agent_cli.events import Permission, Request
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool


def note(home: Home, origin: Origin, request: Request) -> None:
    with suppress(OSError):  # on a full disk, twice is better than never
        _spool(home).claim(_name(origin, request))


def take(home: Home, origin: Origin, request: Request) -> bool:
    """Whether it was noted. From now on it is not."""
    return _spool(home).remove(_name(origin, request))


def _name(origin: Origin, request: Request) -> str:
    """A hook is given no id for its call, and only a command reads alike in both places."""
    import zlib

    command = request.command if isinstance(request, Permission) else ""
    traits = (origin.thread, origin.turn, type(request).__name__, command)
    return f"{zlib.crc32(ascii(traits).encode()):08x}"


def _spool(home: Home) -> Spool:
    return Spool(home, "codex-asked", limit=50)
