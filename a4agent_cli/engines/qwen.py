"""Qwen Code."""

import sys

from a4agent_cli.engines import family
from a4agent_cli.engines.protocol import Engine, folder_at
from a4agent_cli.install import Hook

FOLDER = folder_at("~/.qwen", "QWEN_HOME")
WIRE = family.Relative("qwen", "Qwen Code", prompt="holding", takes_answers=False, takes_plan_approval=False)
SHELL = {"shell": "powershell"} if sys.platform == "win32" else {}  # else it depends on how Qwen was started
HOOKS = (  # timeouts are in milliseconds
    Hook("PermissionRequest", "permission", {"timeout": 86_400_000, **SHELL}),
    Hook("Stop", "stop", {"timeout": 30_000, **SHELL}),
    Hook("StopFailure", "stop", {"timeout": 30_000, **SHELL}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10_000, **SHELL}),
)


ENGINE = Engine(
    WIRE.id,
    WIRE.app,
    program="qwen",
    folder=FOLDER,
    mount=family.json_mount(WIRE.id, FOLDER, HOOKS, comments=True, shell="native"),
    hooks=HOOKS,
    wire=WIRE,
    headless=family.headless(mode_flag="--approval-mode", auto_edit="auto-edit"),
    next_step="Restart Qwen Code.",
)
