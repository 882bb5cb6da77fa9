"""Our plugin in a Cordis patch file: a YAML list of patches, of which one inserts it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from a4agent_cli.documents import Keys, objects_in
from a4agent_cli.documents.yaml_document import EMPTY, YamlDocument
from a4agent_cli.install import plugins
from a4agent_cli.install.own_file import set_text
from a4agent_cli.install.results import Edit, Entry
from a4agent_cli.install.user_file import FOLDER, Draft, UserFile
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

ID = "a4agent"


class CordisPatch:
    """An `Installer`. A mounted plugin that is missing can stop the engine, so a copy of it is mounted.

    That copy outlives an upgrade of the package, is made first, and is removed last.
    """

    def __init__(self, home: Home, engine_id: str, path: str, plugin: str) -> None:
        self.path = path
        self._file = UserFile(home, path)
        self._home = home
        self._engine_id = engine_id
        self._plugin = plugin
        self._copy = Path(home.path, FOLDER, f"{self._file.key}.mjs")

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        self._file.change(self._install, dry_run=True)  # a file that we refuse gets no copy
        if not dry_run:
            with suppress(OSError):  # writing the copy will say what is wrong
                self._home.create(FOLDER)
        copied = set_text(str(self._copy), plugins.source(self._plugin), dry_run=dry_run)
        return self._file.change(self._install, dry_run=dry_run) + copied

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        unmounted = self._file.change(_uninstall, dry_run=dry_run)
        return unmounted + set_text(str(self._copy), "", dry_run=dry_run)

    def entries(self) -> list[Entry]:
        """One entry for each inserted plugin. A plugin chooses its own events, so none is named."""
        with self._file.reading() as text:
            return [_entry(plugin) for _, plugin in _plugins(YamlDocument(text))]

    def switched_off(self) -> str:
        with self._file.reading() as text:
            document = YamlDocument(text)
        rows = [row for _, row in (*_plugins(document), *objects_in(document.get(())))]
        disabled = [row["disabled"] for row in rows if row.get("id") == ID and "disabled" in row]
        return "disabled" if disabled[-1:] == ["true"] else ""

    def _install(self, draft: Draft) -> None:
        config = plugins.config(self._engine_id, self._home)
        plugin = {"id": ID, "name": self._copy.as_uri(), "config": config}
        document = YamlDocument(draft.text)
        ours = _ours(document)
        _remove(document, ours[1:])
        if not ours:
            document.put((len(document.get(())),), {"insert": [plugin]})
        elif document.get(ours[0]) != plugin:
            document.put(ours[0], plugin)
        draft.text = document.verified_text()


def _uninstall(draft: Draft) -> None:
    document = YamlDocument(draft.text)
    if ours := _ours(document):
        _remove(document, ours)
        text = document.verified_text()
        # A file with no list in it stops the engine: either `[]` stays, or the whole file goes.
        draft.text = "" if draft.memo.get("created") and text.strip() == EMPTY else text
        draft.memo = {}


def _plugins(document: YamlDocument) -> Iterator[tuple[Keys, Json]]:
    for patch_index, patch in objects_in(document.get(())):
        for index, plugin in objects_in(patch.get("insert")):
            yield (patch_index, "insert", index), plugin


def _ours(document: YamlDocument) -> list[Keys]:
    return [keys for keys, plugin in _plugins(document) if plugin.get("id") == ID]


def _remove(document: YamlDocument, places: list[Keys]) -> None:
    for keys in reversed(places):
        is_alone = len(document.get(keys[:-1])) == 1
        document.delete(keys[:1] if is_alone else keys)


def _entry(plugin: Json) -> Entry:
    options = {key: value for key, value in plugin.items() if key != "config"}
    return Entry("", plugins.argv(plugin.get("config")), options, plugin.get("id") == ID)
