"""A new prompt. Schedules, subagents and phone replies fire the same hook as a person who types."""

import time

from a4agent_cli.engines import messages, transcript
from a4agent_cli.engines.claude import status
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Activity, Event, Session
from a4agent_cli.records import Json

WAKE_UP = "<task-notification>"
REPLY_SUMMARY = "Reply from phone"


def parse(session: Session, payload: Json, *, is_in_background: bool) -> Event:
    happened_at = time.time()
    current = status.read(session)
    if is_in_background and current and current.is_idle():  # we have started so late that the turn is over
        happened_at = current.changed_at - 1
    was_just_typed = current is not None and time.time() - current.prompted_at < status.SLOWEST_START

    text = text_at(payload, "prompt")
    if text.startswith(WAKE_UP):
        what = Activity(starts_turn=f"<summary>{REPLY_SUMMARY}</summary>" in text)
    elif is_in_background and not was_just_typed and _is_scheduled(payload):
        what = Activity()
    else:
        what = Activity(messages.typed_part(text), starts_turn=True)
    return Event(session, what, happened_at=happened_at)


def _is_scheduled(payload: Json) -> bool:
    """Only its row in the transcript says so, which is written a moment later."""
    path = text_at(payload, "transcript_path")
    deadline = time.monotonic() + transcript.LAG
    while time.monotonic() < deadline:
        for row in transcript.from_end(path, b'"turnOrigin"', reach=transcript.BLOCK):
            if row.get("promptId") == payload.get("prompt_id"):
                return row.get("turnOrigin") == "scheduled"
        time.sleep(0.05)
    return False
