"""Our hooks in a TOML config, for an engine that trusts each hook by its position and content."""

import os
from collections.abc import Sequence

from a4agent_cli.documents.toml_document import TomlDocument
from a4agent_cli.errors import Problem
from a4agent_cli.install import Hook
from a4agent_cli.install.hook_groups import HookGroups, dotted
from a4agent_cli.install.json_hooks import JsonHooks
from a4agent_cli.install.results import Edit, Entry
from a4agent_cli.install.user_file import Draft, UserFile
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

FEATURES = (("features", "hooks"), ("features", "codex_hooks"))  # the second is the older name


class TomlHooks:
    """An `Installer`. It leaves `hooks.state` alone: trust is for the user to give.

    The engine also runs the hooks of a `hooks.json` beside the config, and warns if both files have some.
    So ours join the user's own, and then stay where they are, since a move would cost them their trust.
    """

    def __init__(self, home: Home, engine_id: str, path: str, hooks: Sequence[Hook]) -> None:
        self.path = path
        self._file = UserFile(home, path)
        self._home = home
        self._engine_id = engine_id
        self._hooks = hooks
        sibling = os.path.join(os.path.dirname(path), "hooks.json")
        self._sibling = JsonHooks(
            home, engine_id, sibling, hooks, comments=False, off_switch=(), shell="native", keep_indices=True
        )

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        if self._belongs_in_sibling():
            return self._sibling.install(dry_run=dry_run)
        return self._file.change(self._install, dry_run=dry_run) + self._clear_sibling(dry_run)

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        return self._file.change(_uninstall, dry_run=dry_run) + self._clear_sibling(dry_run)

    def entries(self) -> list[Entry]:
        return self._config_entries() + self._sibling_entries()

    def switched_off(self) -> str:
        with self._file.reading() as text:
            document = TomlDocument(text)
        deciding = next((keys for keys in FEATURES if document.get(keys) is not None), FEATURES[0])
        return dotted(deciding) if document.get(deciding) is False else ""

    def _belongs_in_sibling(self) -> bool:
        in_config = self._config_entries()
        in_sibling = self._sibling_entries()
        if _has_ours(in_config) or not in_sibling:
            return False
        if self._sibling.switched_off():  # by a comment, for which the engine ignores the file
            return False
        return _has_ours(in_sibling) or not in_config

    def _install(self, draft: Draft) -> None:
        document = TomlDocument(draft.text)
        _groups(document, draft.memo).install(self._hooks, self._engine_id, self._home)
        draft.text = document.verified_text()

    def _config_entries(self) -> list[Entry]:
        with self._file.reading() as text:
            return _groups(TomlDocument(text), {}).entries()

    def _sibling_entries(self) -> list[Entry]:
        try:
            return self._sibling.entries()
        except Problem:  # the engine can't run what it can't read either
            return []

    def _clear_sibling(self, dry_run: bool) -> list[Edit]:
        return self._sibling.uninstall(dry_run=dry_run) if _has_ours(self._sibling_entries()) else []


def _has_ours(entries: list[Entry]) -> bool:
    return any(entry.ours for entry in entries)


def _uninstall(draft: Draft) -> None:
    document = TomlDocument(draft.text)
    _groups(document, draft.memo).uninstall()
    document.remove_markers()
    draft.text = document.verified_text()
    draft.memo = {}


def _groups(document: TomlDocument, memo: Json) -> HookGroups:
    return HookGroups(document, memo, at=("hooks",), shell="native", keep_indices=True)
