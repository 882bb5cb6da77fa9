"""Our hooks in a JSON settings file."""

from collections.abc import Sequence

from a4agent_cli.documents import holds
from a4agent_cli.documents.json_document import JsonDocument
from a4agent_cli.install import Hook
from a4agent_cli.install.hook_groups import HookGroups, dotted
from a4agent_cli.install.results import Edit, Entry
from a4agent_cli.install.user_file import Draft, UserFile
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home


class JsonHooks:
    """An `Installer`.

    comments: whether the engine accepts them; if not, it ignores a file that has one.
    at: the keys under which the events are listed.
    enable, off_switch: the keys of a setting that must be true, or must not be, for hooks to run.
    shell: "bash" or "native", as for `shell_line`. For a program with a list of arguments, "args" where
        that is a handler of the type `command`, and "none" where it is one of the type `process`.
    keep_indices: as for `HookGroups`.
    """

    def __init__(
        self,
        home: Home,
        engine_id: str,
        path: str,
        hooks: Sequence[Hook],
        *,
        comments: bool,
        at: tuple[str, ...] = ("hooks",),
        enable: tuple[str, ...] = (),
        off_switch: tuple[str, ...] = ("disableAllHooks",),
        shell: str = "bash",
        keep_indices: bool = False,
    ) -> None:
        self.path = path
        self._file = UserFile(home, path)
        self._home = home
        self._engine_id = engine_id
        self._hooks = hooks
        self._comments = comments
        self._enable = enable
        self._off_switch = off_switch
        self._at = at
        self._shell = shell
        self._keep_indices = keep_indices

    def install(self, *, dry_run: bool = False) -> list[Edit]:
        return self._file.change(self._install, dry_run=dry_run)

    def uninstall(self, *, dry_run: bool = False) -> list[Edit]:
        return self._file.change(self._uninstall, dry_run=dry_run)

    def entries(self) -> list[Entry]:
        with self._file.reading() as text:
            return self._groups(JsonDocument(text), {}).entries()

    def switched_off(self) -> str:
        with self._file.reading() as text:
            document = JsonDocument(text)
        if self._off_switch and document.get(self._off_switch) is True:
            return dotted(self._off_switch)
        if self._needs_enabling(document):
            return dotted(self._enable)
        return self._fatal_comment(document)

    def _install(self, draft: Draft) -> None:
        document = JsonDocument(draft.text)
        self._groups(document, draft.memo).install(self._hooks, self._engine_id, self._home)
        if document.was_blank:
            draft.memo["blank"] = True
        remarks = []
        if self._needs_enabling(document):
            if holds(document.get(self._enable[:-1]), self._enable[-1]):
                draft.memo["enable"] = {"was": document.get(self._enable)}
            else:
                draft.memo["enable"] = {}
            document.put(self._enable, True)
            remarks.append(
                f"Switched {dotted(self._enable)} on, which also wakes your own hooks in this file."
            )
        if comment := self._fatal_comment(document):
            remarks.append(f"The engine ignores this whole file until you remove {comment}, and any other.")
        draft.text = document.verified_text()
        draft.remark = " ".join(remarks)

    def _uninstall(self, draft: Draft) -> None:
        document = JsonDocument(draft.text)
        groups = self._groups(document, draft.memo)
        groups.uninstall()
        if "enable" in draft.memo and document.get(self._enable) is True:
            if "was" in draft.memo["enable"]:
                document.put(self._enable, draft.memo["enable"]["was"])
            else:
                groups.prune(self._enable)
            draft.remark = f"Switched {dotted(self._enable)} off again, so no hook in this file runs."
        if document.was_blank or draft.memo.get("blank"):
            document.make_blank()
        draft.text = document.verified_text()
        draft.memo = {}

    def _groups(self, document: JsonDocument, memo: Json) -> HookGroups:
        return HookGroups(document, memo, at=self._at, shell=self._shell, keep_indices=self._keep_indices)

    def _needs_enabling(self, document: JsonDocument) -> bool:
        return bool(self._enable) and document.get(self._enable) is not True

    def _fatal_comment(self, document: JsonDocument) -> str:
        line = None if self._comments else document.first_comment_line()
        return f"the comment on line {line}" if line else ""
