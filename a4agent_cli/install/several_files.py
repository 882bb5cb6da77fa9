"""The same hooks in several files, for an engine whose editions each read their own."""

from collections.abc import Sequence

from a4agent_cli.install import Installer
from a4agent_cli.install.results import Edit, Entry


class SeveralFiles:
    """An `Installer`."""

    def __init__(self, installers: Sequence[Installer]) -> None:
        self.path = " or ".join(each.path for each in installers)
        self._installers = installers

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        return [edit for each in self._installers for edit in each.install(dry_run=dry_run)]

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        return [edit for each in self._installers for edit in each.uninstall(dry_run=dry_run)]

    def entries(self) -> list[Entry]:
        """Of the first file that has ours. Those of all files would look like hooks installed twice."""
        by_file = [each.entries() for each in self._installers]
        return next((entries for entries in by_file if any(entry.ours for entry in entries)), by_file[0])

    def switched_off(self) -> str:
        return next(filter(None, (each.switched_off() for each in self._installers)), "")
