"""The daemon: one instance for a data folder, which runs each job in a thread of its own."""

import os
import sys
import threading
import time
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import a4agent_cli
from a4agent_cli import this_process
from a4agent_cli.errors import Problem
from a4agent_cli.store import heartbeat, log
from a4agent_cli.store.files import Locked, is_locked, lock
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.daemon.job import Job

LOCK = "daemon.lock"
PATIENCE = 20
TERMINAL_VARIABLES = ("TMUX_PANE", "WINDOWID")  # the terminal that started us is no session's


def run(home: Home) -> None:
    """Serve until told to stop. After an upgrade, the new version carries on."""
    home.create()
    with ExitStack() as stack:
        try:
            stack.enter_context(lock(home.file(LOCK), timeout=0.5))
        except Locked:
            raise Locked("The daemon is running already. `a4agent daemon stop` ends it.") from None
        is_upgraded = _serve(home)
    if is_upgraded and sys.platform == "win32":
        this_process.detach(arguments(home))
    elif is_upgraded:  # the same process, so that a service manager keeps track of it
        os.execv(sys.executable, command_line(home))
    else:
        from a4agent_cli.daemon import background

        background.start_if_needed(home)


def start(home: Home) -> int:
    """Run in the background, unless it does already. Returns the pid."""
    if not is_running(home):
        heartbeat.stop(home)
        this_process.detach(arguments(home))
    deadline = time.monotonic() + PATIENCE
    while not (pid := heartbeat.daemon_pid(home)):
        if time.monotonic() > deadline:
            raise Problem("The daemon did not start. Run `a4agent daemon` to see why.")
        time.sleep(0.02)
    return pid


def stop(home: Home) -> bool:
    """Returns whether it was running."""
    was_running = is_running(home)
    deadline = time.monotonic() + PATIENCE
    while is_running(home):
        if time.monotonic() > deadline:
            raise Problem(f"The daemon did not stop. See {home.file(log.FILE)}.")
        heartbeat.stop(home)
        time.sleep(0.05)
    return was_running


def is_running(home: Home) -> bool:
    return is_locked(home.file(LOCK))


def describe(home: Home) -> str:
    """The same words for every command that reports on it."""
    if pid := heartbeat.daemon_pid(home):
        return f"running (pid {pid})"
    if not is_running(home):
        return "not running"
    pid = heartbeat.recorded_pid(home)
    return f"stalled (pid {pid})" if pid else "stalled"


def arguments(home: Home) -> list[str]:
    return ["daemon", "--if-needed", "--home", home.path]


def command_line(home: Home) -> list[str]:
    from a4agent_cli.launcher import launcher

    return [*launcher(), *arguments(home)]


def _serve(home: Home) -> bool:
    from a4agent_cli.daemon.jobs import all_jobs

    for name in TERMINAL_VARIABLES:
        os.environ.pop(name, None)
    stopping = threading.Event()
    version = _installed_version()
    this_process.on_ending_signal(lambda: heartbeat.stop(home))
    jobs = all_jobs(home, stopping)
    threads = [threading.Thread(target=_repeat, args=(home, job, stopping), daemon=True) for job in jobs]
    heartbeat.start(home)
    log.note(home, f"daemon {a4agent_cli.__version__} started")
    for thread in threads:
        thread.start()

    latest = version
    is_upgraded = False
    while not is_upgraded and heartbeat.beat(home):
        time.sleep(heartbeat.INTERVAL)
        previous = latest
        latest = _installed_version()
        has_settled = latest is not None and latest == previous  # so the installer has finished
        is_upgraded = has_settled and latest != version and not any(job.is_busy() for job in jobs)

    heartbeat.stop(home)
    stopping.set()
    deadline = time.monotonic() + PATIENCE / 2
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    if os.path.isdir(home.path):
        log.note(home, "daemon upgraded" if is_upgraded else "daemon stopped")
    return is_upgraded


def _repeat(home: Home, job: "Job", stopping: threading.Event) -> None:
    complaint = ""
    while not stopping.is_set():
        try:
            job.tick()
        except Exception as error:
            if repr(error) != complaint:  # a lasting fault is logged once
                log.failure(home, type(job).__name__.lower(), error)
            complaint = repr(error)
            stopping.wait(job.pause_after_failure)
        stopping.wait(job.pause)
    with suppress(Problem, OSError):
        job.close()


def _installed_version() -> tuple[int, int] | None:
    """Changes whenever the package is installed anew, whatever its number."""
    try:
        status = os.stat(a4agent_cli.__file__)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
