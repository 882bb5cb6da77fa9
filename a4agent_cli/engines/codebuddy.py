"""CodeBuddy, the command line that WorkBuddy runs inside."""

import os

from a4agent_cli.engines import claude_like, engine_process, print_mode, transcript
from a4agent_cli.engines.protocol import REPLY_MARK, StderrReply, folder_at
from a4agent_cli.events import Answer, Event, Finished, Permission
from a4agent_cli.install import Hook
from a4agent_cli.records import Json

MAX_WAIT = 600  # it ends a hook then, whatever the settings say
WITHOUT_TERMINAL = {"-p", "--print", "--acp", "--serve", "--input-format"}
HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": MAX_WAIT}),
    Hook("Notification", "question", {"timeout": 30}),
    Hook("Stop", "stop", {"timeout": MAX_WAIT}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    Hook("PostToolUse", "activity", {"timeout": 10}),
)


class CodeBuddy(claude_like.ClaudeLike):
    def __init__(self, engine_id: str, app: str) -> None:
        super().__init__(engine_id, app, prompt="hidden", max_wait=MAX_WAIT - 15, has_goal=_has_goal)

    def notification(self, payload: Json) -> Event | None:
        event = super().notification(payload)
        # A question or a plan fires no other hook.
        return event and event._replace(may_be_known=isinstance(event.what, Permission))

    def ending(self, payload: Json) -> Event | None:
        event = super().ending(payload)
        if not event:
            return None
        assert isinstance(event.what, Finished)
        # After a failure it ignores what a stop hook says.
        stays = event.what.outcome == "success" and _is_in_a_terminal(event.session.pid)
        return event._replace(takes_reply=True, can_stay=stays, max_wait=self.max_wait)

    def render(self, event: Event, answer: Answer) -> Json | StderrReply:
        if answer.verdict == "reply":
            return {"decision": "block", "reason": f"{REPLY_MARK} {answer.text}"}
        return super().render(event, answer)


def _has_goal(path: str) -> bool:
    rows = transcript.from_end(path, b'"activeGoal"')
    newest = next((row for row in rows if row.get("type") == "session-meta"), {})
    goal = newest.get("meta", {}).get("activeGoal")
    return bool(goal) and not goal.get("paused")


def _is_in_a_terminal(pid: int) -> bool:
    """There it stays usable while a stop hook waits. A headless run or an app would be held up."""
    words = engine_process.flags(pid)
    is_codebuddy = any(os.path.basename(word) in ("codebuddy", "cbc") for word in words[:2])
    return is_codebuddy and not WITHOUT_TERMINAL.intersection(words)


ENGINE = claude_like.engine(
    CodeBuddy("codebuddy", "CodeBuddy"),
    program="codebuddy",
    folder=folder_at("~/.codebuddy", "CODEBUDDY_CONFIG_DIR"),
    hooks=HOOKS,
    layout={"comments": True},
    headless=print_mode.headless("-p", "--verbose"),
    next_step="Restart CodeBuddy.",
)
