"""The layout that most engines share, in JSON or TOML: events hold groups, and groups hold handlers."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from a4agent_cli.documents import Document, Keys, objects_in
from a4agent_cli.errors import Unfit
from a4agent_cli.install import Hook
from a4agent_cli.install.command import hook_argv, is_ours, shell_line, split_line
from a4agent_cli.install.results import Entry
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

COMMAND_KEYS = ("type", "command", "args")


class _Found(NamedTuple):
    keys: Keys
    matcher: Any
    entry: Entry


class HookGroups:
    """The hooks under `at` in one document.

    With `keep_indices`, for an engine that trusts hooks by their position, no foreign group ever moves.
    """

    def __init__(
        self, document: Document, memo: Json, *, at: Keys, shell: str, keep_indices: bool = False
    ) -> None:
        self._document = document
        self._memo = memo
        self._at = at
        self._shell = shell
        self._keep_indices = keep_indices
        for depth in range(len(at)):
            self._expect(at[: depth + 1], dict, "a set of keys and values")

    def entries(self) -> list[Entry]:
        return [found.entry for found in self._handlers()]

    def install(self, hooks: Sequence[Hook], engine_id: str, home: Home) -> None:
        events = [(*self._at, hook.event) for hook in hooks]
        for event in events:
            self._expect(event, list, "a list")
        leftovers = self._ours()
        if not leftovers:
            self._start_memo(events)
        missing = []
        for hook in hooks:
            handler = self._handler(hook_argv(hook.kind, engine_id, home)) | hook.options
            fitting = (
                old for old in leftovers if (old.entry.event, old.matcher) == (hook.event, hook.matcher)
            )
            if old := next(fitting, None):
                leftovers.remove(old)
                self._update(old.keys, handler)
            else:
                missing.append((hook, handler))
        self._remove(leftovers)
        for hook, handler in missing:
            self._add(hook, handler)

    def uninstall(self) -> None:
        ours = self._ours()
        if not ours:  # the user has taken them out, so what we noted may no longer be true
            self._memo.clear()
        self._remove(ours)

    def prune(self, keys: Keys) -> None:
        """Delete a value, with the containers that were made for it and hold nothing else."""
        while len(keys) > 1 and len(self._document.get(keys[:-1])) == 1:
            if list(keys[:-1]) in self._memo.get("empty", []):
                break
            keys = keys[:-1]
        self._document.delete(keys)

    def _expect(self, keys: Keys, kind: type, description: str) -> None:
        parent = self._document.get(keys[:-1]) or {}
        if not isinstance(parent.get(keys[-1], kind()), kind):
            raise Unfit(f"{dotted(keys)} is not {description}")

    def _start_memo(self, events: list[Keys]) -> None:
        """Note the containers that are the user's although they are empty."""
        on_the_way = {event[: depth + 1] for event in events for depth in range(len(event))}
        self._memo.clear()
        self._memo["empty"] = [list(keys) for keys in on_the_way if self._document.get(keys) in ({}, [])]

    def _handlers(self) -> Iterator[_Found]:
        for event, groups in (self._document.get(self._at) or {}).items():
            for group_index, group in objects_in(groups):
                for index, handler in objects_in(group.get("hooks")):
                    keys = (*self._at, event, group_index, "hooks", index)
                    yield _Found(keys, group.get("matcher") or "", self._entry(event, handler))

    def _ours(self) -> list[_Found]:
        return [found for found in self._handlers() if found.entry.ours]

    def _handler(self, argv: list[str]) -> Json:
        if self._shell in ("none", "args"):
            kind = "process" if self._shell == "none" else "command"
            return {"type": kind, "command": argv[0], "args": argv[1:]}
        return {"type": "command", "command": shell_line(argv, self._shell)}

    def _entry(self, event: str, handler: Json) -> Entry:
        command = handler.get("command")
        args = handler.get("args")
        options = {key: value for key, value in handler.items() if key not in COMMAND_KEYS}
        if not isinstance(command, str):
            return Entry(event, [], options, ours=False)
        if isinstance(args, list):
            argv = [command, *map(str, args)]
            return Entry(event, argv, options, is_ours(argv))
        argv = split_line(command, self._shell)
        # Without `args`, such an engine hands the line to bash, as in an older installation.
        shell = "bash" if self._shell == "args" else self._shell
        return Entry(event, argv, options, is_ours(argv), line=command, shell=shell)

    def _add(self, hook: Hook, handler: Json) -> None:
        event = (*self._at, hook.event)
        groups = self._document.get(event) or []
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        vacant: Json = matcher | {"hooks": []}
        if self._keep_indices and vacant in groups[:-1]:  # as `_remove` left it
            self._document.put((*event, groups.index(vacant), "hooks", 0), handler)
        else:
            self._document.put((*event, len(groups)), matcher | {"hooks": [handler]})

    def _update(self, keys: Keys, handler: Json) -> None:
        old = dict(self._document.get(keys))
        for key, value in handler.items():
            if old.get(key) != value:
                self._document.put((*keys, key), value)
        for key in old.keys() - handler.keys():
            self._document.delete((*keys, key))

    def _remove(self, handlers: list[_Found]) -> None:
        for keys, _, _ in reversed(handlers):  # from the back, so that the other indices stay true
            group = keys[:-2]
            event = keys[:-3]
            if len(self._document.get(keys[:-1])) > 1:
                self._document.delete(keys)
            elif self._keep_indices and group[-1] != len(self._document.get(event)) - 1:
                self._document.delete(keys[:-1])
                self._document.put(keys[:-1], [])
            else:
                self.prune(group)


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))
