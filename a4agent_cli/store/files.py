"""Atomic writes, tolerant reads and locks."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from a4agent_cli import records
from a4agent_cli.errors import Problem
from a4agent_cli.records import Json

BOM = "\ufeff"  # removed by hand where hooks read, since the codec utf-8-sig is one more import


class Locked(Problem):
    """Somebody else holds the lock."""


def write_atomic(path: str, data: bytes, *, mode: int = 0o600, durable: bool = False) -> None:
    """Replace `path` whole or not at all. `durable` makes that hold across a power cut too."""
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=_owner_only) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.chmod(draft, mode)
        replace(draft, path)
    except BaseException as error:
        remove(draft)
        if isinstance(error, OSError):
            error.filename = path  # the draft's name would tell the user nothing
        raise


def write_json(path: str, value: Json) -> None:
    write_atomic(path, json.dumps(value).encode())


def read_json(path: str) -> Json:
    """Read state that we can do without: a missing or damaged file counts as empty."""
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        if isinstance(value := json.load(file), dict):
            return value
    return {}


def write_record(path: str, record: tuple[Any, ...]) -> None:
    write_json(path, records.encode(record))


def read_record(path: str, kind: type[records.R]) -> records.R:
    """A missing or damaged file gives the defaults."""
    return records.decode(kind, read_json(path))


def append_line(path: str, line: str, *, limit: int) -> None:
    """Add a line to a file that moves to `path.1` once it has passed `limit` bytes."""
    with suppress(OSError):
        if os.path.getsize(path) > limit:
            os.replace(path, path + ".1")
    with open(path, "ab", buffering=0, opener=_owner_only) as file:
        file.write(line.encode(errors="replace") + b"\n")


def remove(path: str) -> bool:
    """Delete a file. Of several processes that try at once, exactly one gets True."""
    try:
        os.unlink(path)
    except OSError:
        return False
    return True


@contextmanager
def lock(path: str, *, timeout: float = 3) -> Iterator[None]:
    """Hold an exclusive lock, which the system frees if the holder is killed."""
    import filelock

    try:
        held = filelock.FileLock(path, mode=0o600, thread_local=False).acquire(timeout, poll_interval=0.01)
    except filelock.Timeout:
        raise Locked(f"Another a4agent process holds {path}. Try again in a moment.") from None
    with held:
        yield


@contextmanager
def brief_lock(path: str) -> Iterator[None]:
    """For the instant between reading a record and saving it. filelock is too slow to import for that."""
    deadline = time.monotonic() + 1  # by then its holder has been killed
    with suppress(OSError):
        while time.monotonic() < deadline:
            with suppress(FileExistsError), open(path, "x"):
                break
            time.sleep(0.002)
    try:
        yield
    finally:
        remove(path)


def is_locked(path: str) -> bool:
    if not os.path.exists(path):  # trying the lock would create it
        return False
    try:
        with lock(path, timeout=0):
            return False
    except Locked:
        return True


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def replace(draft: str, path: str) -> None:
    if sys.platform == "win32":  # refuses while somebody has the target open
        for _ in range(20):
            with suppress(PermissionError):
                return os.replace(draft, path)
            time.sleep(0.025)
    return os.replace(draft, path)
