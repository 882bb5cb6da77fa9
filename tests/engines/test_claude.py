"""What only Claude Code has: a status file, several hosts, forms, and rounds within a turn."""

import json
import os
import sys
import time
from datetime import datetime, timezone

import pytest

from a4agent_cli.engines.claude import definition as claude
from a4agent_cli.engines.claude import endings
from a4agent_cli.errors import Problem
from a4agent_cli.events import Activity, Answer, Confirmation, Finished, Session
from tests.support.ntfy import labels
from tests.support.sandbox import PAYLOADS, decision, payload
from tests.support.waiting import until

TERMINAL = "cli"
STREAMING = ("--input-format", "stream-json")
WITH_CALLBACK = (*STREAMING, "--permission-prompt-tool=stdio")
FORMAT = claude.ENGINE.hook_format


class Running:
    """A stand-in for a running Claude Code: a process, its status file and its transcript."""

    id = "the-session"

    def __init__(self, box, home, entry, flags):
        self._box = box
        self._home = home
        self.process = box.spawn(
            [sys.executable, "-c", "import time; print(flush=True); time.sleep(600)", *flags]
        )
        self.process.stdout.readline()
        self.transcript = box.root / "transcript.jsonl"
        self.transcript.touch()
        self.status_file = box.root / f".claude/sessions/{self.process.pid}.json"
        self.status_file.parent.mkdir(parents=True, exist_ok=True)
        self.env = {
            "CLAUDE_CODE_ENTRYPOINT": entry,
            "CLAUDE_CODE_SESSION_ID": self.id,
            "CLAUDE_PID": str(self.process.pid),
        }

    def shows(self, status, **fields):
        now = {"sessionId": self.id, "status": status, "statusUpdatedAt": time.time_ns() // 10**6}
        draft = self.status_file.with_suffix(".draft")
        draft.write_text(json.dumps(payload("claude/sessions/status", promptedAt=0) | now | fields))
        draft.replace(self.status_file)

    def writes(self, **row):
        now = datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        with self.transcript.open("a") as file:
            print(json.dumps({"timestamp": now, **row}), file=file)

    def says(self, text, **fields):
        self.writes(type="assistant", message={"role": "assistant", "content": text}, **fields)

    def takes_prompt(self, name, origin="task_notification"):
        self.writes(type="user", promptId=payload(f"claude/{name}")["prompt_id"], turnOrigin=origin)

    def payload(self, name, **changes):
        return payload(f"claude/{name}", session_id=self.id, transcript_path=str(self.transcript), **changes)

    def hook(self, kind, name, **changes):
        return self._box.hook(kind, "claude", self.payload(name, **changes), env=self.env)

    def parse(self, kind, name, **changes):
        os.environ.update(self.env)  # the sandbox restores it
        return FORMAT.parse(self._home, kind, self.payload(name, **changes))

    def exits(self):
        return self.parse("activity", "notification-idle", hook_event_name="SessionEnd")


@pytest.fixture
def start(box, home):
    return lambda entry=TERMINAL, *flags: Running(box, home, entry, flags)


@pytest.fixture
def while_waiting(monkeypatch):
    """Runs one step for each pause that the hook makes."""

    def then(*steps):
        steps = list(steps)
        sleep = time.sleep

        def pause(_):
            sleep(0.005)
            if steps:
                steps.pop(0)()

        monkeypatch.setattr(endings.time, "sleep", pause)
        return steps

    return then


def wake_up(seconds, **changes):
    (once, nightly) = payload("claude/stop-crons")["session_crons"]
    return [once | {"next_fire_at": (time.time() + seconds) * 1000} | changes, nightly]


def test_a_stop_is_an_ending_once_the_session_is_idle(start, while_waiting):
    session = start()
    session.shows("busy")
    left = while_waiting(lambda: session.shows("busy"), lambda: session.shows("shell"))
    first = session.parse("stop", "stop")
    assert not left
    assert first.what.outcome == "success"
    assert first.what.turn == session.parse("stop", "stop").what.turn != ""
    assert first.what.turn != session.parse("stop", "stop", prompt_id="the next").what.turn


@pytest.mark.parametrize("idle_first", [False, True])
def test_a_stop_that_another_round_follows_is_none(start, while_waiting, idle_first):
    session = start()
    session.shows("busy")
    steps = [lambda: session.says("Round two"), lambda: session.shows("idle")]
    while_waiting(*(reversed(steps) if idle_first else steps))
    assert session.parse("stop", "stop") is None


def test_its_own_reply_reaching_the_transcript_late_does_not_drop_an_ending(start, while_waiting):
    session = start()
    session.shows("busy")
    while_waiting(
        lambda: session.says("Done", timestamp="2020-01-01T00:00:00.000Z"), lambda: session.shows("idle")
    )
    assert session.parse("stop", "stop")


@pytest.mark.parametrize("status", [None, {"status": "novel"}, {"sessionId": "another"}])
def test_without_a_status_that_we_know_every_stop_is_an_ending(start, status):
    session = start()
    if status:
        session.shows(**{"status": "busy"} | status)
    assert session.parse("stop", "stop").what == Finished(
        "success", payload("claude/stop")["last_assistant_message"]
    )


def test_a_status_that_stays_busy_only_delays_the_ending(start, monkeypatch):
    monkeypatch.setattr(endings, "LONGEST_ROUND_START", 0.1)
    session = start()
    session.shows("busy")
    assert session.parse("stop", "stop")


def test_a_pending_wake_up_holds_done_back_unless_it_never_comes(start, while_waiting, monkeypatch):
    session = start()
    session.shows("idle")
    while_waiting(lambda: None, lambda: None, lambda: session.says("Awake"))
    assert session.parse("stop", "stop", session_crons=wake_up(60)) is None

    monkeypatch.setattr(endings, "WAKE_UP_GRACE", 0.1)
    assert session.parse("stop", "stop", session_crons=wake_up(0.2))


def test_what_recurs_or_is_far_off_does_not_hold_done_back(start):
    session = start()
    session.shows("idle")
    assert session.parse("stop", "stop", session_crons=wake_up(60, recurring=True))
    assert session.parse("stop", "stop", session_crons=wake_up(86400))


def test_a_print_run_ends_at_its_exit_with_its_last_stop(start):
    run = start("sdk-cli", "-p")
    run.transcript.unlink()  # as with --no-session-persistence
    for text in ("One", "Two"):
        assert run.parse("stop", "stop", last_assistant_message=text) is None
    ending = run.exits()
    assert (ending.what, ending.can_stay) == (Finished("success", "Two"), False)
    assert ending.session.permissions == "default"
    assert run.exits().what == Activity(closes=True)


def test_a_print_run_that_is_cut_short_in_a_later_round_is_not_done(start):
    run = start("sdk-cli", "-p")
    run.parse("stop", "stop")
    run.says("Round two", timestamp="2999-01-01T00:00:00.000Z")
    assert run.exits().what == Activity(closes=True)


@pytest.mark.parametrize(
    ("entry", "flags", "stays", "prompt"),
    [
        (TERMINAL, (), True, "visible"),
        ("claude-vscode", WITH_CALLBACK, True, "visible"),
        ("claude-desktop", WITH_CALLBACK, True, "visible"),
        ("claude-vscode", ("-p",), False, "hidden"),
        ("sdk-cli", ("--print",), False, "hidden"),
        ("sdk-py", WITH_CALLBACK, False, "visible"),
        ("sdk-py", STREAMING, False, None),
        ("sdk-ts", STREAMING, False, None),
    ],
)
def test_each_host_is_held_up_only_where_it_can_be(start, entry, flags, stays, prompt):
    session = start(entry, *flags)
    request = session.parse("permission", "permission-bash")
    assert (request and request.prompt) == prompt
    assert bool(session.parse("question", "mcp/form")) == bool(prompt)
    assert session.parse("follow", "prompt-steered").can_stay == stays
    ending = session.parse("stop", "stop") or session.exits()
    assert ending.can_stay == stays


def test_the_prompt_hook_of_an_older_installation_never_stays(start):
    event = start().parse("prompt", "prompt-scheduled")
    assert (event.what.starts_turn, event.can_stay) == (True, False)


def test_only_a_persons_prompt_starts_a_turn(start):
    session = start()

    def activity(prompt):
        return session.parse("follow", "prompt-scheduled", prompt=prompt).what

    wake_up = "<task-notification>\n<summary>{}</summary>\n</task-notification>"
    assert activity(wake_up.format("Reply from phone")) == Activity(starts_turn=True)
    assert activity(wake_up.format("Agent finished")) == Activity()
    assert activity("With no status and no row") == Activity("With no status and no row", starts_turn=True)
    session.takes_prompt("prompt-scheduled", origin="scheduled")
    assert activity("Check again") == Activity()
    session.shows("busy", promptedAt=time.time_ns() // 10**6 + 60_000)
    assert activity("Typed") == Activity("Typed", starts_turn=True)


def test_a_prompt_hook_that_starts_after_its_turn_leaves_the_session_done(start, box):
    session = start()
    session.takes_prompt("prompt-steered")
    session.shows("idle")
    decision(session.hook("stop", "stop"))
    decision(session.hook("follow", "prompt-steered"))
    session.status_file.unlink()
    assert [each["state"] for each in box.json("sessions")] == ["done"]


@pytest.mark.parametrize("is_in_transcript", [True, False])
@pytest.mark.parametrize("stale", [{"status": "idle"}, {"status": "waiting", "waitingFor": "dialog open"}])
def test_a_prompt_hook_that_starts_before_the_status_changes_takes_replies(
    start, box, phone, stale, is_in_transcript
):
    session = start()
    session.shows(**stale)
    decision(session.hook("stop", "stop"))
    phone.receive()
    box.run("config", "set", "reply.enabled", "true")
    if is_in_transcript:
        session.takes_prompt("prompt-steered")

    hook = session.hook("follow", "prompt-steered")

    until(lambda: box.entries("waiting"), "the hook to stay")
    phone.type("Use make instead")
    assert hook.communicate(timeout=20) == ("", "Use make instead\n")


def test_an_agents_own_run_is_told_by_its_variable_and_its_ancestors(start, box):
    run = start("sdk-py", *STREAMING)
    outer_status = box.root / f".claude/sessions/{os.getpid()}.json"
    outer_status.touch()
    assert run.parse("stop", "stop")
    run.env["CLAUDE_CODE_EXECPATH"] = "claude"
    assert run.parse("stop", "stop") is None
    outer_status.unlink()
    assert run.parse("stop", "stop")


@pytest.mark.parametrize("file", sorted(PAYLOADS.glob("claude/borrowed/*")), ids=lambda file: file.stem)
def test_grok_is_left_alone_even_when_started_from_claude_code(start, home, file):
    os.environ.update(start().env)
    assert FORMAT.parse(home, "stop", json.loads(file.read_bytes())) is None


def test_devin_is_left_alone_but_no_new_field_silences_claude_code(start, home):
    os.environ["DEVIN_PROJECT_DIR"] = "/project"
    assert FORMAT.parse(home, "permission", payload("claude/permission-bash")) is None
    assert start().parse("permission", "permission-bash", timestamp="now", hookEventName="PermissionRequest")


def test_a_yes_is_noticed_from_the_status_alone(start, phone):
    session = start()
    session.shows("waiting")
    hook = session.hook("permission", "permission-mcp")
    phone.receive()
    phone.type("yes")
    phone.receive("never approves")  # so the hook has seen the dialog
    session.shows("busy")
    assert decision(hook) is None


def test_a_dialog_that_is_not_on_screen_yet_is_not_taken_for_answered(start):
    session = start()
    session.shows("waiting")  # the one before
    request = session.parse("permission", "permission-mcp")
    for status in ("waiting", "busy", "waiting"):
        session.shows(status)
        assert not request.settled()


def test_a_prompt_that_fires_only_a_notification_is_told_while_it_shows(start, phone):
    session = start()
    session.shows("busy", statusUpdatedAt=time.time_ns() // 10**6 + 60_000)  # answered this moment
    decision(session.hook("notification", "notification-permission"))
    decision(session.hook("notification", "notification-idle"))
    assert phone.pushes() == []
    session.shows("waiting", waitingFor="sandbox request")
    decision(session.hook("notification", "notification-permission"))
    assert labels(phone.receive("needs your permission")) == []
    session.shows("busy", statusUpdatedAt=1)  # a prompt that the status does not show
    assert session.parse("notification", "notification-permission")
    session.status_file.unlink()
    assert session.parse("notification", "notification-elicitation").may_be_known
    assert not session.parse("notification", "notification-idle", notification_type="agent_needs_input")


def test_a_form_is_asked_confirmed_or_told(start):
    session = start()

    def result(event, verdict):
        return FORMAT.render(event, Answer(verdict))["hookSpecificOutput"]["action"]

    form = session.parse("question", "mcp/form")
    assert (form.prompt, len(form.what.queries)) == ("hidden", 5)
    assert [result(form, each) for each in ("deny", "approve", "stop")] == ["decline", "decline", "cancel"]
    empty = session.parse("question", "mcp/form", requested_schema={"type": "object", "properties": {}})
    assert empty.what == Confirmation("demo: Where should this be deployed?")
    assert [result(empty, each) for each in ("approve", "deny")] == ["accept", "decline"]
    assert session.parse("question", "mcp/url").prompt == "notify-only"
    assert session.parse("activity", "mcp/result").what == Activity()


def test_a_subagents_work_leaves_an_open_dialog_standing(start):
    session = start()
    session.shows("waiting")
    assert session.parse("activity", "post-tool-batch", agent_id="a1") is None
    session.shows("busy")
    event = session.parse("activity", "post-tool-batch", agent_id="a1")
    assert event.takes_stop and event.is_from_subagent


def test_the_state_is_read_from_the_status_of_a_live_process(start, home):
    running = start()
    session = running.parse("permission", "permission-bash").session
    assert claude.state(home, session) is None
    for status, state in {"busy": "working", "waiting": "waiting", "idle": "done", "shell": "done"}.items():
        running.shows(status)
        assert claude.state(home, session) == state
    running.process.kill()
    running.process.wait()
    assert claude.state(home, session) is None


def test_stop_names_the_step_that_it_lacks(home):
    session = Session("claude", "Claude Code", "id", "/project")
    with pytest.raises(Problem, match="a4agent install-hooks"):
        claude.stop(home, session)
    claude.ENGINE.installer(home).install()
    assert claude.stop(home, session) == "requested"


def test_a_session_whose_command_line_is_unreadable_is_not_resumed(start):
    running = start()
    launch = claude.ENGINE.headless.launch
    assert "--resume" in launch("Go on", running.parse("stop", "stop").session).arguments
    running.process.kill()
    running.process.wait()
    with pytest.raises(Problem, match="could not be read"):
        launch("Go on", running.parse("stop", "stop").session)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("version", "is_too_old"), [("2.1.138", True), ("2.1.139", False), ("2.10.0", False)]
)
def test_doctor_knows_a_version_that_takes_no_args(box, home, monkeypatch, version, is_too_old):
    monkeypatch.setattr(claude, "SHELL", "args")
    box.script("claude", f"print('{version} (Claude Code)')")
    assert bool(claude.diagnose(home)) == is_too_old
