"""Claude Code and the engines that share its hook format, from their captured payloads."""

from tests.support.ntfy import labels
from tests.support.sandbox import PAYLOADS, decision, payload

ALLOW = {"behavior": "allow"}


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
    assert not any(labels(push) for push in phone.showing())
    assert box.json("history")[-1]["source"] == "terminal"


def test_a_cancelled_turn_withdraws_a_request_whose_hook_gets_no_signal(box, phone):
    request = payload("workbuddy/permission-bash")
    hook = box.hook("permission", "workbuddy", request)
    phone.receive()
    box.finish("workbuddy", session_id=request["session_id"], stop_reason="cancelled")
    assert decision(hook) is None
    assert phone.showing() == []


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
