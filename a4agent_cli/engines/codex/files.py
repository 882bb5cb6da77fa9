"""What Codex's own folder tells, apart from transcripts. A file that is missing or strange tells nothing."""

import os
import re
import time
from contextlib import closing, suppress

from a4agent_cli.engines import transcript
from a4agent_cli.engines.protocol import folder_at, text_at
from a4agent_cli.store.files import is_locked

FOLDER = folder_at("~/.codex", "CODEX_HOME")
WRITER_LOCKS = "thread-writer-locks"
TITLING_TIME = 60  # seconds from a thread's first message in which Codex makes up a name for it


def path(*names: str) -> str:
    return os.path.join(FOLDER(), *names)


def writer_lock(thread: str) -> str:
    return path(WRITER_LOCKS, f"{thread}.lock")


def is_open(thread: str) -> bool:
    """Whether some Codex process has the thread loaded."""
    return is_locked(writer_lock(thread))


def has_closed(thread: str) -> bool:
    """False too for a Codex that keeps no such locks."""
    return os.path.isdir(path(WRITER_LOCKS)) and not is_open(thread)


def transcript_of(thread: str) -> str:
    import glob

    pattern = os.path.join(glob.escape(path("sessions")), "*", "*", "*", f"*{glob.escape(thread)}*.jsonl")
    return max(glob.glob(pattern), default="")


def config() -> bytes:
    with suppress(OSError), open(path("config.toml"), "rb") as file:
        return file.read()
    return b""


def has_automatic_reviewer() -> bool:
    text = config()
    if b"auto_review" not in text:  # which spares a hook two patterns
        return False
    top_level = re.split(rb"(?m)^\s*\[", text)[0]
    return bool(re.search(rb"""(?m)^[^#\n]*approvals_reviewer\s*=\s*["']auto_review""", top_level))


def has_other_stop_hook() -> bool:
    """Wherever a hook is defined, the user's trust in it is kept in the config."""
    return len(re.findall(rb":stop:\d+:\d+", config())) > 1


def has_active_goal(thread: str) -> bool:
    """The transcript does not tell of a goal that the model sets or completes."""
    databases = []
    with suppress(OSError):
        databases = [name for name in os.listdir(FOLDER()) if re.fullmatch(r"goals_\d+\.sqlite", name)]
    return any(_lists_active_goal(path(name), thread) for name in databases)


def _lists_active_goal(database: str, thread: str) -> bool:
    import sqlite3
    from pathlib import Path

    read_only = Path(database).as_uri() + "?mode=ro"
    query = "SELECT 1 FROM thread_goals WHERE thread_id = ? AND status = 'active'"
    with suppress(sqlite3.Error), closing(sqlite3.connect(read_only, uri=True)) as connection:
        return bool(connection.execute(query, [thread]).fetchone())
    return False


def given_name(thread: str, first_prompt_at: float) -> str:
    """The index lists the name that Codex makes up just like those that the user gives."""
    rows = transcript.from_end(path("session_index.jsonl"), thread.encode(errors="replace"))
    names = (row for row in rows if row.get("id") == thread)
    newest = next(names, {})
    is_the_first = next(names, None) is None
    earliest = _timestamp(first_prompt_at - 1)
    latest = _timestamp(first_prompt_at + TITLING_TIME)
    if is_the_first and earliest <= text_at(newest, "updated_at") <= latest:
        return ""
    return text_at(newest, "thread_name")


def _timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(max(seconds, 0)))
