"""CodeBuddy, the command line that WorkBuddy runs inside."""

import os

from a4agent_cli import programs
from a4agent_cli.engines import family
from a4agent_cli.engines.protocol import REPLY_MARK, Engine, Wake, folder_at, text_at
from a4agent_cli.events import Answer, Event, Finished, Plan, Question
from a4agent_cli.install import Hook
from a4agent_cli.store.files import Json

FOLDER = folder_at("~/.codebuddy", "CODEBUDDY_CONFIG_DIR")
CAP = 600  # it ends a hook then, whatever the settings say
HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": CAP}),
    Hook("Notification", "question", {"timeout": 30}),
    Hook("Stop", "stop", {"timeout": CAP}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    Hook("PostToolUse", "activity", {"timeout": 10}),
)


class Wire:
    def __init__(self, engine_id: str, app: str) -> None:
        self._base = family.Relative(engine_id, app, prompt="holding", cap=CAP - 15)

    def parse(self, kind: str, payload: Json) -> Event | None:
        if payload.get("hook_event_name") != "Notification":
            event = self._base.parse(kind, payload)
            if event and isinstance(event.what, Finished):
                # After a failure it ignores what a stop hook says.
                stays = event.what.outcome == "success" and _is_in_a_terminal(event.session.pid)
                return event._replace(what=event.what._replace(takes_reply=stays), cap=self._base.cap)
            return event
        # This is all that a hook hears of a question or a plan.
        tool = text_at(payload, "message").rpartition(" ")[2]
        if tool not in (*family.QUESTION_TOOLS, *family.PLAN_TOOLS):
            return None
        return Event(
            self._base.session(payload), Plan("") if tool in family.PLAN_TOOLS else Question(()), "told"
        )

    def render(self, event: Event, answer: Answer) -> Json | Wake:
        if answer.verdict == "reply":
            return {"decision": "block", "reason": f"{REPLY_MARK} {answer.text}"}
        return self._base.render(event, answer)


def _is_in_a_terminal(pid: int) -> bool:
    """There it stays usable while a stop hook waits. A headless run or an app would be held up."""
    words = programs.command_line(pid)
    is_codebuddy = any(os.path.basename(word) in ("codebuddy", "cbc") for word in words[:2])
    return is_codebuddy and not {"-p", "--print", "--acp", "--serve", "--input-format"} & set(words)


ENGINE = Engine(
    "codebuddy",
    "CodeBuddy",
    program="codebuddy",
    folder=FOLDER,
    mount=family.json_mount("codebuddy", FOLDER, HOOKS, comments=True),
    hooks=HOOKS,
    wire=Wire("codebuddy", "CodeBuddy"),
    headless=family.headless("-p", "--verbose"),
    next_step="Restart CodeBuddy.",
)
