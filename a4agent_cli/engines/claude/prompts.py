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
    text = text_at(payload, "prompt")
    was_just_typed = current is not None and time.time() - current.prompted_at < status.SLOWEST_START
    may_be_scheduled = is_in_background and not was_just_typed and not text.startswith(WAKE_UP)
    # Either we have started so late that the turn is over, or the status has yet to show the turn.
    may_be_late = is_in_background and current is not None and current.is_idle()
    row = _row_of(payload) if may_be_scheduled or may_be_late else {}
    if may_be_late:
        happened_at = transcript.written_at(row) or happened_at

    if text.startswith(WAKE_UP):
        what = Activity(starts_turn=f"<summary>{REPLY_SUMMARY}</summary>" in text)
    elif may_be_scheduled and row.get("turnOrigin") == "scheduled":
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
