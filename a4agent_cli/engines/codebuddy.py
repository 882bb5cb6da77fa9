"""CodeBuddy, the command line that WorkBuddy runs inside."""

import os

from a4agent_cli import other_programs
from a4agent_cli.engines import claude_like
from a4agent_cli.engines.protocol import REPLY_MARK, StderrReply, folder_at, text_at
from a4agent_cli.events import Answer, Event, Finished, Plan, Question
from a4agent_cli.install import Hook
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

MAX_WAIT = 600  # it ends a hook then, whatever the settings say
HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": MAX_WAIT}),
    Hook("Notification", "question", {"timeout": 30}),
    Hook("Stop", "stop", {"timeout": MAX_WAIT}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    Hook("PostToolUse", "activity", {"timeout": 10}),
)


class CodeBuddy(claude_like.ClaudeLike):
    def __init__(self, engine_id: str, app: str) -> None:
        super().__init__(engine_id, app, prompt="hidden", max_wait=MAX_WAIT - 15)

    def parse(self, home: Home, kind: str, payload: Json) -> Event | None:
        if payload.get("hook_event_name") != "Notification":
            event = super().parse(home, kind, payload)
            if event and isinstance(event.what, Finished):
                # After a failure it ignores what a stop hook says.
                stays = event.what.outcome == "success" and _is_in_a_terminal(event.session.pid)
                return event._replace(takes_reply=True, can_stay=stays, max_wait=self.max_wait)
            return event
        # This is all that a hook hears of a question or a plan.
        tool = text_at(payload, "message").rpartition(" ")[2]
        if tool not in (*claude_like.QUESTION_TOOLS, *claude_like.PLAN_TOOLS):
            return None
        return Event(
            self.session(payload), Plan("") if tool in claude_like.PLAN_TOOLS else Question(()), "notify-only"
        )

    def render(self, event: Event, answer: Answer) -> Json | StderrReply:
        if answer.verdict == "reply":
            return {"decision": "block", "reason": f"{REPLY_MARK} {answer.text}"}
        return super().render(event, answer)


def _is_in_a_terminal(pid: int) -> bool:
    """There it stays usable while a stop hook waits. A headless run or an app would be held up."""
    words = other_programs.command_line(pid)
    is_codebuddy = any(os.path.basename(word) in ("codebuddy", "cbc") for word in words[:2])
    return is_codebuddy and not {"-p", "--print", "--acp", "--serve", "--input-format"} & set(words)


ENGINE = claude_like.engine(
    CodeBuddy("codebuddy", "CodeBuddy"),
    program="codebuddy",
    folder=folder_at("~/.codebuddy", "CODEBUDDY_CONFIG_DIR"),
    hooks=HOOKS,
    layout={"comments": True},
    headless=claude_like.headless("-p", "--verbose"),
    next_step="Restart CodeBuddy.",
)
