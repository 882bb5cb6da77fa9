"""What a headless engine says of its run, in lines of JSON."""

import json
import re
from collections.abc import Callable, Iterator

from a4agent_cli.engines.definition import Progress
from a4agent_cli.events import Outcome
from a4agent_cli.notice.text import visible
from a4agent_cli.records import Json

CONTROL_CHARACTER = r"(?!\r\n)[\x00-\x1f\x7f-\x9f]"
LONGEST_LINE = 8 << 20
LONGEST_MESSAGE = 100_000  # characters kept of one that comes in fragments


class Report:
    def __init__(self, *, is_for_terminal: bool = False) -> None:
        self._is_for_terminal = is_for_terminal
        self.said = ""
        self.error = ""
        self.session = ""
        self.outcome: Outcome | None = None
        self._is_in_fragments = False

    def render(self, read: Callable[[Json], Progress], chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Take note of each line, and yield what a person would want to read of it."""
        for line in _lines(chunks):
            try:
                progress = read(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError):
                if not line.startswith(b"{"):
                    yield self._end_fragments().encode() + line + b"\n"
                continue
            text = self._tell(progress)
            self._note(progress)
            if self._is_for_terminal:  # which would obey an escape sequence in the agent's words
                text = re.sub(CONTROL_CHARACTER, lambda match: visible(match[0]), text)
            yield text.encode(errors="replace")
        yield self._end_fragments().encode()

    def _tell(self, progress: Progress) -> str:
        if progress.is_fragment:
            before = self.said if self._is_in_fragments else ""
            self.said = (before + progress.text)[-LONGEST_MESSAGE:]
            self._is_in_fragments = True
            return progress.text
        if not (progress.text or progress.activity):
            return ""
        lines = [f"> {call}" for call in progress.activity.splitlines()]
        if progress.text and progress.text != self.said:  # a result repeats the last message
            lines.insert(0, progress.text)
            self.said = progress.text
        return self._end_fragments() + "".join(f"{line}\n" for line in lines)

    def _end_fragments(self) -> str:
        line_break = "\n" if self._is_in_fragments else ""
        self._is_in_fragments = False
        return line_break

    def _note(self, progress: Progress) -> None:
        self.session = self.session or progress.session
        if progress.outcome == "failed":
            self.error = self.said
        self.outcome = progress.outcome or self.outcome  # an engine may recover from a failure


def _lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Overlong lines hold some tool's output. They are cut, and so are no longer JSON."""
    line = bytearray()
    for data in chunks:
        for index, part in enumerate(data.split(b"\n")):
            if index:
                yield bytes(line)
                line.clear()
            line += part[: LONGEST_LINE - len(line)]
    if line:
        yield bytes(line)
