"""Is the user there? Every hook imports this, so each source is imported only once it is asked."""

from collections.abc import Callable
from typing import Protocol, TypeVar, cast

from a4agent_cli.desktop import system, terminal
from a4agent_cli.desktop.system import Seat

T = TypeVar("T")


class Desk(Protocol):
    """A system's own screen and keyboard."""

    def seat(self) -> Seat: ...
    def idle_seconds(self, seat: Seat) -> float | None: ...
    def is_locked(self, seat: Seat) -> bool: ...


def seat() -> Seat:
    """Where this process's user sits. It is JSON, so that a hook can hand it to the daemon."""
    found = terminal.seat()
    return found if found.get("ssh") else found | _desk().seat()


def idle_seconds(seat: Seat, away_after: float = system.FOR_EVER) -> float | None:
    """Seconds since the last input: infinite if locked or detached, None if nothing tells.

    Past `away_after` the user is away whether or not the screen is locked, which saves asking.
    """
    if seat.get("ssh"):
        return _ask(terminal.idle_seconds, seat)
    desk = _desk()
    at_desk, in_terminal = _ask(desk.idle_seconds, seat), _ask(terminal.idle_seconds, seat)
    if at_desk is not None and in_terminal is not None and in_terminal < at_desk:
        return in_terminal  # typed from another machine, so the lock here says nothing
    idle = in_terminal if at_desk is None else at_desk
    if (idle is None or idle < away_after) and _ask(desk.is_locked, seat):
        return system.FOR_EVER
    return idle


def _ask(source: Callable[[Seat], T], seat: Seat) -> T | None:
    try:
        return source(seat)
    except Exception:  # a source that fails, in whatever way, tells nothing
        return None


def _desk() -> Desk:
    return cast(Desk, system.load("presence"))
