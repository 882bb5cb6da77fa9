"""The end of a turn."""

import json

import pytest

from tests.support.ntfy import code, labels
from tests.support.sandbox import PAYLOADS, decision, payload
from tests.support.waiting import until


@pytest.mark.parametrize("mode", ["home", "out", "auto"])
def test_done_reaches_the_phone_in_every_mode(box, phone, mode):
    box.configure(hook__mode=mode)
    box.finish()
    (push,) = phone.pushes()
    output = "All done.\n\nI created `a.txt` and updated `app.py`."
    assert push["message"] == f"Done\nClaude Code\n\n{output}\n\nproject · {code(push)}"
    assert labels(push) == []
    assert [banner["kind"] for banner in box.entries("notify-queue")] == ["Done"]


def test_failed_carries_the_real_error(box, phone):
    decision(box.hook("stop", "claude", payload("claude/stop-failure")))
    phone.receive("Failed\nClaude Code\n\nAPI Error: Request rejected (429)")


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


def test_a_working_subagent_delays_done_but_a_dev_server_does_not(box, phone):
    subagent, server = payload("claude/stop-background")["background_tasks"]
    box.finish(background_tasks=[subagent, server])
    box.finish(hook_event_name="SubagentStop")
    assert phone.pushes() == []
    box.finish(background_tasks=[server], stop_hook_active=True)
    assert len(phone.pushes()) == 1


def test_the_last_output_is_cut_to_a_thousand_characters(box, phone):
    box.finish(last_assistant_message="字" * 5000)
    assert "字" * 999 + "…\n" in phone.receive()["message"]


def test_a_session_keeps_its_code(box, phone):
    for session in ("one", "two", "one"):
        box.finish(session_id=session)
    first, second, third = map(code, phone.pushes())
    assert first == third != second


def test_over_ssh_the_last_line_names_the_host(box, phone):
    box.finish(env={"SSH_CONNECTION": "127.0.0.1 1 127.0.0.1 22"})
    assert "\nproject @ " in phone.receive()["message"]


def test_cursor_which_borrows_the_hooks_is_ignored(box, phone):
    box.finish(cursor_version="2.0")
    assert phone.pushes() == []


def test_zcode_takes_its_title_from_the_first_prompt(box, phone):
    stop = payload("zcode/stop.constructed")
    for prompt in ("Fix the\ncart", "And the tests"):
        decision(
            box.hook("prompt", "zcode", {**stop, "hook_event_name": "UserPromptSubmit", "prompt": prompt})
        )
    decision(box.hook("stop", "zcode", stop))
    assert phone.receive()["title"] == "Fix the cart"


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_600_mb_transcript_with_a_half_written_last_line(box, phone, engine):
    transcript = box.root / "huge.jsonl"
    with transcript.open("wb") as file:
        file.write((PAYLOADS / engine / "transcript.jsonl").read_bytes())
        file.seek(600 * 2**20)
        file.write(b'\n{"type":"event_msg","payload":{"type":"user", "half')
    box.finish(engine, transcript_path=str(transcript))
    assert phone.receive("Done")["title"].startswith("Create a")


@pytest.mark.parametrize(("error", "kinds"), [({"message": "Usage limit reached"}, ["failed"]), (None, [])])
def test_a_codex_attempt_that_fails_is_reported_once_and_only_if_the_turn_dies(box, phone, error, kinds):
    transcript = box.root / "rollout.jsonl"
    transcript.write_text("")
    attempt = payload("codex/model-error", transcript_path=str(transcript))
    for _ in range(2):
        assert decision(box.hook("model", "codex", attempt)) is None
    assert phone.pushes() == []
    end = {"type": "task_complete", "turn_id": attempt["turn_id"], "error": error}
    transcript.write_text(json.dumps({"type": "event_msg", "payload": end}) + "\n")
    until(lambda: not box.processes())
    assert [entry["kind"] for entry in box.json("history")] == kinds
    assert ["Usage limit reached" in push["message"] for push in phone.pushes()] == [True] * len(kinds)
