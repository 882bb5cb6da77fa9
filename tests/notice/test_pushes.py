"""What the phone shows of real payloads."""

import json

import pytest

from tests.support.ntfy import code, labels
from tests.support.sandbox import PAYLOADS, bash, decision, payload

ALLOW = {"behavior": "allow"}


def test_a_tap_on_approve_allows_it_and_costs_one_push(box, phone):
    transcript = str(PAYLOADS / "claude/transcript.jsonl")
    hook = box.hook(
        "permission", "claude", payload("claude/permission-bash-rule", transcript_path=transcript)
    )
    push = phone.receive()
    assert push["title"] == "Create an empty notes file"
    assert push["message"] == (
        "Permission request · npm test\nClaude Code\n\n"
        "Always Approve allows: `npm test *` in this project\n\n"
        f"Why: Run the tests\n\nproject · {code(push)}"
    )
    assert (labels(push), push["priority"]) == (["Approve", "Always Approve", "Deny"], 4)
    phone.tap(push, "Approve")
    assert decision(hook) == ALLOW
    assert len(phone.events()) == 1
    assert box.entries("waiting") == box.entries("notify-queue") == []


def test_it_speaks_chinese(box, phone):
    box.configure(language="zh")
    box.hook("permission", "claude", payload("claude/permission-edit"))
    push = phone.receive()
    assert push["message"].startswith(
        "权限申请 · 编辑 app.py (+1 -1)\nClaude Code\n\n"
        "始终批准将允许：本会话中的所有编辑\n\n- hello\n+ hello, world"
    )
    assert labels(push) == ["批准", "始终批准", "拒绝"]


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
    assert labels(push) == ["Deny", "More"]
    assert "only the terminal can approve" in push["message"]


def test_a_write_of_ten_megabytes_keeps_approve_and_says_how_much_is_left_out(box, phone):
    written = {"file_path": "/home/dev/project/big.txt", "content": "line of text\n" * 800_000}
    hook = box.hook("permission", "claude", payload("claude/permission-write", tool_input=written))
    push = phone.receive("Write big.txt (+800000)")
    assert "more characters not shown" in push["message"]
    phone.tap(push, "Approve")
    assert decision(hook) == ALLOW


def test_an_edit_shows_only_the_lines_that_change(box, phone):
    context = "".join(f"line {number}\n" for number in range(200))
    edit = {"file_path": "/a.py", "old_string": context + "end", "new_string": context + "drop_tables()\nend"}
    box.hook("permission", "claude", payload("claude/permission-edit", tool_input=edit))
    phone.receive("\n\n+ drop_tables()\n\n")


def test_an_argument_that_lifts_the_sandbox_is_shown(box, phone):
    request = bash("ls")
    request["tool_input"]["dangerouslyDisableSandbox"] = True
    box.hook("permission", "claude", request)
    assert "ls\ndangerouslyDisableSandbox: true" in phone.receive()["message"]


def test_a_patch_shows_every_path_however_long_it_is(box, phone):
    files = "".join(f"*** Add File: src/module_{n}.py\n" + "+code\n" * 500 for n in range(30))
    patch = {"command": f"*** Begin Patch\n{files}*** Delete File: .git/config\n*** End Patch"}
    box.hook("permission", "codex", payload("codex/permission-patch", tool_input=patch))
    push = phone.receive(".git/config")
    assert all(f"src/module_{n}.py" in push["message"] for n in range(30))
    assert labels(push) == ["Approve", "Deny", "More"]


def test_secrets_reach_neither_the_phone_nor_the_history(box, phone):
    secret = "ghp_" + "a1B2" * 9
    hook = box.ask(f"GITHUB_TOKEN={secret} gh release create v1")
    push = phone.receive("GITHUB_TOKEN=*** gh release create v1")
    phone.type(f"not with {secret}")
    decision(hook)
    assert secret not in json.dumps(push) + box.run("history").stdout + box.log()


def test_a_huge_plan_goes_in_four_parts_and_keeps_approve(box, phone):
    box.hook(
        "permission", "claude", payload("claude/permission-plan", tool_input={"plan": "步骤。" * 30_000})
    )
    assert "more characters not shown" in phone.receive("Part 4/4")["message"]
    assert "Approve" in labels(phone.receive("Read the 4"))


@pytest.mark.parametrize("mode", ["home", "out", "auto"])
def test_done_reaches_the_phone_in_every_mode(box, phone, mode):
    box.configure(hook__mode=mode)
    box.finish()
    (push,) = phone.pushes()
    output = "All done.\n\nI created a.txt and updated app.py."
    assert push["message"] == f"Done\nClaude Code\n\n{output}\n\nproject · {code(push)}"
    assert labels(push) == []
    assert [banner["kind"] for banner in box.entries("notify-queue")] == ["Done"]


def test_the_last_output_is_cut_to_a_thousand_characters(box, phone):
    box.finish(last_assistant_message="字" * 5000)
    assert 950 < phone.receive()["message"].count("字") <= 1000


def test_over_ssh_the_last_line_names_the_host(box, phone):
    box.finish(env={"SSH_CONNECTION": "127.0.0.1 1 127.0.0.1 22"})
    assert "\nproject @ " in phone.receive()["message"]
