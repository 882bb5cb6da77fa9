"""A command does under `a4agent run` what it would do alone."""

import json
import os
import random
import select
import signal
import subprocess
import sys

import pytest

from a4agent_cli import other_programs
from a4agent_cli.errors import Problem
from a4agent_cli.tasks import decoding, forward
from a4agent_cli.tasks.pipe import Pipe
from tests.support.waiting import until

COUNT = "for number in range(100_000): print(number)"
ENDLESS = (
    "import os, signal\nsignal.signal(signal.SIGPIPE, signal.SIG_DFL)\nwhile True: os.write(1, b'y\\n' * 999)"
)
ECHO_PROMPT = "print(json.dumps({'type': 'result', 'result': repr(sys.stdin.read())}))"


def run(box, source, *options, **streams):
    return box.start("run", *options, "--", sys.executable, "-c", source, **streams)


def is_full(inlet):
    return not select.select([], [inlet], [], 0)[1]


@pytest.mark.linux
@pytest.mark.parametrize("source", ["print('one line')", ENDLESS], ids=["short", "endless"])
def test_output_to_a_full_disk_fails_the_task(box, phone, source):
    with open("/dev/full", "w") as full:
        task = run(box, source, stdout=full)
    assert "No space left on device" in task.communicate(timeout=30)[1]
    assert task.returncode == 1
    assert "No space left on device" in phone.receive("Failed")["message"]


@pytest.mark.linux
def test_a_full_stderr_that_the_command_never_uses_changes_nothing(box):
    with open("/dev/full", "w") as full:
        assert run(box, "print('fine')", stderr=full).wait(30) == 0


@pytest.mark.posix
def test_a_reader_that_goes_away_ends_the_command(box, phone):
    task = run(box, ENDLESS)
    task.stdout.readline()
    task.stdout.close()
    assert task.wait(30) == 128 + signal.SIGPIPE
    assert task.stderr.read() == "Task #1 failed.\n"
    assert "stopped before the end" in phone.receive("Failed")["message"]


@pytest.mark.parametrize(("status", "kind"), [(0, "Done"), (3, "Failed")])
def test_a_command_that_outlives_its_reader_keeps_its_own_result(box, phone, status, kind):
    source = f"import os; input(); os.write(1, b'unread'); raise SystemExit({status})"
    task = run(box, source, stdin=subprocess.PIPE)
    task.stdout.close()
    print(file=task.stdin, flush=True)
    assert task.wait(30) == status
    assert "stopped before the end" in phone.receive(kind)["message"]


@pytest.mark.posix
def test_an_engine_finishes_its_work_though_nobody_reads_its_progress(box, phone):
    chatter = "for number in range(20_000): print('step', number)"
    box.script("qodercli", f"{chatter}\n{ECHO_PROMPT}")
    task = box.start("run", "--engine", "qoder", "Go")
    task.stdout.close()
    assert task.wait(30) == 0
    assert "'Go'" in phone.receive("Done")["message"]


@pytest.mark.posix
def test_an_agents_words_reach_a_terminal_as_text_and_a_file_as_they_are(box):
    words = "a\x1b]52;c;eA==\x07\x9b2J\rb"
    box.script("qodercli", f"print(json.dumps({{'type': 'result', 'result': {words!r}}}))")
    keyboard, terminal = os.openpty()
    with open(keyboard, "rb") as screen, open(terminal):
        box.run("run", "--engine", "qoder", "Go", stdout=terminal)
        assert screen.readline() == rb"a\x1b]52;c;eA==\x07\x9b2J\rb" + b"\r\n"
    with open(box.root / "out", "w") as file:
        box.run("run", "--engine", "qoder", "Go", stdout=file)
    assert (box.root / "out").read_bytes() == f"{words}\n".encode()


@pytest.mark.posix
def test_a_non_blocking_pipe_gets_every_line(box):
    outlet, inlet = os.pipe()
    os.set_blocking(inlet, False)
    task = run(box, COUNT, stdout=inlet)
    until(lambda: is_full(inlet))
    os.close(inlet)
    with open(outlet) as lines:
        assert list(map(int, lines)) == list(range(100_000))
    assert task.wait(30) == 0


@pytest.mark.posix
def test_joined_streams_keep_their_order(box):
    source = "import os\nfor number in range(5000): os.write(1 + number % 2, b'%d\\n' % number)"
    lines = run(box, source, stderr=subprocess.STDOUT).communicate(timeout=30)[0].splitlines()
    assert lines == [*map(str, range(5000)), "Task #1 is done."]


def test_a_background_job_lives_on_and_its_output_arrives(box):
    job = "import os, sys, time\nwhile not os.path.exists('go'): time.sleep(0.02)\n"
    job += "print('late'); print('later', file=sys.stderr)"
    task = run(box, f"import subprocess; subprocess.Popen({[sys.executable, '-c', job]})")
    assert task.wait(30) == 0
    (box.project / "go").touch()
    assert task.communicate(timeout=30) == ("late\n", "Task #1 is done.\nlater\n")
    until(lambda: not box.processes())


@pytest.mark.posix
def test_descriptors_the_locale_and_the_programs_name_are_inherited(box):
    (box.bin / "sh").symlink_to("/bin/sh")
    outlet, inlet = os.pipe()
    line = f'echo "$0 ${{LC_CTYPE-unset}}" > /dev/fd/{inlet}'
    box.run("run", "--", "sh", "-c", line, pass_fds=[inlet], env={"LANG": "C"})
    os.close(inlet)
    with open(outlet) as written:
        assert written.read() == "sh unset\n"


@pytest.mark.posix
def test_a_script_with_no_first_line_runs_as_in_a_shell(box):
    (box.project / "build").write_text('echo "$1"')
    (box.project / "build").chmod(0o755)
    assert box.run("run", "--", "./build", "a b").stdout == "a b\n"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("piped", "tail"), [("", ""), ("+ 登录\n" * 30_000, "\n\n")], ids=["nothing", "a diff"]
)
def test_what_is_piped_in_follows_the_prompt(box, piped, tail):
    box.script("qodercli", ECHO_PROMPT)
    shown = box.run("run", "--engine", "qoder", "Review this", input=piped).stdout
    assert shown.strip() == repr(f"Review this{tail}{piped}")


@pytest.mark.posix
def test_a_stdin_that_stays_silent_is_given_up_aloud(box):
    box.script("qodercli", ECHO_PROMPT)
    task = box.start("run", "--engine", "qoder", "Go", stdin=subprocess.PIPE)
    assert task.wait(60) == 0
    assert task.stdout.read() == "'Go'\n"
    assert "nothing came on stdin" in task.stderr.read()


@pytest.mark.posix
@pytest.mark.parametrize("source", [ENDLESS, "print('x' * 70_000)"], ids=["still writing", "has exited"])
def test_with_its_output_stalled_a_task_still_times_out(box, phone, source):
    task = run(box, source, "--timeout", "2", stderr=subprocess.STDOUT)
    assert task.wait(30) == 124
    phone.receive("Timed out")


@pytest.mark.posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_the_phone_hears_of_a_signal_even_with_the_output_stalled(box, phone, name):
    outlet, inlet = os.pipe()
    with open(outlet), open(inlet, "w"):
        task = run(box, ENDLESS, stdout=inlet, stderr=inlet)
        until(lambda: is_full(inlet))
        task.send_signal(getattr(signal, name))
        assert task.wait(30) == 130
    assert name in phone.receive("Failed")["message"]


@pytest.mark.linux
def test_the_phone_hears_of_a_terminal_that_hangs_up(box, phone):
    keyboard, terminal = os.openpty()
    login = (
        "import os, sys; os.setsid(); os.open(os.ttyname(0), os.O_RDWR); os.execv(sys.argv[1], sys.argv[1:])"
    )
    command = [
        *box.program,
        "run",
        "--",
        sys.executable,
        "-c",
        "print('ready'); import time; time.sleep(600)",
    ]
    task = box.spawn(
        [sys.executable, "-c", login, *command], stdin=terminal, stdout=terminal, stderr=terminal
    )
    with open(keyboard, "rb") as screen, open(terminal):
        assert screen.readline() == b"ready\r\n"
    assert task.wait(30) == 130
    assert "SSH connection dropped" in phone.receive("Failed")["message"]


def test_any_bytes_pass_whole_however_the_reads_fall(box, monkeypatch):
    chance = random.Random(11)
    for _ in range(50):
        monkeypatch.setattr(forward, "CHUNK", chance.randint(1, 40))
        data = chance.randbytes(chance.randint(0, 300))
        with open(box.root / "out", "wb", buffering=0) as target:
            pipe = Pipe(target)
            os.write(pipe.inlet, data)
            pipe.mark_end()
            assert pipe.is_drained(20)
        assert (box.root / "out").read_bytes() == pipe.kept == data


def test_on_a_gbk_system_both_encodings_are_read(monkeypatch):
    monkeypatch.setattr(decoding, "system_encoding", lambda: "gbk")
    pieces = ["构建完成\n".encode()[:4], "构建完成\n".encode()[4:], "测试失败\n".encode("gbk")]
    assert b"".join(decoding.as_utf8(iter(pieces))).decode() == "构建完成\n测试失败\n"


NPM_SHIM = r"""@ECHO off
IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
)
endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\codex\codex.js" %*
"""


@pytest.mark.posix
def test_text_goes_around_npms_batch_file_and_through_no_other(box):
    text = 'Ship it! 100% "sure" & more\n'
    shim = box.bin / "codex.cmd"
    shim.write_text(NPM_SHIM, newline="\r\n")
    box.script("node.exe", "print(json.dumps(sys.argv[1:]))")
    received = json.loads(other_programs.output_of(str(shim), text, timeout=30))
    assert received == [str(box.bin / "node_modules/codex/codex.js"), text]

    shim.write_text("@other %*")
    with pytest.raises(Problem, match="Reword"):
        other_programs.output_of(str(shim), text, timeout=30)
