"""The tasks under way, so that a hook can tell when it fires inside one."""

import os
import time

from a4agent_cli.records import Json
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

VARIABLE = "A4AGENT_TASK"
STRAGGLERS = 30  # seconds: an engine's last hook may outlive the engine


def begin(home: Home, number: int) -> str:
    """Returns the token to pass on in VARIABLE. Unlike the number, a project's .env can't guess it."""
    token = os.urandom(8).hex()
    _spool(home).put(token, {"number": number, "pid": os.getpid()})
    return token


def note(home: Home, token: str, **fields: object) -> Json:
    task = _spool(home).get(token) | fields
    _spool(home).put(token, task)
    return task


def enclosing(home: Home) -> tuple[str, int]:
    """The token and number of the task that this process is part of; 0 if there is none."""
    token = os.environ.get(VARIABLE, "")
    if not (token.isalnum() and (task := _spool(home).get(token))):
        return "", 0
    if "ended_at" in task:
        is_current = time.time() - task["ended_at"] < STRAGGLERS
    else:
        import psutil

        is_current = psutil.pid_exists(task["pid"])
    return (token, task["number"]) if is_current else ("", 0)


def _spool(home: Home) -> Spool:
    return Spool(home, "tasks", limit=200)
