"""Is the user there? Every hook imports this, so each source is imported only once it is asked."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol, TypeVar, cast

from a4agent_cli import other_programs
from a4agent_cli.desktop import system, terminal
from a4agent_cli.store import locations
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

T = TypeVar("T")


class Desk(Protocol):
    """A system's own screen and keyboard."""

    def locate(self, pid: int, environment: Mapping[str, str]) -> Location: ...
    def idle_seconds(self, location: Location) -> float | None: ...
    def is_locked(self, location: Location) -> bool: ...


def locate(pid: int = 0) -> Location:
    """Where the terminal of that process is, or by default that of this one."""
    environment = other_programs.environment_of(pid) if pid else os.environ
    pid = pid or os.getpid()
    in_terminal = terminal.locate(pid, environment)
    if in_terminal.ssh:
        return in_terminal
    return _desk().locate(pid, environment)._replace(tmux=in_terminal.tmux, pane=in_terminal.pane)


def idle_seconds(home: Home, location: Location, away_after: float = system.FOR_EVER) -> float | None:
    """Seconds since the last input on this machine: infinite if locked or detached, None if nothing tells.

    The keyboards at `location` count from now on, whoever asks.
    Past `away_after` the user is away whether or not the screen is locked, which saves asking.
    """
    own = keyboards_at(location)
    if own <= {Location()}:  # as for the daemon, which is in no terminal
        own |= _default_tmux_in_use()
    for keyboard in own:
        locations.remember(home, keyboard)
    keyboards = own | locations.known(home)
    terminals = {each for each in keyboards if each.tmux or each.terminal}
    in_terminal = _least(_ask(terminal.idle_seconds, each) for each in terminals)
    at_screens: dict[tuple[str, str], float] = {}
    for each in keyboards - terminals:
        if (idle := _idle_at_desk(home, each, in_terminal, away_after)) is not None:
            # Of the processes on one screen, only some may have the variables that lead to its lock.
            screen = (each.display, each.wayland)
            at_screens[screen] = max(idle, at_screens.get(screen, 0))
    if at_screens:
        return min(at_screens.values())
    is_unseen = location.wayland and not location.tmux and os.path.exists(location.wayland)
    if is_unseen and in_terminal is not None and in_terminal >= away_after:
        return None  # a quiet terminal elsewhere does not show that they have left this desktop
    return in_terminal


def pane_idle_seconds(location: Location) -> float | None:
    """Seconds since input in, or a switch to, that tmux pane: infinite if no client is in it."""
    if not location.pane:
        return None
    from a4agent_cli.desktop import tmux

    return _ask(tmux.pane_idle_seconds, location)


def keyboards_at(location: Location) -> set[Location]:
    """The sources of input at a location, less all that differs between their windows and panes."""
    keyboards = set()
    if location.tmux:
        keyboards.add(Location(tmux=location.tmux))
    if location.terminal:
        keyboards.add(Location(terminal=location.terminal, owner=location.owner))
    if not location.ssh:
        keyboards.add(location._replace(tmux="", pane="", window=0, owner=0, ancestors=(), bundle=""))
    return keyboards


def _default_tmux_in_use() -> set[Location]:
    from a4agent_cli.desktop import tmux

    server = tmux.default_server()
    return {server} if server and _ask(tmux.clients, server) else set()


def _idle_at_desk(home: Home, screen: Location, in_terminal: float | None, away_after: float) -> float | None:
    """The idle time by one screen and the terminals together. None if that screen adds nothing."""
    note = locations.read_note(home, screen)
    at_desk = max(0.0, time.time() - note.input_at) if note.input_at else _ask(_desk().idle_seconds, screen)
    idle = _least([at_desk, in_terminal])
    if at_desk is not None and idle != at_desk:
        return idle  # typed from another machine, so the lock here says nothing
    if idle is not None and idle >= away_after:
        return at_desk
    is_locked = note.is_locked if note.knows_lock else _ask(_desk().is_locked, screen)
    return system.FOR_EVER if is_locked else at_desk


def _least(idle_times: Iterable[float | None]) -> float | None:
    return min((idle for idle in idle_times if idle is not None), default=None)


def _ask(source: Callable[[Location], T], location: Location) -> T | None:
    try:
        return source(location)
    except Exception:  # a source that fails, in whatever way, tells nothing
        return None


def _desk() -> Desk:
    return cast(Desk, system.load("presence"))
