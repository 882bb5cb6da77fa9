"""sessions and go. A real tmux is in e2e/."""

import json
import os
import sys

from tests.support.ntfy import code
from tests.support.sandbox import decision, payload


def prompt(box, title, **options):
    box.finish(
        session_id=title, hook_event_name="UserPromptSubmit", prompt=title, cwd=str(box.project), **options
    )


def states(box):
    return {each["title"]: (each["state"], each["live"]) for each in box.json("sessions")}


def test_each_state_with_those_that_wait_on_top(box, phone):
    (box.project / ".git").mkdir()
    (box.project / ".git/HEAD").write_text("ref: refs/heads/fix/tax\n")
    for title in ("works", "ends", "fails", "waits", "closes"):
        prompt(box, title)
    box.finish(session_id="ends")
    decision(box.hook("stop", "claude", payload("claude/stop-failure", session_id="fails")))
    box.finish(session_id="closes", hook_event_name="SessionEnd")
    hook = box.ask(session_id="waits", cwd=str(box.project))
    push = phone.receive("git push")

    assert list(states(box).items()) == [
        ("waits", ("waiting", True)),
        ("works", ("working", True)),
        ("fails", ("failed", True)),
        ("ends", ("done", True)),
        ("closes", ("done", False)),
    ]
    first = box.json("sessions")[0]
    assert (first["engine"], first["folder"], first["branch"]) == ("claude", str(box.project), "fix/tax")
    assert first["requests"] == [code(push)]
    assert box.run("sessions", "--line").stdout == "1 waiting, 1 working, 1 failed, 1 done\n"
    assert "project (fix/tax)" in box.run("sessions").stdout

    phone.tap(push, "Approve")
    decision(hook)
    assert states(box)["waits"] == ("working", True)


def test_a_session_that_died_without_a_word_is_not_working_for_ever(box):
    engine = box.spawn([sys.executable, "-c", "import time; time.sleep(600)"])
    prompt(box, "killed", env={"CLAUDE_PID": str(engine.pid)})
    prompt(box, "alive", env={"CLAUDE_PID": str(os.getpid())})
    prompt(box, "silent")
    engine.kill()
    engine.wait()
    for file in box.data.glob("sessions/*.json"):
        record = json.loads(file.read_bytes())
        file.write_text(json.dumps(record | {"heard_at": record["heard_at"] - 4 * 3600}))
    assert states(box) == {
        "alive": ("working", True),
        "killed": ("failed", False),
        "silent": ("failed", False),
    }


def test_two_live_sessions_with_one_title_are_told_apart(box, phone):
    for name in ("tax", "cart"):
        (git := box.root / name / ".git").mkdir(parents=True)
        (git / "HEAD").write_text(f"ref: refs/heads/fix/{name}\n")
        box.finish(session_id=name, hook_event_name="UserPromptSubmit", prompt="/ship", cwd=str(git.parent))
    box.finish(session_id="tax", cwd=str(box.root / "tax"))
    assert "fix/tax" in phone.receive()["title"]
    assert len(states(box)) == 2


def test_go_says_why_it_cannot(box):
    assert "No session is waiting" in box.run("go", check=False).stderr
    assert "No session has the code Q87" in box.run("go", "q87", check=False).stderr


def test_history_and_pending_show_the_folder_and_fit_the_terminal(box, phone):
    prompt(box, "重构登录表单 " * 30)
    box.ask("echo " + "word " * 60, session_id="重构登录表单 " * 30, cwd=str(box.project))
    phone.receive()
    assert " · project · " in box.run("pending").stdout
    box.finish(session_id="重构登录表单 " * 30, last_assistant_message="word " * 100)
    lines = box.run("history", env={"COLUMNS": "80"}).stdout.splitlines()
    assert "project" in lines[0]
    assert max(len(line.encode("gbk")) for line in lines) <= 80 + 4  # GBK counts · and … as two
