"""Qwen Code."""

import sys

from a4agent_cli.engines import claude_like, print_mode, transcript
from a4agent_cli.engines.protocol import folder_at
from a4agent_cli.install import Hook

SHELL = {"shell": "powershell"} if sys.platform == "win32" else {}  # else it depends on how Qwen was started
HOOKS = (  # timeouts are in milliseconds
    Hook("PermissionRequest", "permission", {"timeout": 86_400_000, **SHELL}),
    Hook("Stop", "stop", {"timeout": 30_000, **SHELL}),
    Hook("StopFailure", "stop", {"timeout": 30_000, **SHELL}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10_000, **SHELL}),
)


def _has_goal(path: str) -> bool:
    rows = transcript.from_end(path, b'"goal_state"')
    newest = next((row for row in rows if row.get("subtype") == "goal_state"), {})
    goal = newest.get("systemPayload", {}).get("snapshot", {}).get("goal") or {}
    return bool(goal.get("status") == "active")


ENGINE = claude_like.engine(
    claude_like.ClaudeLike(
        "qwen",
        "Qwen Code",
        prompt="hidden",
        takes_answers=False,
        takes_plan_approval=False,
        has_goal=_has_goal,
    ),
    program="qwen",
    folder=folder_at("~/.qwen", "QWEN_HOME"),
    hooks=HOOKS,
    layout={"comments": True, "shell": "native"},
    headless=print_mode.headless(mode_flag="--approval-mode", auto_edit="auto-edit"),
    next_step="Restart Qwen Code.",
)
