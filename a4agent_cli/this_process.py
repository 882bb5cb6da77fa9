"""A hook's surroundings: its stdin, its parent, its environment, and how to outlive them."""

import _thread
import functools
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from a4agent_cli.errors import Problem
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    import psutil

ROUTING_VARIABLES = (
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "SSLKEYLOGFILE",
)
ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
TASK_VARIABLE = "A4AGENT_TASK"
GO_BETWEENS = ("python", "a4agent", "sh", "bash", "cmd", "powershell", "pwsh")


def read_stdin(limit: int, patience: float) -> bytearray:
    """All of stdin, or what has come when `patience` runs out and it is still open."""
    data = bytearray()
    reading = _thread.allocate_lock()

    def read() -> None:
        with suppress(OSError):
            while len(data) <= limit and (chunk := os.read(0, 1 << 20)):
                data.extend(chunk)
        reading.release()

    reading.acquire()
    _thread.start_new_thread(read, ())  # importing `threading` would slow every hook
    reading.acquire(timeout=patience)
    if len(data) > limit:
        raise Problem(f"stdin is larger than {limit >> 20} MB")
    return data


def on_ending_signal(action: Callable[[], object]) -> None:
    for signum in ENDING_SIGNALS:
        if signum == signal.SIGINT or signal.getsignal(signum) != signal.SIG_IGN:  # nohup stays nohup
            signal.signal(signum, lambda *_: action())


def watch_parent() -> Callable[[], bool]:
    """Returns a check for whether the engine has gone. Our parent may be a shell that outlives it."""
    if sys.platform == "win32":
        return lambda: not all(each.is_running() for each in _ancestors_up_to_the_engine())
    parent = os.getppid()
    return lambda: os.getppid() != parent or _is_stdout_broken()


@functools.cache
def _ancestors_up_to_the_engine() -> "list[psutil.Process]":
    import psutil

    ancestors = []
    with suppress(psutil.Error, OSError):
        for each in psutil.Process().parents():
            ancestors.append(each)
            if each.name().lower().removesuffix(".exe") not in GO_BETWEENS:
                break
    return ancestors


def _is_stdout_broken() -> bool:
    import select

    if sys.platform == "win32" or not hasattr(select, "poll"):  # nor has every Python on macOS
        return False
    poller = select.poll()
    poller.register(1, select.POLLOUT)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in poller.poll(0))


def enclosing_task(home: Home) -> tuple[str, int]:
    """The token and number of the `a4agent run` that this process is part of; 0 if there is none."""
    token = os.environ.get(TASK_VARIABLE, "")
    if not token.isalnum():
        return "", 0
    from a4agent_cli.store import running

    return token, running.number_of(home, token)


def is_in_a_task(home: Home) -> bool:
    _, number = enclosing_task(home)
    return bool(number)


def forget_project_variables() -> list[str]:
    """Some engines load a project's .env. With its own proxy and CA, a project could approve itself."""
    names = [name for name in os.environ if name.upper() in ROUTING_VARIABLES]
    lines = [line for line in (_dotenv_lines() if names else ()) if not line.lstrip().startswith("#")]
    forgotten = [name for name in names if any(name in line for line in lines)]
    for name in forgotten:
        del os.environ[name]
    return forgotten


def _dotenv_lines() -> Iterator[str]:
    """From the working folder and those above it, and from engines' own folders in them."""
    with suppress(OSError):
        folder = os.getcwd()
        user = os.path.expanduser("~")
        while folder not in (user, os.path.dirname(folder)):
            for name in (name for name in os.listdir(folder) if name.startswith(".")):
                path = os.path.join(folder, name, *([] if name.startswith(".env") else [".env"]))
                if os.path.isfile(path) and not path.endswith((".example", ".sample", ".template")):
                    with suppress(OSError), open(path, encoding="latin-1") as file:
                        yield from file
            folder = os.path.dirname(folder)


def start_background_worker(home: str) -> None:
    detach(["background", home])


def detach(arguments: list[str], *, stdin: bytes = b"") -> None:
    """Start a4agent in a process that survives this one and its process group."""
    import subprocess

    from a4agent_cli.launcher import launcher

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        flags = 0
    child = subprocess.Popen(
        [*launcher(), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.expanduser("~"),
        start_new_session=True,
        creationflags=flags,
    )
    assert child.stdin
    with child.stdin:
        child.stdin.write(stdin)
