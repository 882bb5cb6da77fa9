"""a4agent run, with plain commands and stand-in engines. The real ones are in e2e/."""

import json
import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from a4agent_cli import tasks
from a4agent_cli.engines.definition import Engine, Headless, Launch, Progress
from a4agent_cli.events import Activity, Session
from a4agent_cli.store import running
from a4agent_cli.tasks.output import Streams
from a4agent_cli.tasks.report import Report
from tests.support.sandbox import A4AGENT, bash, payload
from tests.support.waiting import until


def python(source):
    return ["--", sys.executable, "-c", source]


def test_done_streams_the_output_and_pushes_its_end(box, phone):
    task = box.start(
        "run", *python("print('first'); input(); print('\\x1b[1m10%\\r100%\\x1b[0m')"), stdin=subprocess.PIPE
    )
    assert task.stdout.readline() == "first\n"
    task.communicate("\n")
    assert task.returncode == 0
    assert phone.receive()["message"].startswith("Done\nTask #1 · python")
    assert "\n\nfirst\n100%\n\n" in phone.pushes()[0]["message"]


def test_failed_keeps_the_exit_code_and_the_real_error(box, phone):
    box.configure(max_bytes=1400, desktop=False)
    source = "import sys; sys.stdout.buffer.write('日志'.encode() * 9000); print(); sys.exit('disk on fire')"
    assert box.run("run", *python(source), check=False).returncode == 1
    assert "disk on fire" in phone.receive("Failed")["message"]
    assert box.run("run", *python("exit(7)"), check=False).returncode == 7
    assert [banner["kind"] for banner in box.entries("notify-queue")] == ["Failed", "Failed"]


STUBBORN_TREE = """
import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
orphaning = f"import subprocess; subprocess.Popen({sleeper}, start_new_session=True)"
subprocess.run([sys.executable, "-c", orphaning])
del os.environ["A4AGENT_TASK"]
subprocess.Popen(sleeper)
print("ready")
time.sleep(600)
"""


def test_a_timeout_ends_the_whole_tree_with_its_orphans(box, phone):
    assert box.run("run", "--timeout", "2", *python(STUBBORN_TREE), check=False).returncode == 124
    phone.receive("Timed out")
    assert box.processes() == []


@pytest.mark.posix
def test_ctrl_c_cancels_it(box, phone):
    box.configure(events__cancelled=True)
    task = box.start("run", *python(STUBBORN_TREE))
    assert task.stdout.readline() == "ready\n"
    task.send_signal(signal.SIGINT)
    assert task.wait(20) == 130
    phone.receive("Cancelled")
    assert box.processes() == []


def test_a_server_left_in_the_background_does_not_hold_the_ending_up(box, phone):
    server = [sys.executable, "-c", "import time\nwhile True: print('tick'); time.sleep(0.05)"]
    assert box.start("run", *python(f"import subprocess; subprocess.Popen({server})")).wait(20) == 0
    phone.receive("Done")


def test_a_stop_from_the_phone_cancels_that_task_alone(box, home):
    first = box.start("run", *python(STUBBORN_TREE))
    assert first.stdout.readline() == "ready\n"
    second = box.start("run", *python("print('ready'); input()"), stdin=subprocess.PIPE)
    assert second.stdout.readline() == "ready\n"

    assert running.request_stop(home, 1)
    assert (first.stderr.read(), first.wait()) == ("Task #1 was cancelled.\n", 130)
    assert second.communicate("\n")[1] == "Task #2 is done.\n"
    assert [running.request_stop(home, number) for number in (0, 1, 2, 3)] == [False] * 4
    until(lambda: not box.processes())


@pytest.mark.parametrize(
    ("known", "told", "announced", "ended"),
    [
        ("", "", [("task", "starts")], "task"),
        ("", "new", [("task", "starts"), ("task", "closes")], "claude"),
        ("old", "old", [("claude", "starts")], "claude"),
    ],
)
def test_a_task_is_announced_under_the_id_that_it_ends_with(box, home, known, told, announced, ended):
    headless = Headless(None, lambda line: Progress(session=told, outcome="success"))
    session = Session("claude", "Claude Code", known, str(box.project))
    task = tasks.Task(session, python("print({})")[1:], headless=headless)
    events = []
    ending, _ = tasks.run(home, task, Streams(), None, threading.Event(), events.append)

    activities = {Activity(starts_turn=True): "starts", Activity(closes=True): "closes"}
    assert [(event.session.engine, activities[event.what]) for event in events] == announced
    assert {(event.session.task, event.session.pid) for event in events} == {(1, os.getpid())}
    assert ending.session.engine == ended
    assert ending.session.id == (told or events[0].session.id)


def test_tasks_at_the_same_time_get_their_own_numbers(box):
    tasks = [box.start("run", *python("")) for _ in range(5)]
    assert sorted(task.communicate()[1] for task in tasks) == [f"Task #{n} is done.\n" for n in range(1, 6)]


def test_memory_stays_flat_over_a_gigabyte(box):
    source = "import sys\nfor _ in range(1024): sys.stdout.buffer.write(b'x' * 2**20)\n"
    source += "print('written', file=sys.stderr); input()"
    task = box.start("run", *python(source), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    assert task.stderr.readline() == "written\n"
    assert psutil.Process(task.pid).memory_info().rss < 60 * 2**20


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--", "nope"], "not found"),
        (["--engine", "claude", "hi"], "not on PATH"),
        (["--engine", "workbuddy", "hi"], "no headless"),
        (["--engine", "claude", "hi", "--timeout", "5"], "before the prompt"),
    ],
)
def test_what_cannot_start_is_a_clear_error(box, arguments, cause):
    result = box.run("run", *arguments, check=False)
    assert result.returncode != 0
    assert cause in result.stderr


@pytest.mark.posix
@pytest.mark.parametrize(
    ("source", "error"),
    [
        (
            "print(json.dumps({'type': 'result', 'is_error': True, 'result': 'Out of credit'}))",
            "Out of credit",
        ),
        ("print('Not logged in', file=sys.stderr)", "Not logged in"),
    ],
)
def test_an_engine_that_exits_0_after_a_failure_has_failed(box, phone, source, error):
    box.script("qodercli", source)
    result = box.run("run", "--engine", "qoder", "Go", check=False)
    assert result.returncode == 1
    assert "{" not in result.stdout
    phone.receive(f"Failed\nTask #1 · Qoder\n\n{error}")


@pytest.mark.posix
def test_zcode_never_runs_in_yolo_and_its_prompt_stays_text(box):
    box.script("zcode", "print(json.dumps(sys.argv[1:]))")
    prompt = "- fix the --mode yolo; $(reboot)"
    assert json.loads(box.run("run", "--engine", "zcode", prompt).stdout) == [
        f"--prompt={prompt}",
        "--mode",
        "build",
    ]


def test_inside_a_task_requests_reach_the_phone_at_home_and_only_the_task_ends(box, phone):
    box.configure(hook__mode="home")
    calls = [("permission", json.dumps(bash("ls"))), ("stop", json.dumps(payload("claude/stop")))]
    source = f"import subprocess\nfor kind, stdin in {calls}:\n"
    source += f"    subprocess.run([{A4AGENT!r}, 'hook', kind, '--engine', 'claude'], input=stdin.encode())"
    task = box.start("run", *python(source))
    phone.tap(phone.receive("Permission request · ls\nTask #1 · Claude Code"), "Approve")
    assert '"allow"' in task.communicate()[0]
    until(lambda: not box.processes())
    assert [push["message"].split("\n")[0] for push in phone.pushes()] == ["Permission request · ls", "Done"]


def test_a_message_that_comes_in_fragments_is_told_whole():
    steps = [
        Progress("Let me ", is_fragment=True),
        Progress("look.", is_fragment=True),
        Progress(activity="ls"),
        Progress("All ", is_fragment=True),
        Progress(session="nothing to show"),
        Progress("done.", is_fragment=True),
        Progress(outcome="success"),
    ]
    report = Report()
    lines = (b"%d\n" % index for index in range(len(steps)))
    assert b"".join(report.render(steps.__getitem__, lines)) == b"Let me look.\n> ls\nAll done.\n"
    assert report.said == "All done."


def test_an_engine_gets_the_variables_that_it_asks_for(box, home, monkeypatch):
    launch = Launch(python("import os; print(os.environ['WANTED'])")[2:], variables=(("WANTED", "yes"),))
    headless = Headless(lambda *_: launch, read=None, reports_success=False)
    monkeypatch.setattr(Engine, "executable", lambda _: sys.executable)
    task = tasks.of_engine(Engine("any", "Any", "any", str, None, headless=headless), "Go")
    ending, _ = tasks.run(home, task, Streams(), None, threading.Event())
    assert ending.what.text == "yes"
