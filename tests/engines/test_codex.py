"""Codex without its daemon, from its captured payloads."""

import json

import pytest

from tests.support.ntfy import labels
from tests.support.sandbox import PAYLOADS, decision, payload
from tests.support.waiting import until

ALLOW = {"behavior": "allow"}
DATABASE = "Which database should the service use?"


def test_a_codex_turn_that_ends_leaves_its_pending_request_open(box, phone):
    hook = box.hook("permission", "codex", payload("codex/permission-bash"))
    push = phone.receive()
    box.finish("codex")
    phone.tap(push, "Approve")
    assert decision(hook) == ALLOW


@pytest.mark.parametrize("where", ["transcript", "config"])
def test_a_codex_that_reviews_by_itself_is_not_held_up(box, phone, where):
    request = payload("codex/permission-bash", transcript_path=str(box.root / "rollout.jsonl"))
    if where == "transcript":
        rows = (PAYLOADS / "codex/transcript.jsonl").read_bytes()
        (box.root / "rollout.jsonl").write_bytes(
            rows.replace(b'reviewer":"user"', b'reviewer":"auto_review"')
        )
    else:
        (box.root / ".codex").mkdir()
        (box.root / ".codex/config.toml").write_text('approvals_reviewer = "auto_review"\n')
    assert decision(box.hook("permission", "codex", request)) is None
    assert phone.events() == []


def test_codex_gets_the_answers_as_the_reason_for_refusing_its_tool(box, phone):
    hook = box.hook("question", "codex", payload("codex/question-async"))
    phone.tap(phone.receive(), "SQLite")
    assert labels(phone.receive("Type your answer")) == []
    phone.type("shop")
    output = decision(hook)["hookSpecificOutput"]
    assert (output["hookEventName"], output["permissionDecision"]) == ("PreToolUse", "deny")
    assert (
        f"{DATABASE} -> SQLite; What should the service be called? -> shop"
        in output["permissionDecisionReason"]
    )


@pytest.mark.parametrize("mode", ["out", "home"])
def test_a_codex_plan_is_told_like_the_ending_that_it_is(box, phone, mode):
    box.configure(hook__mode=mode)
    transcript = str(PAYLOADS / "codex/transcript.jsonl")
    assert decision(box.hook("stop", "codex", payload("codex/stop-plan", transcript_path=transcript))) is None
    push = phone.receive("Plan review\nCodex\n\n# Storage layer")
    assert (push["title"], labels(push)) == ("Create a build directory", [])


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
