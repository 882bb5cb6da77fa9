"""Reads ntfy's events as taps and typed texts, each once, however often they are replayed."""

import time
from collections import deque
from typing import NamedTuple

from a4agent_cli.phone.pushes import TAG
from a4agent_cli.records import Json

IDS_KEPT = 5000


class Tap(NamedTuple):
    body: str


class Subject(NamedTuple):
    """One of our pushes, as the stream brought it back."""

    code: str = ""
    sequence: str = ""
    time: int = 0


class Text(NamedTuple):
    id: str
    body: str
    follows: Subject  # our newest push at the moment it was typed
    typed_at: float  # by the local clock
    is_attachment: bool = False


class Reader:
    """What came first is told by the server's order alone, so a wrong local clock changes nothing."""

    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._seen: dict[str, None] = {}
        self._newest = Subject()
        self.echoes: deque[str] = deque(maxlen=100)  # the sequence ids of our latest pushes
        self._skew = 0.0

    def set_clock(self, server_time: int) -> None:
        skew = time.time() - server_time
        self._skew = skew if abs(skew) > 2 else 0  # the server counts whole seconds

    def read(self, event: Json, previous: Subject, *, is_live: bool) -> tuple[Tap | Text | None, Subject]:
        """Returns what was heard, and the next `previous`: our last push on the same connection."""
        if event.get("event") != "message":
            return None, previous
        is_new = self._is_new(event["id"])
        if event["topic"] != self._topic:
            return Tap(event.get("message", "")) if is_new else None, previous
        if TAG in (tags := event.get("tags", [])):
            if len(tags) > 1:  # a hint has no subject
                previous = Subject(tags[1], event.get("sequence_id", ""), event["time"])
                self.echoes.append(previous.sequence)
                self._newest = previous if previous.time >= self._newest.time else self._newest
            return None, previous
        # People type bare text; a title or tags mark another program's message.
        if not is_new or tags or event.get("title"):
            return None, previous
        follows = self._newest if previous.time < self._newest.time < event["time"] else previous
        typed_at = event["time"] + self._skew + (1 if is_live else 0)
        return Text(event["id"], event.get("message", ""), follows, typed_at, "attachment" in event), previous

    def _is_new(self, message_id: str) -> bool:
        if message_id in self._seen:
            return False
        self._seen[message_id] = None
        if len(self._seen) > IDS_KEPT:
            del self._seen[next(iter(self._seen))]
        return True
