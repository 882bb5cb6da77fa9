"""ZCode. It has no package to install, so all of this follows its documentation and its source."""

from a4agent_cli.engines import claude_like
from a4agent_cli.engines.protocol import Headless, Launch, folder_at
from a4agent_cli.events import Session
from a4agent_cli.install import Hook

HOOKS = (  # a question passes PreToolUse too, so hooking that would push it twice
    Hook("PermissionRequest", "permission", {"timeoutMs": 86_400_000}),
    Hook("Stop", "stop", {"timeoutMs": 30_000}),
    Hook("UserPromptSubmit", "prompt", {"timeoutMs": 10_000}),
)
LAYOUT = {"at": ("hooks", "events"), "enable": ("hooks", "enabled"), "shell": "none", "comments": False}


def _launch(prompt: str, session: Session | None) -> Launch:
    mode = session.permissions if session and session.permissions else "build"  # left out, it would be yolo
    return Launch([f"--prompt={prompt}", "--mode", mode, *(["--resume", session.id] if session else [])])


ENGINE = claude_like.engine(
    claude_like.ClaudeLike("zcode", "ZCode", suggestions=("addRules",), has_transcript=False),
    program="zcode",
    folder=folder_at("~/.zcode"),
    hooks=HOOKS,
    settings_file="cli/config.json",
    layout=LAYOUT,
    headless=Headless(_launch, read=None, reports_success=False),
    next_step="Start a new ZCode session.",
)
