"""What was asked, what came of it, and why a push failed. Callers mask the text first."""

import json
import time
from contextlib import suppress

from a4agent_cli.records import Json
from a4agent_cli.store.files import append_line
from a4agent_cli.store.home import Home

FILE = "history.jsonl"
LIMIT = 500_000


def add(home: Home, entry: Json) -> None:
    with suppress(OSError):
        home.create()
        line = json.dumps({"time": round(time.time(), 3), **entry}, ensure_ascii=False)
        append_line(home.file(FILE), line, limit=LIMIT)


def latest(home: Home, count: int) -> list[Json]:
    """The newest entries, oldest first."""
    entries: list[Json] = []
    for name in (FILE, FILE + ".1"):
        with suppress(FileNotFoundError), open(home.file(name), "rb") as file:
            for line in reversed(file.readlines()):
                if len(entries) == count:
                    break
                with suppress(ValueError):  # cut short by a full disk
                    entries.append(json.loads(line))
    return entries[::-1]
