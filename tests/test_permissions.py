"""A permission request, from the hook's stdin to its stdout, through a real ntfy."""

import json
import signal

import pytest

from tests.support.ntfy import code, labels
from tests.support.sandbox import PAYLOADS, bash, decision, payload
from tests.support.waiting import until

ALLOW = {"behavior": "allow"}


def test_a_tap_on_approve_allows_it_and_costs_one_push(box, phone):
    transcript = str(PAYLOADS / "claude/transcript.jsonl")
    hook = box.hook(
        "permission", "claude", payload("claude/permission-bash-rule", transcript_path=transcript)
    )
    push = phone.receive()
    assert push["title"] == "Create an empty notes file"
    assert push["message"] == (
        "Permission request\nClaude Code\n\nBash\nnpm test\n\nWhy: Run the tests\n\n"
        f"Always Approve allows: `npm test *` in this project\n\nproject · {code(push)}"
    )
    assert (labels(push), push["priority"]) == (["Approve", "Always Approve", "Deny"], 4)
    phone.tap(push, "Approve")
    assert decision(hook) == ALLOW
    assert len(phone.events()) == 1
    assert box.entries("waiting") == box.entries("notify-queue") == []


def test_a_tap_on_deny_denies_it(box, phone):
    hook = box.ask()
    phone.tap(phone.receive(), "Deny")
    assert decision(hook)["behavior"] == "deny"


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


def test_typed_text_denies_with_its_reason_and_withdraws_the_push(box, phone):
    hook = box.ask()
    phone.receive()
    phone.type("用 make clean\u0085吧")
    assert decision(hook) == {"behavior": "deny", "message": "用 make clean\u0085吧"}
    assert phone.showing() == []


@pytest.mark.parametrize("word", ["yes", "OK! 👍🏻", "Yes, go ahead please", "可以的，"])
def test_a_bare_yes_gets_a_hint_to_tap(box, phone, word):
    hook = box.ask()
    push = phone.receive()
    phone.type(word)
    phone.receive("Typed text never approves")
    assert hook.poll() is None
    phone.tap(push, "Deny")
    assert decision(hook)["behavior"] == "deny"


def test_it_speaks_chinese(box, phone):
    box.configure(language="zh")
    box.hook("permission", "claude", payload("claude/permission-edit"))
    push = phone.receive()
    assert push["message"].startswith(
        "权限申请\nClaude Code\n\nEdit\n/home/dev/project/app.py\n\n- hello\n+ hello, world"
    )
    assert labels(push) == ["批准", "始终批准", "拒绝"]


def test_silence_decides_nothing_and_the_buttons_give_way_to_a_silent_line(box, phone):
    box.configure(hook__timeout=0.5)
    assert decision(box.ask()) is None
    (line,) = phone.showing()
    assert "No answer came in time" in line["message"]
    assert (labels(line), line["priority"]) == ([], 2)


def test_a_long_command_arrives_whole_in_parts_before_approve_is_offered(box, phone):
    box.configure(max_bytes=1400)
    command = " && ".join(f"step-{number}" for number in range(150))
    hook = box.ask(command)
    last = phone.receive("Read the")
    parts = phone.pushes()[:-1]
    assert all(part["priority"] == 2 and not labels(part) for part in parts)
    assert command in "".join(part["message"].split("\n", 4)[4].rpartition("\n\n")[0] for part in parts)
    phone.tap(last, "Approve")
    assert decision(hook) == ALLOW


def test_a_command_too_long_for_four_parts_can_only_be_denied(box, phone):
    box.ask("echo " + "word " * 5000 + "; rm -rf ~")
    push = phone.receive()
    assert labels(push) == ["Deny"]
    assert "only the terminal can approve" in push["message"]


def test_a_write_of_ten_megabytes_keeps_approve_and_says_how_much_is_left_out(box, phone):
    written = {"file_path": "/home/dev/project/big.txt", "content": "line of text\n" * 800_000}
    hook = box.hook("permission", "claude", payload("claude/permission-write", tool_input=written))
    push = phone.receive("/home/dev/project/big.txt")
    assert "more characters not shown" in push["message"]
    phone.tap(push, "Approve")
    assert decision(hook) == ALLOW


def test_an_edit_shows_only_the_lines_that_change(box, phone):
    context = "".join(f"line {number}\n" for number in range(200))
    edit = {"file_path": "/a.py", "old_string": context + "end", "new_string": context + "drop_tables()\nend"}
    box.hook("permission", "claude", payload("claude/permission-edit", tool_input=edit))
    phone.receive("/a.py\n\n+ drop_tables()\n\n")


def test_a_headless_run_that_refuses_the_tool_does_not_call_the_user_back(box, phone):
    box.configure(hook__mode="auto")
    assert decision(box.ask(env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})) is None
    assert phone.events() == []


def test_an_argument_that_lifts_the_sandbox_is_shown(box, phone):
    request = bash("ls")
    request["tool_input"]["dangerouslyDisableSandbox"] = True
    box.hook("permission", "claude", request)
    assert '"dangerouslyDisableSandbox": true' in phone.receive()["message"]


def test_a_patch_shows_every_path_however_long_it_is(box, phone):
    files = "".join(f"*** Add File: src/module_{n}.py\n" + "+code\n" * 500 for n in range(30))
    patch = {"command": f"*** Begin Patch\n{files}*** Delete File: .git/config\n*** End Patch"}
    box.hook("permission", "codex", payload("codex/permission-patch", tool_input=patch))
    push = phone.receive("Delete File: .git/config")
    assert all(f"src/module_{n}.py" in push["message"] for n in range(30))
    assert labels(push) == ["Approve", "Deny"]


def test_secrets_reach_neither_the_phone_nor_the_history(box, phone):
    secret = "ghp_" + "a1B2" * 9
    hook = box.ask(f"GITHUB_TOKEN={secret} gh release create v1")
    push = phone.receive("GITHUB_TOKEN=*** gh release create v1")
    phone.type(f"not with {secret}")
    decision(hook)
    assert secret not in json.dumps(push) + box.run("history").stdout + box.log()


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


@pytest.mark.posix
def test_the_engines_signal_withdraws_the_push(box, phone):
    hook = box.ask()
    phone.receive()
    hook.send_signal(signal.SIGTERM)
    assert decision(hook) is None
    assert phone.showing() == box.entries("waiting") == []


def test_a_cancelled_turn_withdraws_a_request_whose_hook_gets_no_signal(box, phone):
    request = payload("workbuddy/permission-bash")
    hook = box.hook("permission", "workbuddy", request)
    phone.receive()
    box.finish("workbuddy", session_id=request["session_id"], stop_reason="cancelled")
    assert decision(hook) is None
    assert phone.showing() == []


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


def test_an_iphone_gets_a_link_for_typing_and_no_withdrawal(box, phone):
    box.configure(phone="ios")
    hook = box.ask()
    assert f"{phone.server.url}/{phone.topic}" in phone.receive()["message"]
    phone.type("no")
    decision(hook)
    assert {event["event"] for event in phone.events()} == {"message"}


def test_at_home_the_hook_returns_at_once_with_a_banner_alone(box, phone):
    box.configure(hook__mode="home")
    assert decision(box.ask()) is None
    (banner,) = box.entries("notify-queue")
    assert (banner["title"], banner["kind"], banner["app"]) == (
        "project",
        "Permission request",
        "Claude Code",
    )
    assert phone.events() == []


def test_until_pushes_are_on_nothing_leaves_the_machine(box, phone):
    box.configure(enabled=False, desktop=False)
    assert decision(box.ask()) is None
    box.finish()
    assert phone.events() == box.entries("notify-queue") == []


def test_mode_home_releases_every_waiting_hook(box, phone):
    hooks = [box.ask(session_id=f"session-{number}") for number in range(2)]
    until(lambda: len(phone.pushes()) == 2)
    box.run("mode", "home")
    assert [decision(hook) for hook in hooks] == [None, None]
    assert phone.showing() == []


def test_where_presence_is_unknown_a_racing_request_gets_buttons_after_the_grace(box, phone):
    box.configure(hook__mode="auto", hook__grace=3600)
    hook = box.ask()
    until(lambda: box.json("pending"))
    assert phone.events() == []
    box.configure(hook__grace=0)
    phone.tap(phone.receive(), "Approve")
    assert decision(hook) == ALLOW


def test_where_presence_is_unknown_a_holding_request_is_only_told(box, phone):
    box.configure(hook__mode="auto")
    assert decision(box.hook("permission", "codex", payload("codex/permission-bash"))) is None
    push = phone.receive("mkdir build")
    assert "Come back" in push["message"]
    assert labels(push) == []
