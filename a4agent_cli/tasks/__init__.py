"""Numbered tasks: run an engine headless, or any command, and report how it ended."""

import os
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from typing import IO, NamedTuple

from a4agent_cli.engines.protocol import Engine, Headless
from a4agent_cli.errors import Problem
from a4agent_cli.events import Event, Finished, Outcome, Session
from a4agent_cli.other_programs import NO_WINDOW, refuse_batch_text
from a4agent_cli.store import codes, running
from a4agent_cli.store.home import Home
from a4agent_cli.tasks.output import Output, Streams
from a4agent_cli.tasks.tree import end_tree

EXIT_CODES = {"timeout": 124, "cancelled": 130}


class Task(NamedTuple):
    session: Session  # its id is empty until the engine tells
    command: list[str]
    stdin: str | None = None  # None passes our own on
    headless: Headless | None = None


def of_command(command: list[str]) -> Task:
    if not (program := shutil.which(command[0])):
        raise Problem(f"{command[0]} was not found, or is not a program. Check its spelling and PATH.")
    title = " ".join(word if word and " " not in word else f"'{word}'" for word in command)
    return Task(
        Session("task", os.path.basename(command[0]), "", os.getcwd(), title), [program, *command[1:]]
    )


def of_engine(engine: Engine, prompt: str, resume: Session | None = None) -> Task:
    if not engine.headless:
        raise Problem(f"{engine.app} has no headless mode.")
    if not (program := engine.executable()):
        raise Problem(f"`{engine.program}` is not on PATH. Install {engine.app} first.")
    is_command_like = prompt.lstrip().startswith(("/", "!"))  # the engine would never show it to the model
    arguments, stdin = engine.headless.launch(f"Task: {prompt}" if is_command_like else prompt, resume)
    refuse_batch_text([program, *arguments])
    session = (
        resume._replace(pid=0, cwd=resume.root)
        if resume
        else Session(engine.id, engine.app, "", os.getcwd(), prompt)
    )
    return Task(session, [program, *arguments], stdin, engine.headless)


def run(
    home: Home, task: Task, streams: Streams, timeout: float | None, cancel: threading.Event
) -> tuple[Event, int]:
    """Run a task to its end. Returns the event that reports it, and the exit code."""
    number = codes.for_task(home)
    token = running.begin(home, number)
    try:
        process = _start(task, token)
        output = Output(process, task.headless, streams)
        if interruption := _wait(process, timeout, cancel):
            end_tree(process, running.VARIABLE, token)
        status = process.wait()
        output.drain()
    finally:
        seen_by_hook = running.note(home, token, ended_at=time.time()).get("session", "")

    outcome = interruption or _judge(task, status, output)
    session_id = task.session.id or output.session or (task.headless and seen_by_hook)
    session = task.session._replace(id=session_id or "", task=number)
    if not session_id:  # nothing to continue
        session = session._replace(engine="task", id=token)
    status = 128 - status if status < 0 else status  # as shells report a signal
    exit_code = EXIT_CODES.get(outcome, status or int(outcome == "failed"))
    return Event(session, _ending(outcome, status, output)), exit_code


def _start(task: Task, token: str) -> "subprocess.Popen[bytes]":
    env = {"PYTHONUNBUFFERED": "1", **os.environ, running.VARIABLE: token}
    pipe = subprocess.PIPE
    try:
        stdin = None if task.stdin is None else pipe
        process = subprocess.Popen(
            task.command,
            cwd=task.session.cwd,
            env=env,
            stdin=stdin,
            stdout=pipe,
            stderr=pipe,
            creationflags=NO_WINDOW,
        )
    except OSError as error:
        raise Problem(f"{task.command[0]} could not be started: {error}.") from error
    if process.stdin:
        threading.Thread(target=_feed, args=(process.stdin, task.stdin), daemon=True).start()
    return process


def _feed(pipe: IO[bytes], text: str) -> None:
    with suppress(OSError), pipe:
        pipe.write(text.encode(errors="replace"))


def _wait(
    process: "subprocess.Popen[bytes]", timeout: float | None, cancel: threading.Event
) -> Outcome | None:
    began = time.monotonic()
    while not cancel.is_set():
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
            return "cancelled" if cancel.is_set() else None
        if timeout and time.monotonic() - began > timeout:
            return "timeout"
    return "cancelled"


def _judge(task: Task, status: int, output: Output) -> Outcome:
    """Several engines exit 0 after a failure, so their own word counts too."""
    is_unconfirmed = task.headless and task.headless.reports_success and not output.outcome
    return "failed" if status or is_unconfirmed else output.outcome or "success"


def _ending(outcome: Outcome, status: int, output: Output) -> Finished:
    if text := output.error if outcome == "failed" else output.said:
        return Finished(outcome, text)
    exit_note = f"\nExit code {status}" if outcome == "failed" and status else ""
    return Finished(outcome, output.tail() + exit_note, is_log=True)
