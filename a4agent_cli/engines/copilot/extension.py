"""The events that extension.mjs forwards."""

from a4agent_cli import other_programs
from a4agent_cli.engines import link
from a4agent_cli.engines.copilot import requests
from a4agent_cli.engines.copilot.workspace import Workspace, typed
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Activity, Event, Finished
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool


def parse(home: Home, payload: Json) -> Event | None:
    if payload.get("isJoining"):
        _joined(home).put(_name(payload["sessionId"]), {"pid": payload["extensionPid"]})
        return None
    session = Workspace(payload).session(int(payload["pid"]))
    event = payload.get("event", {})
    kind = text_at(event, "type")
    if kind.endswith(".requested"):
        if event["data"].get("resolvedByHook"):
            return None
        what, can_answer = requests.request(event)
        return Event(
            session,
            what,
            "visible" if can_answer else "notify-only",
            raw=event,
            is_from_subagent="agentId" in event,
            said_before=lambda: text_at(payload, "lastMessage"),
            happened_at=link.happened_at(payload),
            takes_stop=True,
        )
    if kind == "session.idle":
        return link.news(session, _ending(payload), payload, can_stay=True)
    return link.news(
        session, Activity(typed(event), starts_turn=kind == "user.message"), payload, can_stay=True
    )


def has_joined(home: Home, session_id: str) -> bool:
    """Its process ends with the session, and as soon as the user refuses it."""
    pid = _joined(home).get(_name(session_id)).get("pid", 0)
    return any("extension" in word for word in other_programs.command_line(pid))


def _ending(payload: Json) -> Finished:
    if payload["event"]["data"].get("aborted"):
        return Finished("cancelled")
    if error := text_at(payload, "error"):
        return Finished("failed", error)
    return Finished("success", text_at(payload, "lastMessage"))


def _joined(home: Home) -> Spool:
    return Spool(home, "copilot", limit=100)


def _name(session_id: str) -> str:
    return "".join(filter(str.isalnum, session_id))[:80]
