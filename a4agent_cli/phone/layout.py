"""Lays a notice out as pushes that fit the byte budget. Nothing is ever left for the server to cut."""

from a4agent_cli.errors import Problem
from a4agent_cli.notice import Detail, Heading
from a4agent_cli.notice.text import head, shorten, weight
from a4agent_cli.notice.words import Words
from a4agent_cli.phone.pushes import BUTTONS_PER_PUSH, NORMAL, SILENT, TAG, URGENT, Button, Push, new_sequence
from a4agent_cli.store.config import Config

MOST_PARTS = 4
LEAST_ROOM = 60


def spare_bytes(config: Config, push: Push) -> int:
    """How much a push may still grow."""
    data = push.encode(config)
    return config.max_bytes - len(data) - 5 * sum(map(data.count, b"&<>"))


def plain(config: Config, text: str, buttons: tuple[Button, ...] = (), *, title: str = TAG) -> Push:
    """A push in our own words, such as a hint."""
    empty = Push(title, "", NORMAL, new_sequence(), buttons=buttons)
    return empty._replace(message=shorten(text, spare_bytes(config, empty)))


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
        return spare_bytes(self._config, self.push(".", URGENT, closing, buttons)) + 1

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
        return self.push(text, priority, closing, buttons)._replace(is_cut=text != detail.text())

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

    def question(self, detail: Detail, closing: str, buttons: tuple[Button, ...]) -> list[Push]:
        """The pushes of one query, which may have more buttons than one push can carry."""
        first, *others = [
            buttons[at : at + BUTTONS_PER_PUSH] for at in range(0, len(buttons) or 1, BUTTONS_PER_PUSH)
        ]
        main = self.in_full(detail, closing, first) or [self.cut(detail, URGENT, closing, first)]
        more = Detail("ending", rest=f"{self._say('more_options')}: {shorten(detail.text(), 200)}")
        return [*main, *(self.cut(more, SILENT, "", group) for group in others)]

    def parts(self, text: str) -> list[Push]:
        """A long text in as many silent pushes as are allowed, for `more`."""
        chunks, _ = self._split(text, dropped=0)
        labels = (self._say("part", number=number, total=len(chunks)) for number in range(1, len(chunks) + 1))
        return [self.push(f"{label}\n{chunk}", SILENT) for label, chunk in zip(labels, chunks, strict=True)]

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
