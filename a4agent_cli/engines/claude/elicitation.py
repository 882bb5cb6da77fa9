"""What an MCP server asks of the user. Claude Code's dialog does not show while a hook waits."""

from a4agent_cli.engines import forms
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Answer, Confirmation, Event, Query, Question, Session
from a4agent_cli.records import Json


def parse(session: Session, payload: Json) -> Event:
    message = f"{text_at(payload, 'mcp_server_name')}: {text_at(payload, 'message')}"
    schema = payload.get("requested_schema")
    if asked := forms.question(message, schema):
        return Event(session, asked, "hidden", raw=payload)
    if schema and schema.get("properties") == {}:
        return Event(session, Confirmation(message), "hidden", raw=payload)
    return Event(session, Question((Query(message),)), "notify-only")


def render(event: Event, answer: Answer) -> Json:
    result: Json = {"action": "decline"}
    if answer.verdict == "answer":
        result = {"action": "accept", "content": forms.content(event.raw["requested_schema"], answer)}
    elif answer.verdict == "approve" and isinstance(event.what, Confirmation):
        result = {"action": "accept", "content": {}}
    elif answer.verdict == "stop":  # this hook can't end the turn, but the one after the call will
        result = {"action": "cancel"}
    return {"hookSpecificOutput": {"hookEventName": "Elicitation", **result}}
