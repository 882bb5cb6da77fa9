"""Reads engines' JSON-lines transcripts at a cost that does not grow with their length.

Only lines that contain a given `needle` are parsed. A missing file has no rows.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from a4agent_cli.records import Json

BLOCK = 256 * 1024
REACH = 16 * 1024 * 1024  # how far to look from either end
LAG = 1.0  # seconds by which a row may be written after what it records


def from_start(path: str, needle: bytes) -> Iterator[Json]:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        while file.tell() < REACH and (line := file.readline(BLOCK * 16)):
            yield from _rows([line], needle)


def from_end(path: str, needle: bytes, *, size: int | None = None, reach: int = REACH) -> Iterator[Json]:
    """Newest first, and from as far as the file had grown at `size`."""
    with suppress(OSError, ValueError), open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END) if size is None else size
        limit = max(end - reach, 0)
        unfinished = b""
        while end > limit:
            start = file.seek(max(end - BLOCK, 0))
            lines = (file.read(end - start) + unfinished).split(b"\n")
            unfinished = lines.pop(0) if start else b""
            end = start
            yield from _rows(reversed(lines), needle)


class Tail:
    """The rows that are appended from now on."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._offset = 0
        with suppress(OSError, ValueError):
            self._offset = os.path.getsize(path)

    def earlier_rows(self, needle: bytes) -> Iterator[Json]:
        return from_end(self._path, needle, size=self._offset)

    def new_rows(self, needle: bytes) -> Iterator[Json]:
        with suppress(OSError, ValueError), open(self._path, "rb") as file:
            file.seek(self._offset)
            while (line := file.readline()).endswith(b"\n"):
                self._offset += len(line)
                yield from _rows([line], needle)


def written_at(row: Json) -> float:
    """0 if the row does not say."""
    from datetime import datetime

    given = row.get("timestamp")
    if isinstance(given, int):
        return given / 1000
    with suppress(ValueError):
        return datetime.fromisoformat(str(given).replace("Z", "+00:00")).timestamp()
    return 0


def _rows(lines: Iterable[bytes], needle: bytes) -> Iterator[Json]:
    for line in lines:
        if needle in line:
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):  # half-written
                continue
            if isinstance(row, dict):
                yield row
