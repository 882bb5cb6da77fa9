"""The hook format that Claude Code began and its relatives share. Their differences are data."""

import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from a4agent_cli.engines import engine_process, messages, resuming, tools
from a4agent_cli.engines.protocol import Detach, StderrReply, text_at
from a4agent_cli.engines.suggestions import grants_of
from a4agent_cli.events import (
    LONGEST_WAIT,
    Activity,
    Answer,
    Event,
    Finished,
    Outcome,
    Permission,
    Plan,
    Prompt,
    Query,
    Question,
    Request,
    Session,
)
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.engines.definition import Engine
    from a4agent_cli.install import Hook, Installer

QUESTION_TOOLS = ("AskUserQuestion", "ask_user_question")
PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")
GOAL_ROUND = "follow"  # the kind of the process that waits to see whether another round comes
UNNAMED_EVENTS = {"stop": "Stop", "prompt": "UserPromptSubmit"}  # by kind, for a payload that names none
ACTIVITIES = ("PostToolUse", "PostToolBatch", "ElicitationResult")
QUESTION_NOTIFICATIONS = (
    "elicitation_dialog",
    "elicitation_url_dialog",
    "agent_needs_input",
    "quota_auto_resume_stale",
)
RESTRICTING = (
    *("--disallowedTools", "--disallowed-tools", "--exclude-tools", "--tools", "--core-tools", "--sandbox"),
    *("--settings", "--setting-sources", "--strict-mcp-config", "--agent", "--permission-prompt-tool"),
)
OUTCOMES: dict[str, Outcome] = {"failed": "failed", "cancelled": "cancelled"}


class ClaudeLike:
    """A `HookFormat`. An engine that differs in more than these values overrides a method."""

    def __init__(
        self,
        engine_id: str,
        app: str,
        *,
        prompt: Prompt = "visible",
        max_wait: float = LONGEST_WAIT,
        suggestions: tuple[str, ...] = (),  # the types that it takes back for Always
        takes_answers: bool = True,  # else they go in as the reason for a denial
        takes_plan_approval: bool = True,
        has_transcript: bool = True,  # else the title comes from the prompt hook
        has_goal: Callable[[str], bool] | None = None,  # whether a transcript's `/goal` is still open
    ) -> None:
        self.id = engine_id
        self.app = app
        self.prompt = prompt
        self.max_wait = max_wait
        self.suggestions = suggestions
        self.takes_answers = takes_answers
        self.takes_plan_approval = takes_plan_approval
        self.has_transcript = has_transcript
        self.has_goal = has_goal

    def parse(self, home: Home, kind: str, payload: Json) -> Event | Detach | None:
        name = event_name(kind, payload)
        if kind == GOAL_ROUND and "stopped_at" in payload:
            return self._after_goal_round(payload)
        if name in ACTIVITIES:
            return self.activity(payload)
        if name == "UserPromptSubmit":
            return self.new_prompt(payload)
        if name == "PermissionRequest":
            return self.request(payload)
        if name == "Notification":
            return self.notification(payload)
        if name in ("Stop", "StopFailure"):
            event = self.ending(payload)
            if event and self._is_goal_round(event, payload):
                return Detach(GOAL_ROUND, payload | {"stopped_at": time.time(), "pid": event.session.pid})
            return event
        if name == "SessionEnd":
            return Event(self._bare_session(payload), Activity(closes=True))
        return None

    def render(self, event: Event, answer: Answer) -> Json | StderrReply:
        if answer.verdict == "reply":
            return StderrReply(answer.text)
        return tools.permission_output(self.decision(event, answer))

    def activity(self, payload: Json) -> Event:
        """This follows every call, so it reads nothing but the payload."""
        return Event(self._bare_session(payload), Activity(), is_from_subagent=bool(payload.get("agent_id")))

    def new_prompt(self, payload: Json) -> Event:
        typed = messages.typed_part(text_at(payload, "submitted_prompt", "prompt"))
        return Event(self.resumable_session(payload), Activity(typed, starts_turn=bool(typed)))

    def request(self, payload: Json) -> Event:
        what = self.asked(payload)
        is_notify_only = isinstance(what, Plan) and not (what.text and self.takes_plan_approval)
        return Event(
            self.session(payload),
            what,
            "notify-only" if is_notify_only else self.prompt,
            self.max_wait,
            raw=payload,
            is_from_subagent=bool(payload.get("agent_id")),
            said_before=partial(messages.last_words, self.speakers_transcript(payload)),
        )

    def notification(self, payload: Json) -> Event | None:
        """A prompt that is on screen. Of some, this is all that a hook hears."""
        kind = payload.get("notification_type")
        message = text_at(payload, "message")
        if kind == "permission_prompt":
            what = _named_in(message)
        elif kind in QUESTION_NOTIFICATIONS:
            what = Question((Query(message),))
        else:
            return None
        return Event(self.session(payload), what, "notify-only", may_be_known=True)

    def ending(self, payload: Json) -> Event | None:
        if payload.get("hook_event_name") == "StopFailure":
            error = text_at(payload, "error_details", "last_assistant_message", "error")
            return Event(self.resumable_session(payload), Finished("failed", error))
        outcome = OUTCOMES.get(text_at(payload, "stop_reason"), "success")
        if payload.get("agent_id") or (outcome == "success" and _awaits_a_subagent(payload)):
            return None
        last_words = text_at(payload, "last_assistant_message")
        return Event(self.resumable_session(payload), Finished(outcome, last_words))

    def session(self, payload: Json) -> Session:
        path = text_at(payload, "transcript_path") if self.has_transcript else ""
        return self._bare_session(payload)._replace(
            title=messages.first_prompt(path),
            name=text_at(payload, "session_title") or messages.session_name(path),
            pid=self.pid(),
        )

    def resumable_session(self, payload: Json) -> Session:
        """For a prompt too, since a turn that is stopped has no ending."""
        session = self.session(payload)
        flags = engine_process.flags(session.pid or engine_process.pid())
        return session._replace(restricted_by=resuming.restriction(flags, RESTRICTING))

    def pid(self) -> int:
        """Of the engine."""
        return engine_process.pid()

    def speakers_transcript(self, payload: Json) -> str:
        """Empty for a subagent, whose words are not in the session's."""
        return "" if payload.get("agent_id") else text_at(payload, "transcript_path")

    def asked(self, payload: Json) -> Request:
        tool = payload["tool_name"]
        arguments = payload.get("tool_input")
        if tool in QUESTION_TOOLS:
            return tools.question(payload["tool_input"]["questions"])
        if tool in PLAN_TOOLS:
            return self.plan(payload)
        grants = [grant for each in self._grantable(payload) for grant in grants_of(each)]
        return tools.permission(tool, arguments)._replace(grants=tuple(grants))

    def plan(self, payload: Json) -> Plan:
        return Plan(text_at(payload.get("tool_input") or {}, "plan"))

    def decision(self, event: Event, answer: Answer) -> Json:
        what = event.what
        if answer.verdict in ("deny", "stop"):
            return {"behavior": "deny", "message": tools.denial(answer)}
        if isinstance(what, Question):
            if not self.takes_answers:
                return {"behavior": "deny", "message": tools.answers_in_words(what, answer)}
            answered = zip(what.queries, answer.choices, strict=True)
            answers = {query.text: choice.joined() for query, choice in answered}
            return {"behavior": "allow", "updatedInput": {**event.raw["tool_input"], "answers": answers}}
        if answer.verdict == "always" and isinstance(what, Permission):
            return {"behavior": "allow", "updatedPermissions": self._grantable(event.raw)}
        return {"behavior": "allow"}

    def _is_goal_round(self, ending: Event, payload: Json) -> bool:
        assert isinstance(ending.what, Finished)
        if not self.has_goal or ending.what.outcome != "success":
            return False
        return self.has_goal(text_at(payload, "transcript_path"))

    def _after_goal_round(self, payload: Json) -> Event | None:
        """In a detached process, whose ancestors say nothing of the engine."""
        from a4agent_cli.engines import goals

        assert self.has_goal
        if not goals.is_last_round(payload["transcript_path"], payload["stopped_at"], self.has_goal):
            return None
        session = self._bare_session(payload)._replace(pid=payload["pid"])
        return Event(session, Finished("success", text_at(payload, "last_assistant_message")))

    def _bare_session(self, payload: Json) -> Session:
        return Session(
            self.id,
            self.app,
            str(payload["session_id"]),
            text_at(payload, "cwd"),
            permissions=text_at(payload, "permission_mode"),
        )

    def _grantable(self, payload: Json) -> list[Json]:
        """The suggestions that we can put into words."""
        suggested = payload.get("permission_suggestions") or []
        return [each for each in suggested if each.get("type") in self.suggestions and grants_of(each)]


def event_name(kind: str, payload: Json) -> str:
    return text_at(payload, "hook_event_name") or UNNAMED_EVENTS.get(kind, "PermissionRequest")


def engine(
    hook_format: ClaudeLike,
    *,
    program: str,
    folder: Callable[[], str],
    hooks: "Sequence[Hook]",
    settings_file: str = "settings.json",
    layout: dict[str, Any],  # the keywords of JsonHooks
    **parts: Any,  # further fields of Engine
) -> "Engine":
    from a4agent_cli.engines.definition import Engine

    def installer(home: Home) -> "Installer":
        from a4agent_cli.install.json_hooks import JsonHooks

        return JsonHooks(home, hook_format.id, os.path.join(folder(), settings_file), hooks, **layout)

    return Engine(hook_format.id, hook_format.app, program, folder, installer, hooks, hook_format, **parts)


def _named_in(message: str) -> Request:
    """Such as "needs your permission to use Bash", or "Tool Bash requires confirmation"."""
    words = set(message.split())
    if words.intersection(QUESTION_TOOLS):
        return Question((Query(message),))
    if words.intersection(PLAN_TOOLS):
        return Plan("")
    return tools.permission(message, None)


def _awaits_a_subagent(payload: Json) -> bool:
    """The turn goes on when a subagent reports back. A dev server, though, may run for ever."""
    running = (task for task in payload.get("background_tasks") or [] if task.get("status") == "running")
    return any(task.get("type") in ("subagent", "workflow") or "agent_type" in task for task in running)
