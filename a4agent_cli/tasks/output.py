"""A task's output: passed on as it comes, with only its end kept."""

import os
import re
from functools import partial
from io import FileIO
from typing import NamedTuple

from a4agent_cli.engines.definition import Headless
from a4agent_cli.notice.masking import mask
from a4agent_cli.notice.text import ELLIPSIS
from a4agent_cli.tasks import decoding
from a4agent_cli.tasks.pipe import KEPT, Pipe
from a4agent_cli.tasks.report import Report

STDERR_SHARE = 500  # characters
ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])"
UTF8_CONTINUATIONS = bytes(range(0x80, 0xC0))


class Streams(NamedTuple):
    """Our own, unbuffered."""

    stdout: FileIO | None = None
    stderr: FileIO | None = None
    stdin: FileIO | None = None  # if something is piped in

    def are_joined(self) -> bool:
        """Whether both outputs go to one place, where their order shows."""
        if not (self.stdout and self.stderr):
            return False
        place = os.fstat(self.stdout.fileno())
        if not place.st_ino or os.path.samestat(place, os.stat(os.devnull)):  # Windows numbers only files
            return False
        return os.path.samestat(place, os.fstat(self.stderr.fileno()))


class Output:
    def __init__(self, engine: Headless | None, streams: Streams) -> None:
        self.report = Report(is_for_terminal=bool(streams.stdout and streams.stdout.isatty()))
        if engine and engine.read:
            self.stdout = Pipe(streams.stdout, partial(self.report.render, engine.read))
        else:
            self.stdout = Pipe(streams.stdout)
        self.stderr = self.stdout if streams.are_joined() and not engine else Pipe(streams.stderr)

    def mark_end(self) -> None:
        for pipe in {self.stdout, self.stderr}:
            pipe.mark_end()

    def is_drained(self, timeout: float) -> bool:
        return self.stdout.is_drained(timeout) and self.stderr.is_drained(timeout)

    def failure(self) -> OSError | None:
        """Why some of it was lost."""
        return self.stdout.failure or self.stderr.failure

    def has_lost_reader(self) -> bool:
        return self.stdout.has_lost_reader or self.stderr.has_lost_reader

    def tail(self) -> str:
        """The end of both streams. Each keeps a share, since the real error may be on either."""
        stdout = _as_displayed(self.stdout.kept)
        stderr = "" if self.stderr is self.stdout else _as_displayed(self.stderr.kept)
        if stdout and len(stderr) > STDERR_SHARE:
            stderr = ELLIPSIS + stderr[-STDERR_SHARE:]
        return f"{stdout}\n{stderr}".strip()


def _as_displayed(kept: bytes) -> str:
    """The lines as a terminal would have left them, masked before any further cut can split a secret."""
    is_cut = len(kept) == KEPT
    if is_cut:
        kept = kept.lstrip(UTF8_CONTINUATIONS)
    text = "".join(decoding.decode(line)[0] for line in kept.splitlines(keepends=True))
    text = re.sub(ESCAPE_SEQUENCE, "", text)
    if is_cut:
        text = re.sub(r"^[!-~\ufffd]{0,2000}", ELLIPSIS, text)
    return mask("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")).strip())
