"""A file that is wholly ours, in a folder from which an engine loads whatever it finds."""

import os
from collections.abc import Callable
from contextlib import suppress

from a4agent_cli.errors import Problem
from a4agent_cli.install.results import Edit, Entry
from a4agent_cli.launcher import PROGRAM
from a4agent_cli.store.files import write_atomic


class OwnFile:
    """An `Installer`. `write` gives the file's text, and `read` finds the handlers in a text."""

    def __init__(self, path: str, write: Callable[[], str], read: Callable[[str], list[Entry]]) -> None:
        self.path = path
        self._write = write
        self._read = read

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        if _text_of(self.path).strip() and not self._is_ours():
            raise self._foreign()
        return set_text(self.path, self._write(), dry_run=dry_run)

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        if not any(entry.ours for entry in self.entries()):
            return []
        if not self._is_ours():
            raise self._foreign()
        return set_text(self.path, "", dry_run=dry_run)

    def entries(self) -> list[Entry]:
        try:
            return self._read(_text_of(self.path))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # not one that we wrote
            return []

    def switched_off(self) -> str:
        return ""

    def _is_ours(self) -> bool:
        entries = self.entries()
        return bool(entries) and all(entry.ours for entry in entries)

    def _foreign(self) -> Problem:
        return Problem(f"{self.path} holds something that a4agent did not write. Move that, then try again.")


class Together:
    """An `Installer` made of several. The first gives the path."""

    def __init__(self, *files: OwnFile) -> None:
        self.path = files[0].path
        self._files = files

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        for file in self._files:  # if one is refused, none is written
            file.install(dry_run=True)
        return [edit for file in self._files for edit in file.install(dry_run=dry_run)]

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        return [edit for file in self._files for edit in file.uninstall(dry_run=dry_run)]

    def entries(self) -> list[Entry]:
        return [entry for file in self._files for entry in file.entries()]

    def switched_off(self) -> str:
        return ""


def set_text(path: str, text: str, *, dry_run: bool) -> list[Edit]:
    """An empty text removes the file."""
    before = _text_of(path)
    if before == text:
        return []
    try:
        if not dry_run:
            _store(path, text)
    except OSError as error:
        raise Problem(f"Can't write {path}: {error}. Check permissions and free space.") from error
    return [Edit(path, before, text)]


def _store(path: str, text: str) -> None:
    if text:
        target = os.path.realpath(path)  # so that a symlink stays one
        os.makedirs(os.path.dirname(target), exist_ok=True)
        write_atomic(target, text.encode(), durable=True)
        return
    os.unlink(path)
    folder = os.path.dirname(path)
    if os.path.basename(folder) == PROGRAM:
        with suppress(OSError):  # the user has put something in it
            os.rmdir(folder)


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise Problem(f"Can't read {path}: {error}. Check its permissions, then try again.") from error
