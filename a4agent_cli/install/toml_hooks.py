"""Our hooks in a TOML config, for an engine that trusts each hook by its position and content."""

import os
from collections.abc import Sequence

from a4agent_cli.documents.toml_document import TomlDocument
from a4agent_cli.errors import Problem
from a4agent_cli.install import Edit, Entry, Hook
from a4agent_cli.install.hook_groups import HookGroups, dotted
from a4agent_cli.install.json_hooks import JsonHooks
from a4agent_cli.install.user_file import Draft, UserFile
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

FEATURE = ("features", "hooks")


class TomlHooks:
    """A `Installer`. It leaves `hooks.state` alone: trust is for the user to give.

    The engine also runs the hooks of a `hooks.json` beside the config, so none of ours may stay in that.
    """

    def __init__(self, home: Home, engine_id: str, path: str, hooks: Sequence[Hook]) -> None:
        self.path = path
        self._file = UserFile(home, path)
        self._home, self._engine_id, self._hooks = home, engine_id, hooks
        sibling = os.path.join(os.path.dirname(path), "hooks.json")
        self._sibling = JsonHooks(
            home, engine_id, sibling, (), comments=False, shell="native", keep_indices=True
        )

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        return self._file.change(self._install, dry_run=dry_run) + self._clear_sibling(dry_run)

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        return self._file.change(_uninstall, dry_run=dry_run) + self._clear_sibling(dry_run)

    def entries(self) -> list[Entry]:
        with self._file.reading() as text:
            return _groups(TomlDocument(text), {}).entries() + self._sibling_entries()

    def switched_off(self) -> str:
        with self._file.reading() as text:
            return dotted(FEATURE) if TomlDocument(text).get(FEATURE) is False else ""

    def _install(self, draft: Draft) -> None:
        document = TomlDocument(draft.text)
        _groups(document, draft.memo).install(self._hooks, self._engine_id, self._home)
        draft.text = document.verified_text()

    def _sibling_entries(self) -> list[Entry]:
        try:
            return self._sibling.entries()
        except Problem:  # the engine can't run what it can't read either
            return []

    def _clear_sibling(self, dry_run: bool) -> list[Edit]:
        has_ours = any(entry.ours for entry in self._sibling_entries())
        return self._sibling.uninstall(dry_run=dry_run) if has_ours else []


def _uninstall(draft: Draft) -> None:
    document = TomlDocument(draft.text)
    _groups(document, draft.memo).uninstall()
    document.remove_markers()
    draft.text, draft.memo = document.verified_text(), {}


def _groups(document: TomlDocument, memo: Json) -> HookGroups:
    return HookGroups(document, memo, at=("hooks",), shell="native", keep_indices=True)
