"""What was asked, what came of it, and why a push failed. Callers mask the text first."""

import json
import time
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli import records
from a4agent_cli.store.files import append_line
from a4agent_cli.store.home import Home

FILE = "history.jsonl"
LIMIT = 500_000


class Entry(NamedTuple):
    engine: str
    app: str
    title: str
    folder: str
    kind: str
    summary: str
    code: str = ""
    time: float = 0
    result: str = ""
    source: str = ""  # who answered
    answer: str = ""
    why: str = ""


NO_ENTRY = Entry("", "", "", "", "", "")


def add(home: Home, about: Entry, result: str, *, source: str = "", answer: str = "", why: str = "") -> None:
    entry = about._replace(time=round(time.time(), 3), result=result, source=source, answer=answer, why=why)
    with suppress(OSError):
        home.create()
        append_line(home.file(FILE), json.dumps(records.encode(entry), ensure_ascii=False), limit=LIMIT)


def latest(home: Home, count: int) -> list[Entry]:
    """The newest entries, oldest first."""
    entries: list[Entry] = []
    for name in (FILE, FILE + ".1"):
        with suppress(FileNotFoundError), open(home.file(name), "rb") as file:
            for line in reversed(file.readlines()):
                if len(entries) == count:
                    break
                with suppress(ValueError, TypeError):  # cut short by a full disk
                    entries.append(records.decode(Entry, json.loads(line)))
    return entries[::-1]
