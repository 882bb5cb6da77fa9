"""Lays a notice out as pushes that fit the byte budget. Nothing is ever left for the server to cut."""

import json

from a4agent_cli.errors import Problem
from a4agent_cli.notice import SEPARATOR, Detail, Heading
from a4agent_cli.notice.text import (
    BREAKS,
    ELLIPSIS,
    head_at_break,
    paragraphs,
    shorten,
    tail_at_break,
    weight,
)
from a4agent_cli.notice.words import Words
from a4agent_cli.phone.pushes import BUTTONS_PER_PUSH, NORMAL, SILENT, TAG, URGENT, Button, Push, new_sequence
from a4agent_cli.store.config import Config

MOST_PARTS = 4
ENDING_LENGTH = 1000  # characters

# In bytes
LEAST_ROOM = 60
COMFORTABLE_ROOM = 150  # with less than this for the detail, the heading gives way
APPLE_LIMIT = 4096
APPLE_ALERT = 600  # the alert repeats 100 bytes of the message, and the server may escape each as 6
APPLE_FIELDS = 350  # what ntfy and Firebase add: ids, the time, and fields that we leave empty

Buttons = tuple[Button, ...]


def spare_bytes(config: Config, push: Push) -> int:
    """How much a push may still grow."""
    data = push.encode(config)
    spare = config.max_bytes - _escaped_size(data)
    return min(spare, APPLE_LIMIT - _apple_size(data)) if config.phone == "ios" else spare


def plain(config: Config, text: str, buttons: Buttons = (), *, title: str = TAG) -> Push:
    """A push in our own words, such as a hint."""
    empty = Push(title, "", NORMAL, new_sequence(), buttons=buttons)
    message = shorten(text, spare_bytes(config, empty))
    return empty._replace(message=message, is_cut=message != text)


class Layout:
    """The pushes about one subject, which share its three lines and its last line."""

    def __init__(self, config: Config, heading: Heading, code: str, *, invites_text: bool = False) -> None:
        self._config = config
        self._heading = heading
        self._code = code
        self._invites_text = invites_text
        self._say = Words(config.language)
        self._footer = SEPARATOR.join(filter(None, (heading.origin, code)))
        if invites_text and config.phone == "ios":  # its app has no way to type
            link = self._say("type_at", url=f"{config.server}/{config.topic}")
            self._footer = f"{link}\n{self._footer}"

    def push(self, text: str, priority: int, closing: str = "", buttons: Buttons = ()) -> Push:
        heading = self._heading
        message = paragraphs(f"{heading.kind}\n{heading.app}", text, closing, self._footer)
        return Push(heading.title, message, priority, new_sequence(), self._code, buttons)

    def room(self, closing: str = "", buttons: Buttons = ()) -> int:
        """What is left for the detail."""
        return spare_bytes(self._config, self.push(".", URGENT, closing, buttons)) + 1

    def cut(self, detail: Detail, priority: int, closing: str = "", buttons: Buttons = ()) -> Push:
        """One push with as much of the detail as fits. `closing` goes before whatever may be cut."""
        layout, detail = self._fitted(detail, closing, buttons)
        room = layout.room(closing, buttons)
        if room < LEAST_ROOM:
            raise Problem("max_bytes leaves no room for the text. Run `a4agent config unset max_bytes`.")
        if detail.style in ("ending", "log"):
            text, is_cut = self._cut_ending(detail, room)
            return layout.push(text, priority, closing, buttons)._replace(is_cut=is_cut)

        if self._shows_whole(detail, room):
            rest, is_cut = self._cut_rest(detail, room - weight(paragraphs(detail.whole, ".")) + 1)
            text = paragraphs(detail.whole, closing, rest)
        else:
            start, is_cut = self._keep_start(detail.text(), detail.dropped, room)
            text = paragraphs(closing, start)
        return layout.push(text, priority, "", buttons)._replace(is_cut=is_cut)

    def in_full(self, detail: Detail, closing: str = "", buttons: Buttons = ()) -> list[Push]:
        """Pushes that show all that must be seen, with the buttons on the last. Empty if there is no way."""
        if not detail.is_whole:
            return []
        layout, shown = self._fitted(detail, closing, buttons)
        room = layout.room(closing, buttons)
        is_plan = detail.style == "plan"
        fits = weight(shown.rest) <= room if is_plan else self._shows_whole(shown, room)
        if fits:
            return [self.cut(detail, URGENT, closing, buttons)]

        if is_plan:
            parts, missing = self._parts(detail.rest, detail.dropped)
            remainder = Detail("request", dropped=missing)
        else:
            parts, missing = self._parts(detail.whole, dropped=0)
            remainder = detail._replace(whole="", in_gist=0)
            if missing:
                return []
        pointer = self._say("see_parts" if len(parts) > 1 else "see_part", total=len(parts))
        closing = "\n".join(filter(None, (pointer, closing)))
        layout, _ = self._fitted(remainder, closing, buttons)
        if closing != pointer and layout.room(closing, buttons) < LEAST_ROOM and not is_plan:
            return []
        return [*parts, self.cut(remainder, URGENT, closing, buttons)]

    def question(self, detail: Detail, closing: str, buttons: Buttons) -> list[Push]:
        """The pushes of one query, which may have more buttons than one push can carry.

        The one that rings goes last, since on iOS only the newest push's banner has working buttons.
        """
        first, others = buttons[:BUTTONS_PER_PUSH], buttons[BUTTONS_PER_PUSH:]
        more = Detail("ending", rest=self._say("more_options"), kind=detail.kind)
        groups = (
            others[start : start + BUTTONS_PER_PUSH] for start in range(0, len(others), BUTTONS_PER_PUSH)
        )
        earlier = [self.cut(more, SILENT, "", group) for group in groups]
        if others:
            labels = [shorten(button.label, 20) for button in others]
            if len(labels) > BUTTONS_PER_PUSH:
                labels = [labels[0], ELLIPSIS, *labels[-2:]]
            closing = "\n".join(filter(None, (closing, self._say("see_buttons", labels=", ".join(labels)))))
        main = self.in_full(detail, closing, first) or [self.cut(detail, URGENT, closing, first)]
        return [*earlier, *main]

    def parts(self, text: str) -> list[Push]:
        """A long text in as many silent pushes as are allowed, for `more`."""
        (*earlier, last), missing = self._parts(text, dropped=0)
        return [*earlier, last._replace(is_cut=bool(missing))]

    def _fitted(self, detail: Detail, closing: str, buttons: Buttons) -> tuple["Layout", Detail]:
        """The layout for this detail, and the detail without what the second line says."""
        layout = self._with(self._heading._replace(kind=detail.kind or self._heading.kind))
        if layout.room(closing, buttons) < COMFORTABLE_ROOM:
            title, _, app, origin = self._heading
            return self._with(
                Heading(shorten(title, 40), self._kind_alone(), app, shorten(origin, 30))
            ), detail
        if detail.whole:
            return layout, detail._replace(whole=detail.whole[detail.in_gist :].lstrip("\n"))
        return layout, detail._replace(rest=detail.rest[detail.in_gist :].lstrip("\n"))

    def _with(self, heading: Heading) -> "Layout":
        return Layout(self._config, heading, self._code, invites_text=self._invites_text)

    def _kind_alone(self) -> str:
        return self._heading.kind.partition(SEPARATOR)[0]

    def _shows_whole(self, detail: Detail, room: int) -> bool:
        """Does what must be seen fit, along with the rest or else a line on how much is missing?"""
        if not detail.dropped and weight(detail.text()) <= room:
            return True
        return weight(paragraphs(detail.whole, self._left_out(len(detail.rest) + detail.dropped))) <= room

    def _parts(self, text: str, dropped: int) -> tuple[list[Push], int]:
        """Silent pushes, and the count of the characters that are in none."""
        layout = self._with(self._heading._replace(kind=self._kind_alone()))
        room = layout.room() - weight(self._say("part", number=MOST_PARTS, total=MOST_PARTS) + "\n")
        chunks: list[str] = []
        while len(chunks) < MOST_PARTS - 1 and weight(text) > room:
            chunks.append(head_at_break(text, room))
            text = text[len(chunks[-1]) :]
        last, missing = self._keep_both_ends(text, dropped, room)
        chunks.append(last)
        labels = (self._say("part", number=number + 1, total=len(chunks)) for number in range(len(chunks)))
        texts = (f"{label}\n{chunk}" for label, chunk in zip(labels, chunks, strict=True))
        return [layout.push(text, SILENT) for text in texts], missing

    # Each of these returns the text that fits, and whether or how much is missing.

    def _cut_ending(self, detail: Detail, room: int) -> tuple[str, bool]:
        text = detail.rest
        if detail.style == "ending":
            text, missing = self._keep_both_ends(text, detail.dropped, room, ENDING_LENGTH)
            return text, bool(missing)
        if not detail.dropped and len(text) <= ENDING_LENGTH and weight(text) <= room:
            return text, False
        room = min(room, weight(text[-ENDING_LENGTH:]))
        return ELLIPSIS + tail_at_break(text, room - weight(ELLIPSIS)), True

    def _cut_rest(self, detail: Detail, room: int) -> tuple[str, bool]:
        if detail.style == "plan":
            text, missing = self._keep_both_ends(detail.rest, detail.dropped, room)
            return text, bool(missing)
        if not detail.dropped and (not detail.rest or weight(detail.rest) <= room):
            return detail.rest, False
        return self._keep_start(detail.rest_if_cut or detail.rest, detail.dropped, room, len(detail.rest))

    def _keep_start(self, text: str, dropped: int, room: int, length: int = 0) -> tuple[str, bool]:
        """For a text that does not fit. `length` is what it counts as, if that is not its own."""
        total = (length or len(text)) + dropped
        kept = head_at_break(text, room - weight("\n" + self._left_out(total)))
        lines = (kept.rstrip(), self._left_out(max(total - len(kept), 1)))
        return "\n".join(filter(None, lines)), True

    def _keep_both_ends(self, text: str, dropped: int, room: int, longest: int = 0) -> tuple[str, int]:
        """Prose tends to end with what is asked of the reader. `longest` is a bound in characters."""
        longest = longest or room
        if not dropped and len(text) <= longest and weight(text) <= room:
            return text, 0
        widest_mark = f"\n{self._left_out(len(text) + dropped)}\n"
        room -= weight(widest_mark)
        half = min(longest - len(widest_mark), len(text)) // 2
        start = head_at_break(text, min(room // 2, weight(text[:half])))
        end = tail_at_break(text, min(room - weight(start), weight(text[len(text) - half :])))
        missing = len(text) - len(start) - len(end) + dropped
        return "\n".join(
            filter(None, (start.rstrip(), self._left_out(missing), end.lstrip("".join(BREAKS))))
        ), missing

    def _left_out(self, count: int) -> str:
        return self._say("left_out", count=count)


def _escaped_size(data: bytes) -> int:
    """The server writes each `&`, `<` and `>` as six bytes."""
    return len(data) + 5 * sum(map(data.count, b"&<>"))


def _apple_size(data: bytes) -> int:
    """At most what the server makes of a push for Apple, who drops a larger payload than its limit.

    There the title comes twice, and the buttons, each with an id, are JSON within a JSON string.
    """
    push = json.loads(data)
    actions = json.dumps([{"id": "0123456789", **action} for action in push.pop("actions", [])])
    without_actions = json.dumps(push, ensure_ascii=False, separators=(",", ":")).encode()
    copies = weight(push["title"]) + APPLE_ALERT
    return (
        _escaped_size(without_actions)
        + weight(actions)
        + sum(map(actions.count, "&<>"))
        + copies
        + APPLE_FIELDS
    )
