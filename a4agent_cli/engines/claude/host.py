"""Who runs this hook: Claude Code in a terminal, an app or a script, or another program altogether."""

import os
from typing import Literal

from a4agent_cli.engines import engine_process
from a4agent_cli.engines.claude import status
from a4agent_cli.records import Json

#   terminal  the usual way
#   app       VS Code or the desktop app
#   script    the Agent SDK, which does not end until its background hooks have
#   print     `claude -p`, which stands still for every hook
Host = Literal["terminal", "app", "script", "print", "unknown"]

APPS = ("claude-vscode", "claude-desktop")
BORROWERS_FIELDS = ("cursor_version", "hookEventName", "timestamp")  # Cursor, Grok and VS Code's own agent


def is_borrowed(payload: Json) -> bool:
    """Other programs run the hooks in Claude Code's settings too."""
    if os.environ.get("CLAUDE_CODE_SESSION_ID") == payload.get("session_id", ""):
        return False  # it is Claude Code, whatever fields it has gained
    return "DEVIN_PROJECT_DIR" in os.environ or any(field in payload for field in BORROWERS_FIELDS)


def pid() -> int:
    """0 where it is too old to say."""
    return int(os.environ.get("CLAUDE_PID") or 0)


def kind() -> Host:
    entry = _entry_point()
    if entry == "cli":
        return "terminal"
    # A `claude -p` that is started from an app inherits the app's entry point.
    flags = engine_process.flags(pid())
    if "--input-format" in flags:
        return "app" if entry in APPS else "script"
    return "print" if "-p" in flags or "--print" in flags else "unknown"


def has_prompts() -> bool:
    """Is there a dialog, or a script's callback, for a request that we leave alone?"""
    if kind() == "terminal":
        return True
    if "--permission-prompt-tool" in engine_process.flags(pid() or engine_process.pid()):
        return True
    return kind() != "print" and not _entry_point().startswith("sdk-")


def is_sdk() -> bool:
    return _entry_point().startswith("sdk-") and _entry_point() != "sdk-cli"


def lets_hooks_stay() -> bool:
    return kind() in ("terminal", "app")


def is_run_by_an_agent() -> bool:
    """As a command of another session, which will report on it."""
    if "CLAUDE_CODE_EXECPATH" not in os.environ or kind() in ("terminal", "unknown"):
        return False
    # An editor that an agent once opened has the variable too, but has left that agent behind.
    ancestors = list(engine_process.lineage(pid()))[1:]
    return any(os.path.exists(status.path(each)) for each in ancestors)


def _entry_point() -> str:
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
