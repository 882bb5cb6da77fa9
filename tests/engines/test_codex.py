"""Codex without its daemon, from its captured payloads."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest

from a4agent_cli.engines.codex import endings, rollout
from a4agent_cli.engines.codex.definition import ENGINE
from a4agent_cli.engines.protocol import Detach
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from a4agent_cli.store.files import lock
from a4agent_cli.store.home import Home
from tests.support.ntfy import labels
from tests.support.sandbox import PAYLOADS, decision, payload
from tests.support.waiting import until

ALLOW = {"behavior": "allow"}
DATABASE = "Which database should the service use?"
STOP = payload("codex/stop")
NOON = 1798891200  # of 2 January 2027, UTC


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
    push = phone.receive("Plan review · Storage layer\nCodex")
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


def event_row(**fields):
    return json.dumps({"type": "event_msg", "payload": fields}) + "\n"


def said(text, kind="UserMessage", **fields):
    item = {"type": kind, "content": [{"type": "text", "text": text}]}
    return event_row(type="item_completed", item=item, **fields)


def started(turn, trigger="user"):
    attribution = {"turn_trigger": trigger}
    return event_row(type="task_started", turn_id=turn, turn_attribution=attribution, started_at=NOON)


def parsed(box, name, *rows, **changes):
    transcript = box.root / "rollout.jsonl"
    transcript.write_text("".join(rows))
    hook_input = payload(f"codex/{name}", **{"transcript_path": str(transcript), **changes})
    return ENGINE.hook_format.parse(Home(), "stop", hook_input)


@pytest.mark.parametrize(
    "rows",
    [
        [said("# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\nFix it\n")],
        [said("# Files mentioned by the user:\n\n## a.py: /a.py\n\n## My request:\nFix it")],
        [said("Generate a file named AGENTS.md that serves as a contributor guide."), said("Fix it")],
        [said("Review the current code changes.", thread_id="the reviewer's"), said("Fix it")],
        [event_row(type="thread_goal_updated", goal={"objective": "Fix it"}), said("Go on")],
    ],
)
def test_a_title_is_only_what_the_user_typed(box, rows):
    assert parsed(box, "stop", *rows).session.title == "Fix it"


@pytest.mark.parametrize(
    ("names", "given"),
    [
        ({"12:00:03": "Made up"}, ""),
        ({"12:00:03": "Made up", "12:00:09": "Mine"}, "Mine"),
        ({"11:59:50": "Mine"}, "Mine"),
        ({"12:30:00": "Mine"}, "Mine"),
    ],
)
def test_a_name_counts_only_if_the_user_gave_it(box, names, given):
    rows = [
        {"id": STOP["session_id"], "thread_name": name, "updated_at": f"2027-01-02T{time}.5Z"}
        for time, name in names.items()
    ]
    rows.append({"id": "another", "thread_name": STOP["session_id"], "updated_at": "2027-01-02T13:00:00Z"})
    (box.root / ".codex").mkdir()
    (box.root / ".codex/session_index.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert parsed(box, "stop", started("first")).session.name == given


def test_a_subagents_request_says_so_and_lends_the_session_no_title(box):
    rows = [started("first"), said("Do your part"), said("I need a folder.", "AgentMessage")]
    event = parsed(box, "permission-bash", *rows, agent_id="child")
    assert (event.is_from_subagent, event.session.title) == (True, "")
    assert event.said_before() == "I need a folder."
    assert parsed(box, "user-prompt", *rows, agent_id="child") is None


def test_a_throwaway_thread_is_passed_over_but_not_one_that_speaks_to_the_user(box):
    assert parsed(box, "user-prompt", transcript_path=None) is None
    assert parsed(box, "stop", transcript_path=None, last_assistant_message='{"title": "Fix it"}') is None
    assert parsed(box, "stop", transcript_path=None).what.outcome == "success"
    assert parsed(box, "stop", last_assistant_message='{"files": 3}').what.outcome == "success"


@pytest.fixture
def goals(box):
    """Codex's database, with an active goal for the captured session."""
    database = box.root / ".codex/goals_1.sqlite"
    database.parent.mkdir()
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("CREATE TABLE thread_goals (thread_id, status)")
        connection.execute("INSERT INTO thread_goals VALUES (?, 'active')", [STOP["session_id"]])
    return database


@pytest.mark.parametrize(("following", "kinds"), [([started("next", "goal")], []), ([], ["success"])])
def test_a_goals_round_is_done_only_if_no_other_follows(box, home, goals, monkeypatch, following, kinds):
    monkeypatch.setattr(endings, "NEXT_ROUND", 0.1)
    assert isinstance(parsed(box, "stop", started(STOP["turn_id"], "goal")), Detach)
    transcript = box.root / "rollout.jsonl"
    with transcript.open("a") as file:
        file.writelines([event_row(type="task_complete", turn_id=STOP["turn_id"]), *following])

    relayed = []
    ENGINE.hook_format.parse(home, "follow", STOP | {"transcript_path": str(transcript)}).run(relayed.append)
    assert [event.what.outcome for event in relayed] == kinds


def test_with_goals_or_a_transcript_that_cannot_be_read_every_stop_is_done(box, goals):
    assert parsed(box, "stop", event_row(type="a new format")).what.outcome == "success"
    goals.write_text("a new format")
    assert parsed(box, "stop", started(STOP["turn_id"], "goal")).what.outcome == "success"


def test_a_session_that_no_codex_holds_is_not_working(box, home):
    session = Session("codex", "Codex", "thread", "")
    assert ENGINE.state(home, session) is None  # a Codex that keeps no such locks
    locks = box.root / ".codex/thread-writer-locks"
    locks.mkdir(parents=True)
    with lock(str(locks / "thread.lock")):
        assert ENGINE.state(home, session) is None
    assert ENGINE.state(home, session) == "done"


def test_a_request_let_through_for_a_client_that_cannot_connect_is_still_told(box, phone):
    box.hook("follow", "codex", payload("codex/permission-bash"))
    assert labels(phone.receive("Permission request")) == []


def test_nothing_goes_on_watching_a_codex_that_was_killed(box):
    locks = box.root / ".codex/thread-writer-locks"
    locks.mkdir(parents=True)
    transcript = box.root / "rollout.jsonl"
    transcript.write_text(started("first"))
    with lock(str(locks / "thread.lock")):
        turn = rollout.Turn(str(transcript), "thread", "first")
    ends = []
    threading.Thread(target=lambda: ends.append(turn.await_end()), daemon=True).start()
    until(lambda: ends == [{}])


@pytest.fixture
def open_session(box):
    """A session that some Codex holds, with no daemon. Gives its transcript."""
    transcript = box.root / ".codex/sessions/2027/01/02/rollout-thread.jsonl"
    transcript.parent.mkdir(parents=True)
    (box.root / ".codex/thread-writer-locks").mkdir()
    with lock(str(box.root / ".codex/thread-writer-locks/thread.lock")):
        yield transcript


def test_a_running_exec_is_given_no_text_that_it_would_drop(home, open_session):
    open_session.write_text(started("first", "exec"))
    with pytest.raises(Problem, match="codex exec"):
        ENGINE.send_reply(home, Session("codex", "Codex", "thread", ""), "Use make")
