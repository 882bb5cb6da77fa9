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


def from_start(path: str, needle: bytes) -> Iterator[Json]:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        while file.tell() < REACH and (line := file.readline(BLOCK * 16)):
            yield from _rows([line], needle)


def from_end(path: str, needle: bytes, *, size: int | None = None) -> Iterator[Json]:
    """Newest first, and from as far as the file had grown at `size`."""
    with suppress(OSError, ValueError), open(path, "rb") as file:
        size = end = file.seek(0, os.SEEK_END) if size is None else size
        unfinished = b""
        while end > max(size - REACH, 0):
            start = file.seek(max(end - BLOCK, 0))
            lines = (file.read(end - start) + unfinished).split(b"\n")
            unfinished, end = lines.pop(0) if start else b"", start
            yield from _rows(reversed(lines), needle)


class Tail:
    """The rows that are appended from now on."""

    def __init__(self, path: str) -> None:
        self._path, self._offset = path, 0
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


def _rows(lines: Iterable[bytes], needle: bytes) -> Iterator[Json]:
    for line in lines:
        if needle in line:
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):  # half-written
                continue
            if isinstance(row, dict):
                yield row
