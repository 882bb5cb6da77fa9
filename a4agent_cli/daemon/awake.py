"""Keeps the machine from idle sleep while a session works or waits."""

import os
import time

from a4agent_cli import session_list
from a4agent_cli.daemon.job import Job
from a4agent_cli.desktop.keep_awake import KeepAwake
from a4agent_cli.store import config as settings
from a4agent_cli.store import tickets
from a4agent_cli.store.files import read_json, write_json
from a4agent_cli.store.home import Home

FILE = "awake.json"
LONGEST_HOLD = 4 * 3600  # seconds since a session's last event, as an interrupted turn may never say so
RECHECK = 60  # seconds; asking the engines costs more than a look at the folder


class Awake(Job):
    pause = 1.0

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._inhibitor = KeepAwake()
        self._state = ""
        self._checked_for: object = None

    def tick(self) -> None:
        occasion = (settings.load(self.home).keep_awake, self._last_changes(), time.time() // RECHECK)
        if occasion == self._checked_for:
            return
        self._checked_for = occasion
        state = self._inhibitor.update(self._is_wanted())
        if state != self._state:
            write_json(self.home.file(FILE), {"state": state})
            self._state = state

    def close(self) -> None:
        self._inhibitor.close()

    def _is_wanted(self) -> bool:
        if not settings.load(self.home).keep_awake:
            return False
        if tickets.requests(self.home):
            return True
        busy = (row for row in session_list.rows(self.home) if row.state in ("working", "waiting"))
        return any(time.time() - row.record.heard_at < LONGEST_HOLD for row in busy)

    def _last_changes(self) -> list[float]:
        folders = map(self.home.file, ("sessions", "waiting"))
        return [os.path.getmtime(folder) for folder in folders if os.path.isdir(folder)]


def last_state(home: Home) -> str:
    """As the running daemon has noted it: held, released, low battery or unavailable."""
    return str(read_json(home.file(FILE)).get("state", "released"))
