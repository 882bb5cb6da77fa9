"""Claude Code and the engines that share its hook format, from their captured payloads."""

import json
import random
import shlex
import sys

import pytest

from a4agent_cli import engines
from a4agent_cli.engines import goals, messages
from a4agent_cli.events import Activity, Answer, Permission, Plan, Question
from tests.support.ntfy import labels
from tests.support.sandbox import PAYLOADS, decision, payload
from tests.support.waiting import until

ALLOW = {"behavior": "allow"}
INJECTED = [
    "<ide_opened_file>The user opened the file a.py in the IDE.</ide_opened_file>",
    "<ide_selection>The user selected:\n<div>\nx = 1</ide_selection>",
    "<local-command-stdout>Set model to Opus</local-command-stdout>",
    "<bash-stdout>a.py</bash-stdout><bash-stderr></bash-stderr>",
    '<system-reminder data-role="command-caveat">Caveat</system-reminder>',
    "<task-notification>\n<summary>Finished</summary>\n</task-notification>",
]


def parse(home, engine, kind, stdin):
    return engines.get(engine).hook_format.parse(home, kind, stdin)


def write_rows(box, *rows):
    file = box.root / "transcript.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(file)


def said(role, *texts, **fields):
    content = [{"type": "text", "text": text} for text in texts]
    return {"type": role, "message": {"role": role, "content": content}, **fields}


def test_a_yes_in_the_terminal_ends_the_hook_but_an_earlier_identical_call_does_not(box, phone):
    rows = (PAYLOADS / "claude/transcript.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
    call, started = (next(row for row in rows if mark in row) for mark in ('"tool_use","id"', "call-started"))
    transcript = box.root / "transcript.jsonl"
    transcript.write_text("".join(rows), encoding="utf-8")
    request = payload("claude/permission-bash", transcript_path=str(transcript))
    request["tool_input"] = {"command": "touch notes.txt", "description": "Create notes.txt"}
    hook = box.hook("permission", "claude", request)
    phone.receive()

    def append(text):
        with transcript.open("a", encoding="utf-8") as file:
            file.write(text)

    append(call.replace("toolu_", "toolu_second") + started)
    phone.type("yes")
    phone.receive("never approves")  # so the hook has looked at the transcript, and still waits
    append(started.replace("toolu_", "toolu_second"))
    assert decision(hook) is None
    until(lambda: not any(labels(push) for push in phone.showing()))
    assert box.json("history")[-1]["source"] == "terminal"


def test_a_cancelled_turn_withdraws_a_request_whose_hook_gets_no_signal(box, phone):
    request = payload("workbuddy/permission-bash")
    hook = box.hook("permission", "workbuddy", request)
    phone.receive()
    box.finish("workbuddy", session_id=request["session_id"], stop_reason="cancelled")
    assert decision(hook) is None
    phone.gets_empty()


def test_always_returns_the_suggestions_that_it_put_into_words(box, phone):
    request = payload("claude/permission-bash")
    worded = list(request["permission_suggestions"])
    request["permission_suggestions"] += [
        {"type": "setMode", "mode": "bypassPermissions", "destination": "session"},
        {"type": "somethingNew", "destination": "session"},
        {"type": "addRules", "behavior": "allow", "destination": "mars", "rules": [{"toolName": "Bash"}]},
    ]
    hook = box.hook("permission", "claude", request)
    push = phone.receive()
    assert (
        "allows: access to /home/dev/project in this session; all edits in this session\n" in push["message"]
    )
    phone.tap(push, "Always Approve")
    assert decision(hook) == {**ALLOW, "updatedPermissions": worded}


def test_failed_carries_the_real_error(box, phone):
    decision(box.hook("stop", "claude", payload("claude/stop-failure")))
    phone.receive("Failed\nClaude Code\n\nAPI Error: Request rejected (429)")


def test_a_working_subagent_delays_done_but_a_dev_server_does_not(box, phone):
    subagent, server = payload("claude/stop-background")["background_tasks"]
    box.finish(background_tasks=[subagent, server])
    box.finish(hook_event_name="SubagentStop")
    assert phone.pushes() == []
    box.finish(background_tasks=[server], stop_hook_active=True)
    assert len(phone.pushes()) == 1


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


def test_a_title_is_what_the_user_typed_whatever_was_put_around_it(box):
    rng = random.Random(0)
    for _ in range(100):
        typed = rng.choice(
            ["Fix the cart", "<div> is broken", "<my-button> is too", "Is <a-b>x</a-b> valid?"]
        )
        origin = rng.choice([{}, {"turnOrigin": "human"}])
        before = [said("user", each, **origin) for each in rng.sample(INJECTED, rng.randrange(3))]
        blocks = [*rng.sample(INJECTED, rng.randrange(3)), typed, *rng.sample(INJECTED, rng.randrange(2))]
        assert messages.first_prompt(write_rows(box, *before, said("user", *blocks, **origin))) == typed


@pytest.mark.parametrize(
    "rows",
    [
        [said("user", "<command-name>/clear</command-name>"), said("user", "Fix it")],
        [said("user", "This session is being continued", isCompactSummary=True), said("user", "Fix it")],
        [said("user", "[Request interrupted by user]"), said("user", "Fix it")],
        [said("user", "Keep going", providerData={"isMeta": True}), said("user", "Fix it")],
        [said("user", "Keep going", provenance="system"), said("user", "Fix it")],
        [said("user", "<user_info>Linux</user_info>\n<user_query>Fix it</user_query>")],
        [said("user", "Fix it", "\n--- Content from referenced files ---", "what the file holds")],
    ],
)
def test_no_engines_own_words_make_a_title(box, rows):
    assert messages.first_prompt(write_rows(box, *rows)) == "Fix it"


@pytest.mark.parametrize(
    ("engine", "row", "name"),
    [
        ("claude", {"type": "custom-title", "customTitle": "Cart"}, "Cart"),
        ("claude", {"type": "ai-title", "aiTitle": "Cart"}, ""),
        ("qwen", {"systemPayload": {"customTitle": "Cart", "titleSource": "manual"}}, "Cart"),
        ("qwen", {"systemPayload": {"customTitle": "Cart", "titleSource": "auto"}}, ""),
    ],
)
def test_only_a_name_that_the_user_gave_counts(box, home, engine, row, name):
    stop = payload(f"{engine}/stop", transcript_path=write_rows(box, row))
    assert parse(home, engine, "stop", stop).session.name == name


def test_what_was_said_before_a_request_is_from_this_turn(box, home):
    turns = [said("user", "One"), said("assistant", "Old words"), said("user", "Two")]
    request = payload("claude/permission-bash", transcript_path=write_rows(box, *turns))
    event = parse(home, "claude", "permission", request)
    assert event.said_before() == ""
    write_rows(box, *turns, said("assistant", "I will make the file."), said("assistant"), said("user"))
    assert event.said_before() == "I will make the file."


def test_qwen_going_on_after_a_tool_starts_no_turn(home):
    assert parse(home, "qwen", "prompt", payload("qwen/user-prompt-continuation")).what == Activity()
    assert parse(home, "qwen", "prompt", payload("qwen/user-prompt")).what.starts_turn


@pytest.mark.posix
def test_the_engine_is_found_behind_a_shell_and_a_launcher(box):
    run = "import subprocess, sys; subprocess.run({})"
    probe = [sys.executable, "-c", "from a4agent_cli.engines import engine_process as e; print(e.pid())"]
    launcher = [sys.executable, "-c", run.format(probe), "a4agent_cli", "hook", "stop", "--engine", "qwen"]
    box.script("engine", run.format(["/bin/sh", "-c", shlex.join(launcher) + "; true"]))
    engine = box.spawn([box.bin / "engine"])
    assert engine.communicate() == (f"{engine.pid}\n", "")


def test_workbuddy_is_joined_in_each_edition_that_is_there(box):
    files = [box.root / folder / "settings.json" for folder in (".workbuddy-ai", ".workbuddy")]
    for count, file in enumerate(files, 1):
        file.parent.mkdir()
        box.run("install-hooks", "--all")
        assert sum(each.exists() and "--engine workbuddy" in each.read_text() for each in files) == count
    box.run("uninstall-hooks", "--all")
    assert not any(each.exists() and "a4agent" in each.read_text() for each in files)


@pytest.mark.parametrize(
    ("tool", "kind", "may_be_known"),
    [("Bash", Permission, True), ("AskUserQuestion", Question, False), ("ExitPlanMode", Plan, False)],
)
def test_workbuddys_own_cards_are_told(box, phone, home, tool, kind, may_be_known):
    notification = payload("claude/notification-permission", message=f"needs your permission to use {tool}")
    event = parse(home, "workbuddy", "question", notification)
    assert (type(event.what), event.prompt, event.may_be_known) == (kind, "notify-only", may_be_known)
    decision(box.hook("question", "workbuddy", notification))
    assert labels(phone.receive("Come back")) == []


def test_qoders_hosted_prompt_is_told_with_its_command(home):
    details = {"toolName": "Bash", "input": {"command": "git push"}}
    notification = payload("claude/notification-permission", message="Tool Bash requires confirmation")
    event = parse(home, "qoder", "notification", notification | {"details": details})
    assert (event.what.command, event.prompt, event.may_be_known) == ("git push", "notify-only", True)


def test_qoders_plan_can_be_approved_once_its_file_is_found(box, home):
    plan = box.root / "plan.md"
    row = {"type": "attachment", "attachment": {"type": "plan_mode", "planFilePath": str(plan)}}
    request = payload("claude/permission-plan", tool_input={}, transcript_path=write_rows(box, row))
    assert parse(home, "qoder", "permission", request).prompt == "notify-only"
    plan.write_bytes("\ufeff# 缓存\r\n".encode())
    event = parse(home, "qoder", "permission", request)
    assert (event.what, event.prompt) == (Plan("# 缓存\n"), "visible")


def test_zcode_gets_only_answers_that_it_obeys(home):
    plan = parse(home, "zcode", "permission", payload("zcode/plan.constructed"))
    output = engines.get("zcode").hook_format.render(plan, Answer("approve"))
    assert output["hookSpecificOutput"]["decision"] == ALLOW
    assert "ends the turn" in plan.what.text
    guarded = payload("zcode/question.constructed", permission_mode="guarded")
    assert parse(home, "zcode", "permission", guarded).prompt == "notify-only"


def goal_row(engine, *, is_open):
    if engine == "workbuddy":
        return {"type": "session-meta", "meta": {"activeGoal": {"condition": "Green"} if is_open else None}}
    goal = {"objective": "Green", "status": "active" if is_open else "paused"}
    return {"type": "system", "subtype": "goal_state", "systemPayload": {"snapshot": {"goal": goal}}}


@pytest.mark.parametrize(
    ("engine", "later"), [("workbuddy", 32_000_000_000_000), ("qwen", "2999-01-01T00:00:00.000Z")]
)
def test_only_the_last_round_of_a_goal_is_done(box, home, monkeypatch, engine, later):
    opened = goal_row(engine, is_open=True)
    stop = payload(f"{engine}/stop", transcript_path=write_rows(box, opened, {"type": "session-meta"}))
    detach = parse(home, engine, "stop", stop)

    def ending_after(*rows):
        write_rows(box, opened, *rows)
        return parse(home, engine, detach.kind, detach.payload)

    assert ending_after(said("assistant", "Round two", timestamp=later)) is None
    assert ending_after(goal_row(engine, is_open=False)).what.outcome == "success"
    assert parse(home, engine, "stop", stop).what.outcome == "success"
    monkeypatch.setattr(goals, "LONGEST_JUDGING", 0)
    assert ending_after().what.outcome == "success"
