"""Lays a notice out as pushes that fit the byte budget. Nothing is ever left for the server to cut."""

import json
import os
from typing import NamedTuple

from a4agent_cli.errors import Problem
from a4agent_cli.notice import Detail, Heading
from a4agent_cli.notice.text import head, shorten, weight
from a4agent_cli.notice.words import Words
from a4agent_cli.store.config import Config

TAG = "a4agent"
SILENT, NORMAL, URGENT = 2, 3, 4
MOST_PARTS = 4
BUTTONS_PER_PUSH = 3
LEAST_ROOM = 60


class Button(NamedTuple):
    label: str
    body: str
    clears: bool = True


class Push(NamedTuple):
    title: str
    message: str
    priority: int
    sequence: str  # publishing it again replaces the push
    code: str = ""  # of the request or session that it is about
    buttons: tuple[Button, ...] = ()

    def encode(self, config: Config) -> bytes:
        url = f"{config.server}/{config.topic}-response"
        actions = [
            {"action": "http", "label": button.label, "url": url, "body": button.body, "clear": button.clears}
            for button in self.buttons
        ]
        body = {
            "topic": config.topic,
            "title": self.title,
            "message": self.message,
            "priority": self.priority,
            "tags": [TAG, self.code] if self.code else [TAG],
            "sequence_id": self.sequence,
            **({"actions": actions} if actions else {}),
        }
        return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()

    def is_cleared_by(self, tap: str) -> bool:
        return any(button.clears and button.body == tap for button in self.buttons)

    def size(self, config: Config) -> int:
        data = self.encode(config)
        return len(data) + 5 * sum(map(data.count, b"&<>"))


def new_sequence() -> str:
    return os.urandom(6).hex()


def hint(config: Config, text: str) -> Push:
    empty = Push(TAG, "", NORMAL, new_sequence())
    return empty._replace(message=shorten(text, min(600, config.max_bytes - empty.size(config))))


class Layout:
    """The pushes about one subject, which share its three lines and its last line."""

    def __init__(self, config: Config, heading: Heading, code: str, *, invites_text: bool = False) -> None:
        self._config, self._heading, self._code = config, heading, code
        self._say = Words(config.language)
        self._footer = " · ".join(filter(None, (heading.origin, code)))
        if invites_text and config.phone == "ios":  # its app has no way to type
            link = self._say("type_at", url=f"{config.server}/{config.topic}")
            self._footer = f"{link}\n{self._footer}"

    def push(self, text: str, priority: int, closing: str = "", buttons: tuple[Button, ...] = ()) -> Push:
        title, kind, app, _ = self._heading
        message = "\n\n".join(filter(None, (f"{kind}\n{app}", text, closing, self._footer)))
        return Push(title, message, priority, new_sequence(), self._code, buttons)

    def room(self, closing: str = "", buttons: tuple[Button, ...] = ()) -> int:
        """What is left for the detail."""
        return self._config.max_bytes - self.push(".", URGENT, closing, buttons).size(self._config) + 1

    def cut(self, detail: Detail, priority: int, closing: str = "", buttons: tuple[Button, ...] = ()) -> Push:
        """One push with as much of the detail as fits."""
        if (room := self.room(closing, buttons)) < LEAST_ROOM:
            raise Problem("max_bytes leaves no room for the text. Run `a4agent config unset max_bytes`.")
        if detail.style == "ending":
            text = shorten(detail.rest, room)
        elif detail.style == "log":
            text = shorten(detail.rest[::-1], room)[::-1]
        else:
            text, _ = self._counted_cut(detail.text(), detail.dropped, room)
        return self.push(text, priority, closing, buttons)

    def in_full(self, detail: Detail, closing: str = "", buttons: tuple[Button, ...] = ()) -> list[Push]:
        """Pushes that show all that must be seen, with the buttons on the last. Empty if there is no way."""
        if not detail.is_whole:
            return []
        text = detail.text()
        _, shown = self._counted_cut(text, detail.dropped, self.room(closing, buttons))
        if shown >= len(text if detail.style == "plan" else detail.whole):
            return [self.cut(detail, URGENT, closing, buttons)]

        chunks, shown = self._split(text, detail.dropped)
        if shown < len(detail.whole):
            return []
        total = len(chunks)
        labels = (self._say("part", number=number, total=total) for number in range(1, total + 1))
        parts = [self.push(f"{label}\n{chunk}", SILENT) for label, chunk in zip(labels, chunks, strict=True)]
        closing = "\n".join(filter(None, (self._say("see_parts", total=total), closing)))
        return [*parts, self.cut(Detail("ending", rest=shorten(text, 200)), URGENT, closing, buttons)]

    def _split(self, text: str, dropped: int) -> tuple[list[str], int]:
        room = self.room() - weight(self._say("part", number=MOST_PARTS, total=MOST_PARTS) + "\n")
        chunks: list[str] = []
        shown = 0
        while len(chunks) < MOST_PARTS - 1 and weight(text[shown:]) > room:
            chunks.append(head(text[shown:], room))
            shown += len(chunks[-1])
        last, count = self._counted_cut(text[shown:], dropped, room)
        return [*chunks, last], shown + count

    def _counted_cut(self, text: str, dropped: int, room: int) -> tuple[str, int]:
        """The text, cut if need be with a line on how much is missing, and how much of it is shown."""
        if not dropped and weight(text) <= room:
            return text, len(text)
        widest_mark = "\n" + self._say("left_out", count=len(text) + dropped)
        kept = head(text, room - weight(widest_mark))
        return f"{kept}\n" + self._say("left_out", count=len(text) - len(kept) + dropped), len(kept)
