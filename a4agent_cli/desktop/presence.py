"""Is the user there? Every hook imports this, so each source is imported only once it is asked."""

from collections.abc import Callable
from typing import Protocol, TypeVar, cast

from a4agent_cli.desktop import system, terminal
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

T = TypeVar("T")


class Desk(Protocol):
    """A system's own screen and keyboard."""

    def locate(self) -> Location: ...
    def idle_seconds(self, location: Location) -> float | None: ...
    def is_locked(self, location: Location) -> bool: ...


def locate(pid: int = 0) -> Location:
    """Where this process's terminal is."""
    in_terminal = terminal.locate()
    if in_terminal.ssh:
        return in_terminal
    return _desk().locate()._replace(tmux=in_terminal.tmux)


def idle_seconds(home: Home, location: Location, away_after: float = system.FOR_EVER) -> float | None:
    """Seconds since the last input: infinite if locked or detached, None if nothing tells.

    Past `away_after` the user is away whether or not the screen is locked, which saves asking.
    """
    if location.ssh:
        return _ask(terminal.idle_seconds, location)
    desk = _desk()
    at_desk, in_terminal = _ask(desk.idle_seconds, location), _ask(terminal.idle_seconds, location)
    if at_desk is not None and in_terminal is not None and in_terminal < at_desk:
        return in_terminal  # typed from another machine, so the lock here says nothing
    idle = in_terminal if at_desk is None else at_desk
    if (idle is None or idle < away_after) and _ask(desk.is_locked, location):
        return system.FOR_EVER
    return idle


def _ask(source: Callable[[Location], T], location: Location) -> T | None:
    try:
        return source(location)
    except Exception:  # a source that fails, in whatever way, tells nothing
        return None


def _desk() -> Desk:
    return cast(Desk, system.load("presence"))
