"""Whether the daemon runs, told without the cost of importing a lock library."""

import os
import sys
import time

from a4agent_cli.store.files import read_json, remove, write_json
from a4agent_cli.store.home import Home

FILE = "daemon.json"
INTERVAL = 0.5
SILENCE = 6  # seconds without a beat, after which the daemon counts as gone


def start(home: Home) -> None:
    write_json(home.file(FILE), {"pid": os.getpid()})


def beat(home: Home) -> bool:
    """False once the heartbeat has been taken away, which is how the daemon is asked to stop."""
    try:
        os.utime(home.file(FILE))
    except FileNotFoundError:
        return False
    return True


def stop(home: Home) -> None:
    remove(home.file(FILE))


def recorded_pid(home: Home) -> int | None:
    """Whether or not that process still beats."""
    return read_json(home.file(FILE)).get("pid")


def daemon_pid(home: Home) -> int | None:
    """None unless the daemon is running and doing its work."""
    path = home.file(FILE)
    try:
        pid: int = read_json(path)["pid"]
        if sys.platform != "win32":  # there, this call would send Ctrl-C
            os.kill(pid, 0)
        return pid if abs(time.time() - os.path.getmtime(path)) < SILENCE else None
    except (OSError, KeyError):
        return None
