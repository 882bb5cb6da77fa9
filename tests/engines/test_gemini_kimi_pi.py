import json

import pytest

from a4agent_cli import engines
from a4agent_cli.engines.api_errors import message_in
from a4agent_cli.engines.protocol import Detach
from a4agent_cli.errors import Problem
from a4agent_cli.events import Finished
from tests.support.sandbox import PAYLOADS, payload


def parse(home, name, kind="stop", **changes):
    return engines.get(name.partition("/")[0]).hook_format.parse(home, kind, payload(name, **changes))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('400: {"type": "invalid", "message": "No"}', "No"),
        ('[API Error: {"error": {"message": "No"}}]', "No"),
        (json.dumps({"error": {"message": json.dumps({"error": {"message": "No"}})}}), "No"),
        ("Expected { at line 3", "Expected { at line 3"),
        ('{"message": 7}', '{"message": 7}'),
    ],
)
def test_a_providers_error_is_given_in_its_own_words(text, message):
    assert message_in(text) == message


@pytest.mark.parametrize(
    ("last_rows", "ending"),
    [
        ([("gemini", "All done.")], Finished("success", "All done.")),
        (
            [("gemini", "Let me see."), ("error", "[API Error]"), ("info", "Press F12")],
            Finished("failed", "[API Error]"),
        ),
        ([("info", "Request cancelled.")], Finished("cancelled")),
        ([], Finished("success", "Finished hello.")),
    ],
)
def test_how_a_turn_of_gemini_ended_is_read_from_its_transcript(box, home, last_rows, ending):
    rows = [("error", "Of the turn before"), ("user", [{"text": "Do it"}]), *last_rows]
    transcript = box.root / "chat.jsonl"
    transcript.write_text("".join(json.dumps({"type": kind, "content": text}) + "\n" for kind, text in rows))
    assert parse(home, "gemini/stop", transcript_path=str(transcript)).what == ending


def test_geminis_dialog_is_not_kept_waiting_and_is_told_once(home, monkeypatch):
    assert isinstance(parse(home, "gemini/notification-shell", "permission"), Detach)
    assert parse(home, "gemini/notification-plan", "notification").may_be_known
    monkeypatch.setenv("GEMINI_PLANS_DIR", str(PAYLOADS / "gemini"))
    assert "Add a login form" in parse(home, "gemini/plan").what.text
    assert parse(home, "gemini/plan", tool_input={"plan_filename": "unwritten.md"}) is None


def test_doctor_sees_geminis_switch_for_hooks(box, home):
    settings = box.root / ".gemini/settings.json"
    settings.parent.mkdir()
    settings.write_text('// mine\n{"hooksConfig": {"enabled": false}}')
    assert "hooksConfig.enabled" in engines.get("gemini").diagnose(home).cause


def test_a_title_is_what_the_user_typed(home):
    with_file = "Fix @a.py\n--- Content from referenced files ---\nprint(1)"
    assert parse(home, "gemini/prompt", prompt=with_file).what.prompt == "Fix @a.py"
    with_skill = {"content": '<skill name="pdf" location="/x">\nRead PDFs.\n</skill>\n\nreport.pdf'}
    assert parse(home, "pi/stop", firstMessage=with_skill).session.title == "/skill:pdf report.pdf"


def test_kimi_stays_only_where_a_reply_would_be_taken(home):
    assert parse(home, "kimi/stop").can_stay
    assert not parse(home, "kimi/stop", stop_hook_active=True).takes_reply
    assert not parse(home, "kimi/stop-failure").takes_reply


def test_kimis_subagent_may_ask_but_has_no_ending(home):
    assert parse(home, "kimi/permission-bash", agent_id="agent-1").is_from_subagent
    assert parse(home, "kimi/stop", agent_id="agent-1") is None


def test_kimi_is_never_run_headless(home):
    for resume in (None, parse(home, "kimi/stop").session):
        with pytest.raises(Problem, match="approves everything"):
            engines.get("kimi").headless.launch("Go on", resume)


def test_pi_is_not_resumed_without_the_extension_that_guarded_it(home):
    session = parse(home, "pi/stop", flags=["--model", "-e"]).session
    with pytest.raises(Problem, match="started with -e"):
        engines.get("pi").headless.launch("Go on", session)
