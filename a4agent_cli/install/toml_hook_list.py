"""Our hooks in a TOML config that lists every hook as a `[[hooks]]` table with its event."""

from collections.abc import Sequence

from a4agent_cli.documents import objects_in
from a4agent_cli.documents.toml_document import TomlDocument
from a4agent_cli.errors import Problem, Unfit
from a4agent_cli.install import Hook, command
from a4agent_cli.install.results import Edit, Entry
from a4agent_cli.install.user_file import Draft, UserFile
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

KEY = "hooks"


class TomlHookList:
    """An `Installer`."""

    def __init__(self, home: Home, engine_id: str, path: str, hooks: Sequence[Hook]) -> None:
        self.path = path
        self._file = UserFile(home, path)
        self._home = home
        self._engine_id = engine_id
        self._hooks = hooks

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        return self._file.change(self._install, dry_run=dry_run)

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        return self._file.change(_uninstall, dry_run=dry_run)

    def entries(self) -> list[Entry]:
        with self._file.reading() as text:
            return [_entry(table) for _, table in _tables(TomlDocument(text))]

    def switched_off(self) -> str:
        return ""

    def _install(self, draft: Draft) -> None:
        document = TomlDocument(draft.text)
        wanted = [self._table(hook) for hook in self._hooks]
        if [table for _, table in _ours(document)] == wanted:
            return
        _remove_ours(document)
        for table in wanted:
            document.put((KEY, len(document.get((KEY,)) or [])), table)
        draft.text = document.verified_text()

    def _table(self, hook: Hook) -> Json:
        """With no further key, which would make the engine refuse its whole config."""
        line = _shell_line(command.hook_argv(hook.kind, self._engine_id, self._home))
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        return {"event": hook.event, **matcher, "command": line, **hook.options}


def _uninstall(draft: Draft) -> None:
    document = TomlDocument(draft.text)
    _remove_ours(document)
    draft.text = document.verified_text()
    draft.memo = {}


def _remove_ours(document: TomlDocument) -> None:
    for index, _ in reversed(_ours(document)):
        document.delete((KEY, index))
    document.remove_markers()


def _ours(document: TomlDocument) -> list[tuple[int, Json]]:
    return [(index, table) for index, table in _tables(document) if _entry(table).ours]


def _tables(document: TomlDocument) -> list[tuple[int, Json]]:
    tables = document.get((KEY,))
    if not isinstance(tables, list | None):
        raise Unfit(f"{KEY} is not a list")
    return objects_in(tables)


def _entry(table: Json) -> Entry:
    argv = command.split_line(str(table.get("command", "")), "bash")
    options = {key: value for key, value in table.items() if key not in ("event", "command")}
    return Entry(str(table.get("event", "")), argv, options, command.is_ours(argv))


def _shell_line(argv: list[str]) -> str:
    """For Node's default shell. On Windows that is cmd, which knows double quotes alone."""
    if not command.WINDOWS:
        return command.shell_line(argv, "bash")
    if unsafe := next((word for word in argv if "%" in word), ""):
        raise Problem(f"cmd would take the % in {unsafe} for a variable. Rename it, then try again.")
    return " ".join(f'"{word}"' for word in argv).replace("\\", "/")
