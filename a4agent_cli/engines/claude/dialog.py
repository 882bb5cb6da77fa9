"""Notices a "Yes" in Claude Code's own dialog, of which a waiting hook gets no signal."""

import os
import time
from itertools import islice

from a4agent_cli.engines import transcript
from a4agent_cli.engines.claude import status
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Session
from a4agent_cli.records import Json

ROWS_BACK = 50
LATEST_WRITE = 10  # seconds by which a row may reach the disk after what it records
BETWEEN_DIALOGS = 1  # seconds: for a moment after one dialog, the status does not yet show the next


class Screen:
    """Follows the status, which tells of a Yes at once, but not to which of several dialogs."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown_at: float | None = None

    def has_closed_its_dialogs(self) -> bool:
        current = status.read(self._session)
        if not current:
            return False
        if current.is_asking():
            self._shown_at = time.monotonic()
        return self._shown_at is not None and time.monotonic() - self._shown_at > BETWEEN_DIALOGS


class Call:
    """Follows the transcript. The payload has no id, so ours is the oldest open call that looks the same."""

    def __init__(self, payload: Json, transcript_path: str) -> None:
        self._payload = payload
        self._began = time.time()
        self._tail = transcript.Tail(transcript_path)
        self._open: list[str] = []
        self._message: object = None  # the model's reply that made those calls
        self._has_looked_back = False

    def is_answered(self) -> bool:
        if not self._has_looked_back:
            self._has_looked_back = True
            for row in reversed(list(islice(self._tail.earlier_rows(b"tool"), ROWS_BACK))):
                self._follow(row)
        return any(self._follow(row) and not self._predates_us(row) for row in self._tail.new_rows(b"tool"))

    def _follow(self, row: Json) -> bool:
        """Returns whether the row starts or ends the oldest open call."""
        message = row["message"] if isinstance(row.get("message"), dict) else {}
        blocks = message["content"] if isinstance(message.get("content"), list) else []
        if calls := [block["id"] for block in blocks if self._looks_the_same(block)]:
            self._open = self._open + calls if message.get("id") == self._message else calls
            self._message = message.get("id")
        answered = {row.get("toolUseId"), *(block.get("tool_use_id") for block in blocks)}
        is_oldest = bool(self._open) and self._open[0] in answered
        self._open = [call for call in self._open if call not in answered]
        return is_oldest

    def _looks_the_same(self, block: Json) -> bool:
        """The hook's copy of the input may have more keys, and an absolute path for a relative one."""
        if (block.get("type"), block.get("name")) != ("tool_use", self._payload["tool_name"]):
            return False
        given = self._normalised(self._payload.get("tool_input"))
        written = self._normalised(block["input"])
        return all(given[key] == written[key] for key in given.keys() & written.keys())

    def _normalised(self, arguments: Json | None) -> Json:
        """Apart from white space, which an engine may tidy between the two."""
        texts = {
            key: value.split() if isinstance(value, str) else value
            for key, value in (arguments or {}).items()
        }
        if path := text_at(arguments or {}, "file_path"):
            texts["file_path"] = os.path.normpath(
                os.path.join(text_at(self._payload, "cwd"), os.path.expanduser(path))
            )
        return texts

    def _predates_us(self, row: Json) -> bool:
        return self._began - LATEST_WRITE < transcript.written_at(row) < self._began
