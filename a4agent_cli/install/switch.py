"""Joining an engine that the daemon follows: none of its files is written, only a key of ours."""

from a4agent_cli.install.results import Edit, Entry
from a4agent_cli.store import config
from a4agent_cli.store.home import Home


class Switch:
    """An `Installer`."""

    def __init__(self, home: Home, key: str) -> None:
        self._home = home
        self._key = key
        self.path = home.file(config.FILE)

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        return self._set(True, dry_run)

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        return self._set(False, dry_run)

    def entries(self) -> list[Entry]:
        return [Entry(self._key, [], {}, ours=True)] if config.load(self._home).get(self._key) else []

    def switched_off(self) -> str:
        return ""

    def _set(self, on: bool, dry_run: bool) -> list[Edit]:
        if bool(self.entries()) == on:
            return []
        if not dry_run:
            config.change(self._home, {self._key: on})
        return [Edit(self.path, self._as_line(not on), self._as_line(on))]

    def _as_line(self, on: bool) -> str:
        return f"{self._key} = {'true' if on else 'false'}\n"
