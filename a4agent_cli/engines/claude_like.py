"""The hook format that Claude Code began and its relatives share. Their differences are data."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from a4agent_cli import other_programs
from a4agent_cli.engines import tools, transcript
from a4agent_cli.engines.protocol import Engine, Headless, Launch, Progress, StderrReply, joined_text, text_at
from a4agent_cli.engines.suggestions import grants_of
from a4agent_cli.errors import Problem
from a4agent_cli.events import (
    LONGEST_WAIT,
    Activity,
    Answer,
    Event,
    Finished,
    Outcome,
    Plan,
    Prompt,
    Question,
    Request,
    Session,
)
from a4agent_cli.install import Hook, Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

QUESTION_TOOLS = ("AskUserQuestion", "ask_user_question")
PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")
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
    ) -> None:
        self.id = engine_id
        self.app = app
        self.prompt = prompt
        self.max_wait = max_wait
        self.suggestions = suggestions
        self.takes_answers = takes_answers
        self.takes_plan_approval = takes_plan_approval
        self.has_transcript = has_transcript

    def parse(self, home: Home, kind: str, payload: Json) -> Event | None:
        name = payload.get("hook_event_name") or {"stop": "Stop", "prompt": "UserPromptSubmit"}.get(kind)
        session = self.session(payload)
        if name in ("UserPromptSubmit", "PostToolUse"):
            return Event(
                session, Activity(text_at(payload, "prompt"), starts_turn=name == "UserPromptSubmit")
            )
        if name == "SessionEnd":
            return Event(session, Activity(closes=True))
        if name in ("Stop", "StopFailure"):
            flags = (word.partition("=")[0] for word in other_programs.command_line(session.pid))
            session = session._replace(
                restricted_by=next((flag for flag in flags if flag in RESTRICTING), "")
            )
            return Event(session, ending) if (ending := _ending(name, payload)) else None
        if name not in ("PermissionRequest", None):
            return None
        what = self._request(payload)
        is_notify_only = isinstance(what, Plan) and not (what.text and self.takes_plan_approval)
        return Event(
            session, what, "notify-only" if is_notify_only else self.prompt, self.max_wait, raw=payload
        )

    def render(self, event: Event, answer: Answer) -> Json | StderrReply:
        if answer.verdict == "reply":
            return StderrReply(answer.text)
        return permission_output(self._decision(event, answer))

    def session(self, payload: Json) -> Session:
        title = _first_message(text_at(payload, "transcript_path")) if self.has_transcript else ""
        session = Session(self.id, self.app, str(payload["session_id"]), text_at(payload, "cwd"), title)
        return session._replace(permissions=text_at(payload, "permission_mode"), pid=self.pid())

    def pid(self) -> int:
        """Of the engine."""
        return os.getppid()

    def _request(self, payload: Json) -> Request:
        tool, arguments = payload["tool_name"], payload.get("tool_input")
        if tool in QUESTION_TOOLS:
            return tools.question(payload["tool_input"]["questions"])
        if tool in PLAN_TOOLS:
            return Plan(text_at(arguments or {}, "plan"))
        grants = [grant for each in self._grantable(payload) for grant in grants_of(each)]
        return tools.permission(tool, arguments)._replace(grants=tuple(grants))

    def _decision(self, event: Event, answer: Answer) -> Json:
        what, arguments = event.what, event.raw.get("tool_input")
        if answer.verdict == "deny":
            return {"behavior": "deny", "message": tools.denial(answer)}
        if isinstance(what, Question):
            if not self.takes_answers:
                return {"behavior": "deny", "message": tools.answers_in_words(what, answer)}
            answers = {
                query.text: choice.joined()
                for query, choice in zip(what.queries, answer.choices, strict=True)
            }
            return {"behavior": "allow", "updatedInput": {**arguments, "answers": answers}}
        if isinstance(what, Plan):
            return {"behavior": "allow", "updatedInput": arguments}  # a bare allow is ignored
        if answer.verdict == "always":
            return {"behavior": "allow", "updatedPermissions": self._grantable(event.raw)}
        return {"behavior": "allow"}

    def _grantable(self, payload: Json) -> list[Json]:
        """The suggestions that we can put into words."""
        suggested = payload.get("permission_suggestions") or []
        return [each for each in suggested if each.get("type") in self.suggestions and grants_of(each)]


def permission_output(decision: Json) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def engine(
    hook_format: ClaudeLike,
    *,
    program: str,
    folder: Callable[[], str],
    hooks: Sequence[Hook],
    settings_file: str = "settings.json",
    layout: dict[str, Any],  # the keywords of JsonHooks
    **parts: Any,  # further fields of Engine
) -> Engine:
    def installer(home: Home) -> Installer:
        from a4agent_cli.install.json_hooks import JsonHooks

        return JsonHooks(home, hook_format.id, os.path.join(folder(), settings_file), hooks, **layout)

    return Engine(hook_format.id, hook_format.app, program, folder, installer, hooks, hook_format, **parts)


def headless(*flags: str, mode_flag: str = "--permission-mode", **mode_spellings: str) -> Headless:
    """A run with the prompt on stdin. `mode_spellings` has modes that hook and flag name differently."""

    def launch(prompt: str, session: Session | None) -> Launch:
        arguments = [*flags, "--output-format", "stream-json"]
        if session:
            if flag := session.restricted_by:
                raise Problem(f"the session was started with {flag}, which a resumed run would lack.")
            mode = mode_spellings.get(session.permissions, session.permissions)
            arguments += ["--resume", session.id, *([mode_flag, mode] if mode else [])]
        return Launch(arguments, prompt)

    return Headless(launch, _read_stream)


def _read_stream(line: Json) -> Progress:
    """One line of `--output-format stream-json`."""
    session = text_at(line, "session_id")
    if line.get("type") == "result":
        return Progress(
            text_at(line, "result"), session=session, outcome="failed" if line.get("is_error") else "success"
        )
    if line.get("type") != "assistant" or line.get("parent_tool_use_id"):
        return Progress(session=session)
    content = line["message"]["content"]
    calls = (
        tools.brief(block["name"], block.get("input")) for block in content if block.get("type") == "tool_use"
    )
    return Progress(joined_text(content), "\n".join(calls), session)


def _ending(name: str, payload: Json) -> Finished | None:
    if name == "StopFailure":
        return Finished("failed", text_at(payload, "error_details", "last_assistant_message", "error"))
    outcome = OUTCOMES.get(text_at(payload, "stop_reason"), "success")
    # The turn goes on when a subagent reports back. A dev server, though, may run for ever.
    running = (task for task in payload.get("background_tasks") or [] if task.get("status") == "running")
    is_working = any(task.get("type") in ("subagent", "workflow") or "agent_type" in task for task in running)
    if payload.get("agent_id") or (is_working and outcome == "success"):
        return None
    return Finished(outcome, text_at(payload, "last_assistant_message"))


def _first_message(path: str) -> str:
    for row in transcript.from_start(path, b'"user"'):
        is_from_user = "user" in (row.get("type"), row.get("role")) and not row.get("isMeta")
        if not is_from_user or row.get("turnOrigin", "human") not in ("human", "sdk"):
            continue
        message = row.get("message", row)
        text = joined_text(message.get("content") or message.get("parts"))
        if "turnOrigin" in row and text.startswith("<command-"):  # a slash command of the user's own
            return " ".join(re.findall("(?s)<command-(?:name|args)>(.*?)</command-", text))
        if text and ("turnOrigin" in row or not text.startswith(("<", "[Request interrupted"))):
            return text
    return ""
