"""Keeps two of our processes from relaying the same thing."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from a4agent_cli.store.files import is_locked, lock, remove
from a4agent_cli.store.home import Home

PATIENCE = 0.5  # `is_held` takes the lock for a moment, which must not turn anybody away


@contextmanager
def holding(home: Home, name: str) -> Iterator[None]:
    """Raises `Locked` if another process has it."""
    home.create("locks")
    with lock(_path(home, name), timeout=PATIENCE):
        try:
            yield
        finally:
            remove(_path(home, name))


def is_held(home: Home, name: str) -> bool:
    return is_locked(_path(home, name))


def _path(home: Home, name: str) -> str:
    return os.path.join(home.path, "locks", "codex-" + re.sub(r"[^\w.-]", "_", name) + ".lock")


def standby_of(thread: str) -> str:
    """The name of the lock that the process holds which would take the follower's place."""
    return f"{thread}.standby"
