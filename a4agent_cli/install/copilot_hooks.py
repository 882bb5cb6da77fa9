"""A file of hooks in Copilot's layout: events hold handlers, with no groups between."""

import json
from collections.abc import Sequence

from a4agent_cli.install import Hook
from a4agent_cli.install.command import hook_argv, is_ours, shell_line, split_line
from a4agent_cli.install.own_file import OwnFile
from a4agent_cli.install.results import Entry
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

# Copilot denies a call if a hook that comes before it fails, as ours would once the package is gone.
BEFORE_CALL = "preToolUse"
NEVER_FAIL = "; exit 0"


def hooks_file(home: Home, engine_id: str, path: str, hooks: Sequence[Hook]) -> OwnFile:
    def write() -> str:
        events = {hook.event: [_handler(hook, hook_argv(hook.kind, engine_id, home))] for hook in hooks}
        return json.dumps({"version": 1, "hooks": events}, indent=2) + "\n"

    return OwnFile(path, write, _entries)


def _handler(hook: Hook, argv: list[str]) -> Json:
    line = shell_line(argv, "native")
    if hook.event == BEFORE_CALL:
        line += NEVER_FAIL
    matcher = {"matcher": hook.matcher} if hook.matcher else {}
    return {"type": "command", **matcher, "command": line, **hook.options}


def _entries(text: str) -> list[Entry]:
    entries = []
    for event, handlers in json.loads(text)["hooks"].items():
        for handler in handlers:
            argv = split_line(handler.get("command", "").removesuffix(NEVER_FAIL), "native")
            options = {key: value for key, value in handler.items() if key not in ("type", "command")}
            entries.append(Entry(event, argv, options, is_ours(argv)))
    return entries
