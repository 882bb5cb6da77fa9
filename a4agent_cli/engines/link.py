"""The hook's end of link.mjs, through which our plugins forward their engines' events."""

from a4agent_cli.engines.protocol import REPLY_MARK
from a4agent_cli.events import Activity, Answer, Event, Finished, Session
from a4agent_cli.records import Json


def news(session: Session, what: Activity | Finished, payload: Json, *, can_stay: bool) -> Event:
    """The plugin does not wait for this hook, so it can stay for the phone's text or its `stop`."""
    event = Event(session, what, happened_at=happened_at(payload))
    if isinstance(what, Finished):
        return event._replace(takes_reply=True, can_stay=can_stay)
    if what.closes or not can_stay:
        return event
    return event._replace(takes_reply=True, takes_stop=True, can_stay=True)


def happened_at(payload: Json) -> float:
    return float(payload.get("happenedAt", 0))


def steering(answer: Answer) -> Json | None:
    """The output for a verdict that is about the session. None for the answer to a request."""
    if answer.verdict == "stop":
        return {"stop": True}
    if answer.verdict == "reply":
        return {"result": f"{REPLY_MARK} {answer.text}"}
    return None
