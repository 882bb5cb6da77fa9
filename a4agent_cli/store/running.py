"""The tasks under way, so that a hook can tell when it fires inside one, and the phone can stop one."""

import os
import time
from typing import Any, NamedTuple

from a4agent_cli import records
from a4agent_cli.store.files import brief_lock
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

STRAGGLERS = 30  # seconds: an engine's last hook may outlive the engine
STOP = "-stop"  # a request has a file of its own, which no other writer of the record can undo


class Run(NamedTuple):
    number: int = 0
    pid: int = 0  # of the process that waits for it
    session: str = ""  # the engine's id, as a hook has seen it
    ended_at: float = 0

    def is_running(self) -> bool:
        import psutil

        return not self.ended_at and psutil.pid_exists(self.pid)


def begin(home: Home, number: int) -> str:
    """Returns the token to pass on to its processes. Unlike the number, a project's .env can't guess it."""
    token = os.urandom(8).hex()
    _write(home, token, Run(number, os.getpid()))
    return token


def note(home: Home, token: str, *, session: str) -> None:
    _update(home, token, session=session)


def end(home: Home, token: str) -> Run:
    run = _update(home, token, ended_at=time.time())
    _spool(home).remove(token + STOP)
    return run


def request_stop(home: Home, number: int) -> bool:
    """Have that task end as cancelled. Returns whether it was running."""
    for token in _spool(home).names():
        run = _read(home, token)
        if number and run.number == number and run.is_running():
            _spool(home).claim(token + STOP)
            return True
    return False


def is_stop_requested(home: Home, token: str) -> bool:
    return os.path.exists(_spool(home).path(token + STOP))


def number_of(home: Home, token: str) -> int:
    """0 unless that task is running, or has only just ended."""
    run = _read(home, token)
    if run.number and run.is_running():
        return run.number
    run = _read(home, token)  # again, since it may have ended while we looked for its process
    return run.number if time.time() - run.ended_at < STRAGGLERS else 0


def _update(home: Home, token: str, **fields: Any) -> Run:
    with brief_lock(home.file("tasks.lock")):  # its last hook may write just as it ends
        run = _read(home, token)._replace(**fields)
        _write(home, token, run)
    return run


def _read(home: Home, token: str) -> Run:
    return records.decode(Run, _spool(home).get(token))


def _write(home: Home, token: str, run: Run) -> None:
    _spool(home).put(token, records.encode(run))


def _spool(home: Home) -> Spool:
    return Spool(home, "tasks", limit=200)
