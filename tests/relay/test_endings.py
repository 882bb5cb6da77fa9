"""The end of a turn."""

import pytest

from tests.support.ntfy import code
from tests.support.sandbox import PAYLOADS, decision, payload


def test_the_events_switches_choose_the_endings(box, phone):
    box.configure(events__success=False)
    box.finish()
    decision(box.hook("stop", "codex", payload("codex/interrupt")))
    assert phone.pushes() == []
    assert [entry["why"] for entry in box.json("history")] == [
        "events.success is off",
        "events.cancelled is off",
    ]
    box.configure(events__cancelled=True)
    decision(box.hook("stop", "codex", payload("codex/interrupt")))
    phone.receive("Cancelled\nCodex")


def test_a_session_keeps_its_code(box, phone):
    for session in ("one", "two", "one"):
        box.finish(session_id=session)
    first, second, third = map(code, phone.pushes())
    assert first == third != second


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_600_mb_transcript_with_a_half_written_last_line(box, phone, engine):
    transcript = box.root / "huge.jsonl"
    with transcript.open("wb") as file:
        file.write((PAYLOADS / engine / "transcript.jsonl").read_bytes())
        file.seek(600 * 2**20)
        file.write(b'\n{"type":"event_msg","payload":{"type":"user", "half')
    box.finish(engine, transcript_path=str(transcript))
    assert phone.receive("Done")["title"].startswith("Create a")
