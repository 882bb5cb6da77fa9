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
    if is_in_background and current and current.is_idle():
        # Either we have started so late that the turn is over, or the status has yet to show the turn.
        happened_at = transcript.written_at(_row_of(payload)) or happened_at
    was_just_typed = current is not None and time.time() - current.prompted_at < status.SLOWEST_START

    text = text_at(payload, "prompt")
    if text.startswith(WAKE_UP):
        what = Activity(starts_turn=f"<summary>{REPLY_SUMMARY}</summary>" in text)
    elif is_in_background and not was_just_typed and _row_of(payload).get("turnOrigin") == "scheduled":
        what = Activity()
    else:
        what = Activity(messages.typed_part(text), starts_turn=True)
    return Event(session, what, happened_at=happened_at)


def _row_of(payload: Json) -> Json:
    """The prompt's row in the transcript, which is written a moment later; empty if none comes."""
    path = text_at(payload, "transcript_path")
    deadline = time.monotonic() + transcript.LAG
    while time.monotonic() < deadline:
        for row in transcript.from_end(path, b'"turnOrigin"', reach=transcript.BLOCK):
            if row.get("promptId") == payload.get("prompt_id"):
                return row
        time.sleep(0.05)
    return {}
