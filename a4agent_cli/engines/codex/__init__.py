"""Codex."""

import os
from typing import Literal

from a4agent_cli.engines import claude_like, tools
from a4agent_cli.engines.codex import cli, rollout
from a4agent_cli.engines.protocol import Detach, Engine, Headless, text_at
from a4agent_cli.events import Activity, Answer, Change, Event, Finished, Permission, Plan, Question, Session
from a4agent_cli.install import Hook, Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

# Any change here makes Codex ask every user for trust again.
HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": 86400}),
    Hook("PreToolUse", "question", {"timeout": 86400}, "request_user_input|request_user_input_async"),
    Hook("Stop", "stop", {"timeout": 30}),  # not async, which `codex exec` would not wait for
    Hook("Interrupt", "stop", {"timeout": 3}),
    Hook("PostModelRequest", "model", {"timeout": 10}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    Hook("PostToolUse", "activity", {"timeout": 10}),
)
PATCH_HEADERS: dict[str, Literal["edit", "write", "delete"]] = {
    "*** Add File": "write",
    "*** Update File": "edit",
    "*** Delete File": "delete",
}


class HookFormat:
    def parse(self, home: Home, kind: str, payload: Json) -> Event | Detach | None:
        name, path, turn = (
            payload["hook_event_name"],
            text_at(payload, "transcript_path"),
            text_at(payload, "turn_id"),
        )
        if name == "PostModelRequest":
            return _failure(kind, payload, path, turn)
        session = _session(payload, path)
        if name == "PermissionRequest":
            return None if rollout.reviews_itself(path) else Event(session, _permission(payload), "hidden")
        if name == "PreToolUse":
            return Event(session, tools.question(payload["tool_input"]["questions"]), "hidden")
        if name == "Interrupt":
            return Event(session, Finished("cancelled"))
        if name == "Stop":
            if plan := rollout.plan(path, turn):
                return Event(session, Plan(plan, ends_turn=True), "notify-only")
            return Event(session, Finished("success", text_at(payload, "last_assistant_message")))
        if name in ("UserPromptSubmit", "PostToolUse"):
            return Event(
                session, Activity(text_at(payload, "prompt"), starts_turn=name == "UserPromptSubmit")
            )
        return None

    def render(self, event: Event, answer: Answer) -> Json:
        if isinstance(event.what, Question):
            reason = tools.answers_in_words(event.what, answer)
            refusal = {"permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **refusal}}
        if answer.verdict == "approve":
            return claude_like.permission_output({"behavior": "allow"})
        return claude_like.permission_output({"behavior": "deny", "message": tools.denial(answer)})


def _session(payload: Json, path: str) -> Session:
    return Session(
        "codex", "Codex", str(payload["session_id"]), text_at(payload, "cwd"), rollout.first_message(path)
    )


def _permission(payload: Json) -> Permission:
    tool, arguments = payload["tool_name"], payload["tool_input"]
    if tool != "apply_patch":
        return tools.permission(tool, arguments)
    return tools.file_changes(tool, _changes(arguments["command"]), arguments)


def _changes(patch: str) -> list[Change]:
    files: list[tuple[Change, list[str]]] = []
    for line in patch.split("\n"):
        header, _, path = line.strip().partition(": ")
        if header in PATCH_HEADERS:
            files.append((Change(path, kind=PATCH_HEADERS[header]), []))
        elif header == "*** Move to" and files:
            change, diff = files.pop()
            files.append((change._replace(moved_to=path), diff))
        elif files and line.startswith(("+", "-", " ")):
            files[-1][1].append(line)
    return [change._replace(diff="\n".join(diff)) for change, diff in files]


def _failure(kind: str, payload: Json, path: str, turn: str) -> Event | Detach | None:
    """No Stop follows a turn that dies on an API error, but a failed attempt may still be retried."""
    if (
        payload["status"] != "failed"
        or payload.get("thread_id", payload["session_id"]) != payload["session_id"]
    ):
        return None
    if kind != "failure":
        return Detach("failure")  # Codex would not retry while we wait
    error = rollout.await_error(path, turn)
    return Event(_session(payload, path), Finished("failed", error, turn=turn)) if error else None


def _installer(home: Home) -> Installer:
    from a4agent_cli.install.toml_hooks import TomlHooks

    return TomlHooks(home, "codex", os.path.join(rollout.FOLDER(), "config.toml"), HOOKS)


ENGINE = Engine(
    "codex",
    "Codex",
    program="codex",
    folder=rollout.FOLDER,
    installer=_installer,
    hooks=HOOKS,
    hook_format=HookFormat(),
    headless=Headless(cli.launch, cli.read),
    send_reply=cli.send_reply,
    next_step=cli.TRUST_STEP,
    diagnose=cli.diagnose,
)
