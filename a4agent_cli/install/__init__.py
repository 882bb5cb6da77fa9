"""Editing other programs' settings. Hooks may import this module, so it holds only what engines name."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from a4agent_cli.install.results import Edit, Entry


class Hook(NamedTuple):
    """On the engine's `event`, run `a4agent hook KIND`."""

    event: str
    kind: str
    options: dict[str, Any]  # further keys of the handler, such as its timeout
    matcher: str = ""


class Installer(Protocol):
    """The place where we join one engine. Every failure is a `Problem` that names file, cause and fix."""

    path: str

    def install(self, *, dry_run: bool = False) -> "list[Edit]":
        """Add our entries or bring them up to date. No edits means that nothing was written."""

    def uninstall(self, *, dry_run: bool = False) -> "list[Edit]":
        """Take out all that `install` put in."""

    def entries(self) -> "list[Entry]":
        """Every handler that is there now."""

    def switched_off(self) -> str:
        """What in the file keeps hooks from running, or ""."""
