"""Copilot's own hooks. Its `permissionRequest` is not among them: that fires for allowed calls too."""

from a4agent_cli.engines import engine_process, tools
from a4agent_cli.engines.copilot import requests
from a4agent_cli.engines.copilot.workspace import Workspace, time_of
from a4agent_cli.engines.protocol import Detach, text_at
from a4agent_cli.events import Activity, Answer, Event, Finished, Permission, Plan, Query, Question, Session
from a4agent_cli.install import Hook
from a4agent_cli.records import Json

HOOKS = (
    Hook("notification", "notification", {"timeoutSec": 30}),
    Hook("preToolUse", "question", {"timeoutSec": 86400}, "ask_user|exit_plan_mode"),
    Hook("postToolUse", "activity", {"timeoutSec": 10}),
    Hook("userPromptSubmitted", "prompt", {"timeoutSec": 10}),
    Hook("agentStop", "stop", {"timeoutSec": 30}),
    Hook("errorOccurred", "model", {"timeoutSec": 10}),
    Hook("sessionEnd", "activity", {"timeoutSec": 10}),
)


def parse(kind: str, payload: Json) -> Event | Detach | None:
    """A payload does not name its event, so it is known by its fields."""
    workspace = Workspace(payload)
    happened_at = payload["timestamp"] / 1000
    if "stopReason" in payload or payload.get("notification_type") == "permission_prompt":
        workspace.catch_up(happened_at)
    session = workspace.session(int(payload.get("pid") or engine_process.pid()))
    if payload.get("errorContext") == "model_call":
        if kind != "failure":  # Copilot would not try again while we wait
            return Detach("failure", payload | {"pid": session.pid})
        if not (error := workspace.await_error(happened_at)):
            return None
        ending = Finished("failed", text_at(error["data"], "message"), turn=error["id"])
        return Event(session, ending, terminal_pid=session.pid, happened_at=time_of(error))
    event = _event(session, workspace, payload)
    return event and event._replace(happened_at=happened_at, said_before=workspace.last_words)


def closes(payload: Json) -> bool:
    """The other reasons for a session's end come with the ending of a headless run."""
    return payload.get("reason") in ("user_exit", "abort", "timeout")


def render(event: Event, answer: Answer) -> Json:
    """A hook can only refuse a question, with the answers as its reason."""
    assert isinstance(event.what, Question)
    reason = tools.denial(answer) if answer.verdict == "deny" else tools.answers_in_words(event.what, answer)
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _event(session: Session, workspace: Workspace, payload: Json) -> Event | None:
    if "notification_type" in payload:
        return _notification(session, workspace, payload)
    if "toolResult" in payload:
        return Event(session, Activity())
    if payload.get("toolName") == "ask_user":
        question, can_answer = requests.question(payload["toolArgs"])
        return Event(session, question, "hidden" if can_answer else "notify-only")
    if payload.get("toolName") == "exit_plan_mode":
        return Event(session, Plan(text_at(payload["toolArgs"], "summary")), "notify-only")
    if "prompt" in payload:
        return Event(session, Activity(text_at(payload, "prompt"), starts_turn=True))
    if "stopReason" in payload:
        return Event(session, Finished("success", workspace.last_words()))
    return Event(session, Activity(closes=True)) if closes(payload) else None


def _notification(session: Session, workspace: Workspace, payload: Json) -> Event | None:
    message = text_at(payload, "message")
    if payload["notification_type"] == "elicitation_dialog":  # a question of the agent's, or a server's form
        return Event(session, Question((Query(message),)), "notify-only", may_be_known=True)
    if payload["notification_type"] != "permission_prompt":
        return None
    try:
        requested = workspace.open_permission()
    except LookupError:
        return Event(session, Permission(text_at(payload, "title"), arguments=message), "notify-only")
    if not requested:
        return None
    what = requests.permission(requested["data"])._replace(grants=())
    return Event(session, what, "notify-only", is_from_subagent="agentId" in requested)
