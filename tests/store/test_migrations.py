"""What commit 3b53819 stored opens whole.

payloads/format-1.json has the files that its commands and hooks wrote, with paths as placeholders.
"""

import hashlib
import json
import os
import re
import sys
import time

import pytest

from tests.support.ntfy import code
from tests.support.sandbox import bash, decision, payload
from tests.support.waiting import until

pytestmark = pytest.mark.posix  # the hook lines are for sh

STORED = payload("format-1")
WRITTEN_AT = json.loads(STORED["files"]["data/history.jsonl"].splitlines()[-1])["time"]


@pytest.fixture
def phone(box, server, subscribe):
    """Unpacks the old files as if they had been written a minute ago."""
    shift = time.time() - 60 - WRITTEN_AT
    phone = subscribe(server)

    def filled(text):
        text = re.sub(r"\{KEY (.+?)\}", lambda found: key_of(box.root / found[1]), text)
        text = re.sub(r"\b1\d{9}\.\d+", lambda found: str(float(found[0]) + shift), text)
        places = {
            "{ROOT}": box.root,
            "{PYTHON}": sys.executable,
            "{SERVER}": server.url,
            "format-1-topic": phone.topic,
        }
        for placeholder, value in places.items():
            text = text.replace(placeholder, str(value))
        return text

    for name, text in STORED["files"].items():
        file = box.root / filled(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(filled(text), encoding="utf-8")
    return phone


def key_of(path):
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def stored(name):
    return json.loads(STORED["files"][name])


def test_the_config_the_history_the_sessions_and_the_task_numbers(box, phone):
    config = box.json("config")
    assert (config["hook.mode"], config["hook.grace"], config["reply.enabled"]) == ("out", 20, True)

    written = [json.loads(line) for line in (box.data / "history.jsonl").read_bytes().splitlines()]
    assert len(written) > 5
    assert box.json("history") == written

    sessions = {each["code"]: each for each in box.json("sessions")}
    its_codes = stored("data/codes.json")["sessions"]
    assert (sessions[its_codes["claude_done"]]["title"], sessions[its_codes["claude_done"]]["state"]) == (
        "Write the parser",
        "done",
    )
    assert sessions[its_codes["claude_failed"]]["state"] == "failed"
    assert len(sessions) == sum(name.startswith("data/sessions/") for name in STORED["files"])

    assert "Task #3 " in box.run("run", "--", sys.executable, "-V").stderr


def test_parked_pushes_are_sent(box, phone):
    box.daemon()
    assert phone.receive("This ending was parked.")["message"].startswith("Done\nClaude Code")
    assert "Come back" in phone.receive("make deploy")["message"]
    until(lambda: [entry["result"] for entry in box.json("history")[-2:]] == ["pushed", "pushed"])


@pytest.mark.parametrize("with_code", [True, False])
def test_a_session_is_continued_under_its_code_and_its_permissions(box, phone, with_code):
    for parked in (box.data / "outbox").iterdir():
        parked.unlink()
    box.script("claude", "print(json.dumps({'type': 'result', 'result': ' '.join(sys.argv[-4:])}))")
    its_code = stored("data/last_session.json")["code"]
    box.daemon()
    time.sleep(1)  # text from the second in which the config was written may predate its switch
    phone.type(f"{its_code} Carry on" if with_code else "Carry on")
    assert code(phone.receive("--resume done --permission-mode plan")) == its_code


def test_its_hook_lines_still_approve(box, phone):
    settings = json.loads((box.root / ".claude/settings.json").read_bytes())
    line = settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"]
    (stdin := box.root / "stdin").write_text(json.dumps(bash("git push --tags")))
    with stdin.open() as file:
        hook = box.spawn(["/bin/sh", "-c", line], stdin=file)
    phone.tap(phone.receive("git push --tags"), "Approve")
    assert decision(hook) == {"behavior": "allow"}


@pytest.mark.parametrize("upgraded", [False, True])
def test_uninstalling_gives_the_files_back(box, phone, upgraded):
    codex = (box.root / ".codex/config.toml").read_bytes()
    if upgraded:
        box.run("install-hooks")
        assert (box.root / ".codex/config.toml").read_bytes() == codex  # or Codex would ask for trust again
    box.run("uninstall", "--purge")
    assert {name: (box.root / name).read_text() for name in STORED["before_install"]} == STORED[
        "before_install"
    ]
    assert list((box.root / ".dsh").iterdir()) == []
    assert not box.data.exists()
