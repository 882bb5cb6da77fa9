"""What a hook can learn of its engine from the processes, where the payload does not tell."""

import os
import sys
import time
from collections.abc import Collection, Iterable

from a4agent_cli import other_programs
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from a4agent_cli.launcher import program_name
from a4agent_cli.this_process import GO_BETWEENS

PARENT, START = 1, 19  # among the fields of /proc/PID/stat that follow the name


def engine_pid() -> int:
    """Of our nearest ancestor that is more than a shell or a launcher. 0 if there is none."""
    pid = os.getppid()
    while pid > 1 and _program(pid) in GO_BETWEENS:
        pid = _parent_of(pid)
    return pid if pid > 1 else 0


def started_at() -> float:
    """When the engine started this hook, however long Python then took to get going."""
    if sys.platform == "linux":
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - int(_stat(os.getpid())[START]) / os.sysconf(
            "SC_CLK_TCK"
        )
        return time.time() - age
    import psutil

    return psutil.Process().create_time()


def first_flag(command_line: Iterable[str], among: Collection[str]) -> str:
    flags = (word.partition("=")[0] for word in command_line)
    return next((flag for flag in flags if flag in among), "")


def resuming(session: Session | None, flag: str) -> list[str]:
    """The arguments that resume a session, unless the run could then do more than the session could."""
    if not session:
        return []
    if session.restricted_by:
        raise Problem(
            f"the session was started with {session.restricted_by}, which a resumed run would lack."
        )
    return [flag, session.id]


def _program(pid: int) -> str:
    words = other_programs.command_line(pid)
    return program_name(words[0]) if words else ""


def _parent_of(pid: int) -> int:
    """0 if it has gone."""
    if sys.platform == "linux":  # which spares the hook psutil
        try:
            return int(_stat(pid)[PARENT])
        except OSError:
            return 0
    import psutil

    try:
        return psutil.Process(pid).ppid()
    except psutil.Error:
        return 0


def _stat(pid: int) -> list[bytes]:
    with open(f"/proc/{pid}/stat", "rb") as file:
        return file.read().rpartition(b")")[2].split()
