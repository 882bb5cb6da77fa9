"""ZCode. It has no package to install, so all of this follows its documentation and its source."""

from a4agent_cli.engines import family
from a4agent_cli.engines.protocol import Engine, Headless, Launch, folder_at
from a4agent_cli.events import Session
from a4agent_cli.install import Hook

FOLDER = folder_at("~/.zcode")
WIRE = family.Relative("zcode", "ZCode", suggestions=("addRules",), has_transcript=False)
HOOKS = (  # a question passes PreToolUse too, so hooking that would push it twice
    Hook("PermissionRequest", "permission", {"timeoutMs": 86_400_000}),
    Hook("Stop", "stop", {"timeoutMs": 30_000}),
    Hook("UserPromptSubmit", "prompt", {"timeoutMs": 10_000}),
)
LAYOUT = {"at": ("hooks", "events"), "enable": ("hooks", "enabled"), "shell": "none", "comments": False}


def _launch(prompt: str, session: Session | None) -> Launch:
    mode = session.permissions if session and session.permissions else "build"  # left out, it would be yolo
    return Launch([f"--prompt={prompt}", "--mode", mode, *(["--resume", session.id] if session else [])])


ENGINE = Engine(
    WIRE.id,
    WIRE.app,
    program="zcode",
    folder=FOLDER,
    mount=family.json_mount(WIRE.id, FOLDER, HOOKS, "cli/config.json", **LAYOUT),
    hooks=HOOKS,
    wire=WIRE,
    headless=Headless(_launch, read=None, reports_success=False),
    next_step="Start a new ZCode session.",
)
