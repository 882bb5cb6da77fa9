"""ZCode. It has no package to install, so all of this follows its documentation and its source."""

from a4agent_cli.engines import claude_like, resuming
from a4agent_cli.engines.definition import Headless, Launch
from a4agent_cli.engines.protocol import folder_at
from a4agent_cli.events import Event, Plan, Question, Session
from a4agent_cli.install import Hook
from a4agent_cli.records import Json

HOOKS = (  # a question passes PreToolUse too, so hooking that would push it twice
    Hook("PermissionRequest", "permission", {"timeoutMs": 86_400_000}),
    Hook("Stop", "stop", {"timeoutMs": 30_000}),
    Hook("UserPromptSubmit", "prompt", {"timeoutMs": 10_000}),
)
LAYOUT = {"at": ("hooks", "events"), "enable": ("hooks", "enabled"), "shell": "none", "comments": False}
DEFAULT_MODE = "build"  # left out, it would be yolo
REJECTION_NOTE = "If you deny this here, ZCode ends the turn and does not revise the plan."


class ZCode(claude_like.ClaudeLike):
    def request(self, payload: Json) -> Event:
        event = super().request(payload)
        # In this mode it checks a changed input again, with a prompt that fires no hook.
        if isinstance(event.what, Question) and event.session.permissions == "guarded":
            return event._replace(prompt="notify-only")
        return event

    def plan(self, payload: Json) -> Plan:
        text = super().plan(payload).text
        return Plan(text and f"{text}\n\n{REJECTION_NOTE}")


def _launch(prompt: str, session: Session | None) -> Launch:
    mode = session.permissions if session and session.permissions else DEFAULT_MODE
    return Launch([f"--prompt={prompt}", "--mode", mode, *resuming.arguments(session, "--resume")])


ENGINE = claude_like.engine(
    ZCode("zcode", "ZCode", suggestions=("addRules",), has_transcript=False),
    program="zcode",
    folder=folder_at("~/.zcode"),
    hooks=HOOKS,
    settings_file="cli/config.json",
    layout=LAYOUT,
    headless=Headless(_launch, read=None, reports_success=False),
    next_step="Start a new ZCode session.",
)
