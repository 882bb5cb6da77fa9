"""Codex."""

import os

from a4agent_cli.engines import family, tools
from a4agent_cli.engines.codex import cli, rollout
from a4agent_cli.engines.protocol import Engine, Headless, Later, text_at
from a4agent_cli.events import Activity, Answer, Event, Finished, Permission, Plan, Question, Session
from a4agent_cli.install import Hook, Mount
from a4agent_cli.store.files import Json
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
PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


class Wire:
    def parse(self, kind: str, payload: Json) -> Event | Later | None:
        name, path, turn = (
            payload["hook_event_name"],
            text_at(payload, "transcript_path"),
            text_at(payload, "turn_id"),
        )
        if name == "PostModelRequest":
            return _failure(kind, payload, path, turn)
        session = _session(payload, path)
        if name == "PermissionRequest":
            return None if rollout.reviews_itself(path) else Event(session, _permission(payload), "holding")
        if name == "PreToolUse":
            return Event(session, tools.question(payload["tool_input"]["questions"]), "holding")
        if name == "Interrupt":
            return Event(session, Finished("cancelled"))
        if name == "Stop":
            if plan := rollout.plan(path, turn):
                return Event(session, Plan(plan, ends_turn=True), "told")
            return Event(session, Finished("success", text_at(payload, "last_assistant_message")))
        if name in ("UserPromptSubmit", "PostToolUse"):
            return Event(session, Activity(text_at(payload, "prompt")))
        return None

    def render(self, event: Event, answer: Answer) -> Json:
        if isinstance(event.what, Question):
            reason = tools.answers_in_words(event.what, answer)
            refusal = {"permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **refusal}}
        if answer.verdict == "approve":
            return family.permission_output({"behavior": "allow"})
        return family.permission_output({"behavior": "deny", "message": tools.denial(answer)})


def _session(payload: Json, path: str) -> Session:
    return Session(
        "codex", "Codex", str(payload["session_id"]), text_at(payload, "cwd"), rollout.first_message(path)
    )


def _permission(payload: Json) -> Permission:
    tool, arguments = payload["tool_name"], payload["tool_input"]
    if tool != "apply_patch":
        return tools.permission(tool, arguments)
    lines = arguments["command"].split("\n")
    paths = [line.strip().removeprefix("*** ") for line in lines if line.strip().startswith(PATCH_HEADERS)]
    change = (line for line in lines if line not in ("*** Begin Patch", "*** End Patch"))
    return Permission(tool, "\n".join(paths), "\n".join(change))


def _failure(kind: str, payload: Json, path: str, turn: str) -> Event | Later | None:
    """No Stop follows a turn that dies on an API error, but a failed attempt may still be retried."""
    if (
        payload["status"] != "failed"
        or payload.get("thread_id", payload["session_id"]) != payload["session_id"]
    ):
        return None
    if kind != "failure":
        return Later("failure")  # Codex would not retry while we wait
    error = rollout.await_error(path, turn)
    return Event(_session(payload, path), Finished("failed", error, turn=turn)) if error else None


def _mount(home: Home) -> Mount:
    from a4agent_cli.install.toml_hooks import TomlHooks

    return TomlHooks(home, "codex", os.path.join(rollout.FOLDER(), "config.toml"), HOOKS)


ENGINE = Engine(
    "codex",
    "Codex",
    program="codex",
    folder=rollout.FOLDER,
    mount=_mount,
    hooks=HOOKS,
    wire=Wire(),
    headless=Headless(cli.launch, cli.read),
    hand_over=cli.hand_over,
    next_step=cli.TRUST_STEP,
    diagnose=cli.diagnose,
)
