"""A task's output: passed on as it comes, with only its end kept."""

import json
import locale
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import BinaryIO, NamedTuple, cast

from a4agent_cli.engines.protocol import Headless, Progress
from a4agent_cli.events import Outcome
from a4agent_cli.notice.masking import mask
from a4agent_cli.notice.text import ELLIPSIS
from a4agent_cli.records import Json

CHUNK = 1 << 16
KEPT = 8000  # bytes of each stream
STDERR_SHARE = 500  # characters
LONGEST_LINE = 8 << 20
LINGER = 50  # hundredths of a second to wait on pipes that a background child holds open
ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])"


class Streams(NamedTuple):
    stdout: BinaryIO | None = None
    stderr: BinaryIO | None = None


class Output:
    def __init__(self, process: "subprocess.Popen[bytes]", engine: Headless | None, streams: Streams) -> None:
        read = engine.read if engine else None
        self._encoding = "utf-8" if engine else locale.getpreferredencoding(False)
        self.said = self.error = self.session = ""
        self.outcome: Outcome | None = None
        self._kept = [b"", b""]
        self._writing: set[int] = set()
        stdout, stderr = (cast(BufferedReader, pipe) for pipe in (process.stdout, process.stderr))
        sources = (self._readable(stdout, read) if read else _chunks(stdout), _chunks(stderr))
        self._pumps = [
            threading.Thread(target=self._pump, args=(stream, sources[stream], streams[stream]), daemon=True)
            for stream in (0, 1)
        ]
        for pump in self._pumps:
            pump.start()

    def drain(self) -> None:
        """Wait for the rest, however slowly our own reader takes it."""
        idle = 0
        while idle < LINGER and any(pump.is_alive() for pump in self._pumps):
            time.sleep(0.01)
            idle += not self._writing

    def tail(self) -> str:
        """The end of both streams. Each keeps a share, since the real error may be on either."""
        stdout, stderr = (_as_displayed(kept, self._encoding) for kept in self._kept)
        if stdout and len(stderr) > STDERR_SHARE:
            stderr = ELLIPSIS + stderr[-STDERR_SHARE:]
        return f"{stdout}\n{stderr}".strip()

    def _pump(self, stream: int, source: Iterator[bytes], target: BinaryIO | None) -> None:
        for data in source:
            self._kept[stream] = (self._kept[stream] + data[-KEPT:])[-KEPT:]
            if target:
                self._writing.add(stream)
                try:
                    target.write(data)
                    target.flush()
                except OSError:  # nobody reads any more, but the task goes on
                    os.dup2(os.open(os.devnull, os.O_WRONLY), target.fileno())
                self._writing.discard(stream)

    def _readable(self, pipe: BufferedReader, read: Callable[[Json], Progress]) -> Iterator[bytes]:
        for line in _lines(pipe):
            try:
                progress = read(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError):
                yield b"" if line.startswith(b"{") else line
                continue
            self.session = self.session or progress.session
            self.outcome = self.outcome if self.outcome == "failed" else progress.outcome or self.outcome
            fresh = progress.text if progress.text != self.said else ""  # a result repeats the last message
            self.said = progress.text or self.said
            self.error = self.said if progress.outcome == "failed" else self.error
            shown = [fresh, *(f"> {call}" for call in progress.activity.splitlines())]
            yield "".join(f"{text}\n" for text in shown if text).encode(errors="replace")


def _as_displayed(kept: bytes, encoding: str) -> str:
    """The lines as a terminal would have left them, masked before any further cut can split a secret."""
    text = re.sub(ESCAPE_SEQUENCE, "", kept.decode(encoding, errors="replace"))
    if len(kept) == KEPT:
        text = re.sub(r"^[!-~\ufffd]{0,2000}", ELLIPSIS, text)
    return mask("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")).strip())


def _chunks(pipe: BufferedReader) -> Iterator[bytes]:
    with pipe:
        yield from iter(lambda: pipe.read1(CHUNK), b"")


def _lines(pipe: BufferedReader) -> Iterator[bytes]:
    """All but the overlong ones, which hold some tool's output."""
    with pipe:
        is_overlong = False
        while line := pipe.readline(LONGEST_LINE):
            was_overlong, is_overlong = is_overlong, len(line) == LONGEST_LINE and not line.endswith(b"\n")
            if not (was_overlong or is_overlong):
                yield line
