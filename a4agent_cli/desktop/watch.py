"""The daemon's notes on each screen, of what a hook can't find out or only at a price."""

import time
from contextlib import suppress

from a4agent_cli.desktop import presence, system
from a4agent_cli.desktop.linux import presence as linux
from a4agent_cli.desktop.linux.wayland import IdleListener
from a4agent_cli.desktop.wsl import reporter
from a4agent_cli.errors import Problem
from a4agent_cli.store import locations
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location, Note

DEMAND = 600  # seconds after the last question, for which we go on asking on the hooks' behalf
RETRY = 5  # seconds between attempts to reach a compositor


class DeskWatcher:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._own = presence.keyboards_at(presence.locate())
        self._listeners: dict[str, IdleListener] = {}  # by the compositor's socket
        self._retry_at = 0.0

    def tick(self) -> None:
        is_in_demand = time.time() - locations.last_asked(self._home) < DEMAND
        if system.current() == "wsl":
            self._note_windows(is_in_demand)
        elif system.current() == "linux":
            self._note_screens(is_in_demand)

    def close(self) -> None:
        for path in list(self._listeners):
            self._listeners.pop(path).close()
        reporter.close()

    def _note_windows(self, is_in_demand: bool) -> None:
        """One PowerShell serves every hook."""
        if not is_in_demand:
            reporter.close_unless_keeping_awake()
        elif (idle := reporter.idle_seconds()) is not None:
            input_at = locations.NOW if idle < 1 else round(time.time() - idle, 0)
            locations.write_note(self._home, Location(), Note(input_at))

    def _note_screens(self, is_in_demand: bool) -> None:
        screens = {each for each in self._own | locations.known(self._home) if each.display or each.wayland}
        self._listen_to({screen.wayland for screen in screens if screen.wayland})
        for screen in screens:
            note = Note(self._input_at(screen.wayland))
            if is_in_demand:
                note = note._replace(knows_lock=True, is_locked=_is_locked(screen))
            if note != Note():
                locations.write_note(self._home, screen, note)

    def _listen_to(self, compositors: set[str]) -> None:
        for path in self._listeners.keys() - compositors:
            self._listeners.pop(path).close()
        if time.monotonic() < self._retry_at:
            return
        for path in compositors - self._listeners.keys():
            try:
                self._listeners[path] = IdleListener(path)
            except OSError:
                self._retry_at = time.monotonic() + RETRY

    def _input_at(self, compositor: str) -> float:
        if compositor in self._listeners:
            try:
                return self._listeners[compositor].input_at()
            except OSError:
                self._listeners.pop(compositor).close()
        return 0


def _is_locked(screen: Location) -> bool:
    # There may be no bus, or none at an address that we can use.
    with suppress(Problem, OSError, RuntimeError, ValueError):
        return linux.is_locked(screen)
    return False
