"""Editing other programs' settings. Hooks import this module, so it holds nothing but types."""

from typing import Any, NamedTuple, Protocol


class Hook(NamedTuple):
    """On the engine's `event`, run `a4agent hook KIND`."""

    event: str
    kind: str
    options: dict[str, Any]  # further keys of the handler, such as its timeout
    matcher: str = ""


class Edit(NamedTuple):
    """One changed file. The text of a file that is absent is ""."""

    path: str
    before: str
    after: str
    remark: str = ""  # what the user must be told about the change


class Entry(NamedTuple):
    """A hook handler found in a file, whoever put it there."""

    event: str
    argv: list[str]  # empty if it runs no program
    options: dict[str, Any]
    ours: bool
    line: str = ""  # where the engine hands it to a shell
    shell: str = ""  # as for `shell_line`


class Installer(Protocol):
    """The place where we join one engine. Every failure is a `Problem` that names file, cause and fix."""

    path: str

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        """Add our entries or bring them up to date. No edits means that nothing was written."""

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        """Take out all that `install` put in."""

    def entries(self) -> list[Entry]:
        """Every handler that is there now."""

    def switched_off(self) -> str:
        """What in the file keeps hooks from running, or ""."""
