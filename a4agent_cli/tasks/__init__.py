"""Numbered tasks: run an engine headless, or any command, and report how it ended."""

import errno
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from a4agent_cli import other_programs
from a4agent_cli.engines.definition import Engine, Headless
from a4agent_cli.errors import Problem
from a4agent_cli.events import Activity, Event, Finished, Outcome, Session
from a4agent_cli.store import codes, log, running
from a4agent_cli.store.home import Home
from a4agent_cli.tasks import prompt as prompts
from a4agent_cli.tasks.output import Output, Streams
from a4agent_cli.tasks.tree import end_tree
from a4agent_cli.this_process import TASK_VARIABLE

EXIT_CODES = {"timeout": 124, "cancelled": 130}
BROKEN_PIPE = 141  # the exit code of a program that SIGPIPE has ended
LOST = "Some of the output could not be written"
READER_LEFT = "The program that read its output stopped before the end."
POLL = 0.1
GRACE = 2.0  # seconds that a task gets to tidy up, before it is killed
GRACE_ON_STOP = 0.5  # the phone is waiting to hear
LAST_OUTPUT = 0.25  # seconds that our reader gets to take the output of a task that was cut short


class Task(NamedTuple):
    session: Session  # its id is empty until the engine tells
    command: list[str]
    stdin: str = ""  # an engine's prompt, unless that is an argument
    headless: Headless | None = None
    variables: tuple[tuple[str, str], ...] = ()  # added to its environment


def of_command(command: list[str]) -> Task:
    name, *arguments = command
    if not (program := shutil.which(name)):
        raise Problem(f"{name} was not found, or is not a program. Check its spelling and PATH.")
    title = " ".join(word if word and " " not in word else f"'{word}'" for word in command)
    session = Session("task", os.path.basename(name), "", os.getcwd(), title)
    # Windows finds no .cmd file by its bare name. Elsewhere a program is to see its name as it was typed.
    return Task(session, [program, *arguments] if sys.platform == "win32" else command)


def of_engine(engine: Engine, prompt: str, resume: Session | None = None) -> Task:
    if not engine.headless:
        raise Problem(f"{engine.app} has no headless mode.")
    if not (program := engine.executable()):
        raise Problem(f"`{engine.program}` is not on PATH. Install {engine.app} first.")
    is_command_like = prompt.lstrip().startswith(("/", "!"))  # the engine would never show it to the model
    launch = engine.headless.launch(f"Task: {prompt}" if is_command_like else prompt, resume)
    command = other_programs.keeping_text([program, *launch.arguments])
    if resume:
        session = resume._replace(pid=0, cwd=resume.root)
    else:
        session = Session(engine.id, engine.app, "", os.getcwd(), prompt)
    return Task(session, command, launch.stdin, engine.headless, launch.variables)


def run(
    home: Home,
    task: Task,
    streams: Streams,
    timeout: float | None,
    cancel: threading.Event,
    on_start: Callable[[Event], object] = lambda event: None,
) -> tuple[Event, int]:
    """Run a task to its end. Returns the event that reports it, and the exit code.

    `on_start` hears that the task works. If that was under a provisional id, it also hears that id close.
    """
    number = codes.for_task(home)
    token = running.begin(home, number)
    deadline = time.monotonic() + (timeout or float("inf"))

    def session_with(session_id: str) -> Session:
        if session_id:
            return task.session._replace(id=session_id, task=number)
        return task.session._replace(engine="task", id=token, task=number)  # nothing to continue

    def announce(activity: Activity) -> None:
        try:
            on_start(Event(session_with(task.session.id)._replace(pid=os.getpid()), activity))
        except Exception as error:  # the task is running, and must be seen to its end
            log.failure(home, "announcing a task", error)

    def wait_for(is_done: Callable[[float], bool]) -> Outcome | None:
        """Returns what cut the wait short, if anything did."""
        while True:
            has_finished = is_done(POLL)
            if cancel.is_set() or running.is_stop_requested(home, token):
                return "cancelled"
            if has_finished:
                return None
            if time.monotonic() > deadline:
                return "timeout"

    output = Output(task.headless, streams)
    try:
        try:
            process = _start(task, token, streams, output)
            announce(Activity(starts_turn=True))
            if interruption := wait_for(partial(_has_exited, process)):
                grace = GRACE_ON_STOP if running.is_stop_requested(home, token) else GRACE
                end_tree(process, TASK_VARIABLE, token, grace)
            status = process.wait()
        finally:
            output.mark_end()
        if interruption:
            output.is_drained(LAST_OUTPUT)
        else:
            interruption = wait_for(output.is_drained)
    finally:
        record = running.end(home, token)

    seen_by_hook = record.session if task.headless else ""
    session_id = task.session.id or output.report.session or seen_by_hook
    if session_id != task.session.id:
        announce(Activity(closes=True))
    ending, exit_code = _ending(task, interruption, status, output)
    return Event(session_with(session_id), ending), exit_code


def _start(task: Task, token: str, streams: Streams, output: Output) -> "subprocess.Popen[bytes]":
    if task.stdin:
        stdin = subprocess.PIPE
    elif task.headless and not streams.stdin:
        stdin = subprocess.DEVNULL
    else:
        stdin = None

    def spawn(command: list[str]) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            command,
            cwd=task.session.cwd,
            env=_environment(token) | dict(task.variables),
            stdin=stdin,
            stdout=output.stdout.inlet,
            stderr=output.stderr.inlet,
            close_fds=sys.platform == "win32",  # elsewhere they hold a shell's <(…) or make's job server
            creationflags=other_programs.NO_WINDOW,
        )

    try:
        process = spawn(task.command)
    except OSError as error:
        if error.errno != errno.ENOEXEC or sys.platform == "win32":
            raise Problem(f"{task.command[0]} could not be started: {error}.") from error
        process = spawn(["/bin/sh", "-c", '"$@"', "sh", *task.command])  # a script with no #! line
    if process.stdin:
        threading.Thread(target=prompts.feed, args=(process.stdin, task.stdin, streams), daemon=True).start()
    return process


def _environment(token: str) -> dict[str, str]:
    environment = {"PYTHONUNBUFFERED": "1", **os.environ, TASK_VARIABLE: token}
    # In the C locale, Python has set LC_CTYPE for itself.
    if "LC_CTYPE" in environment and (given := other_programs.environment_of(os.getpid())):
        del environment["LC_CTYPE"]
        if "LC_CTYPE" in given:
            environment["LC_CTYPE"] = given["LC_CTYPE"]
    return environment


def _has_exited(process: "subprocess.Popen[bytes]", timeout: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(timeout)
    return process.returncode is not None


def _ending(task: Task, interruption: Outcome | None, status: int, output: Output) -> tuple[Finished, int]:
    status = 128 - status if status < 0 else status  # as shells report a signal
    if not interruption and (failure := output.failure()):
        text = f"{output.tail()}\n{LOST}: {failure.strerror}.".strip()
        if status == BROKEN_PIPE:
            status = 1  # the pipe that broke was ours
        return Finished("failed", text, is_log=True), status or 1

    outcome = interruption or _judge(task, status, output)
    exit_code = EXIT_CODES.get(outcome, status or int(outcome == "failed"))
    words = output.report.error if outcome == "failed" else output.report.said
    if words:
        return Finished(outcome, words), exit_code
    lines = [output.tail()]
    if output.has_lost_reader():
        lines.append(READER_LEFT)
    if outcome == "failed" and status:
        lines.append(f"Exit code {status}")
    return Finished(outcome, "\n".join(lines), is_log=True), exit_code


def _judge(task: Task, status: int, output: Output) -> Outcome:
    """Several engines exit 0 after a failure, so their own word counts too."""
    is_unconfirmed = task.headless and task.headless.reports_success and not output.report.outcome
    return "failed" if status or is_unconfirmed else output.report.outcome or "success"
