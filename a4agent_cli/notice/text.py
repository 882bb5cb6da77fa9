"""Makes an agent's text safe to show, and cuts it to size."""

from a4agent_cli.notice.masking import Masker, mask

ELLIPSIS = "…"
LONGEST_LINE = 2000  # characters that are read for a text on one line
LONGEST_WORD = 500
BREAKS = ("\n", " ", "。", "，")  # where a text is best cut, best first


def safe(text: str) -> str:
    """Secrets masked, and nothing invisible."""
    return visible(mask(text))


def visible(text: str) -> str:
    """Control, invisible and direction-changing characters spelled out."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return "".join(map(_visible, text))


def headline(text: str, room: int) -> str:
    """One safe line that weighs at most `room`."""
    return masked_line(Masker(), text, room)


def masked_line(masker: Masker, text: str, room: int) -> str:
    return one_line(masker.mask(first_words(text, LONGEST_LINE)), room)


def safe_start(masker: Masker, text: str, length: int) -> tuple[str, int]:
    """The safe form of about `length` characters, and the count of those that are left out."""
    kept = first_words(text, length)
    return visible(masker.mask(kept)), len(text) - len(kept)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def one_line(masked: str, room: int) -> str:
    return shorten(" ".join(visible(masked.replace("\r", " ")).split()), room)


def first_words(text: str, length: int) -> str:
    """The start of a text that is yet to be masked. Half a secret would not be recognised."""
    if len(text) <= length:
        return text
    end = length
    while end > max(length - LONGEST_WORD, 0) and "!" <= text[end] <= "~":
        end -= 1
    return text[:end]


def last_words(text: str, length: int) -> str:
    return first_words(text[-length - 1 :][::-1], length)[::-1]


def weight(text: str) -> int:
    """The bytes that text takes in a push: as JSON, and with the three characters that ntfy escapes."""
    return len(text.encode()) + sum(map(text.count, '"\\\n\t')) + 5 * sum(map(text.count, "&<>"))


def head(text: str, room: int) -> str:
    """The longest start of `text` that weighs at most `room`."""
    for position, character in enumerate(text):
        room -= weight(character)
        if room < 0:
            return text[:position]
    return text


def head_at_break(text: str, room: int) -> str:
    """The same, but it ends with a line or else a word, unless that would waste much of the room."""
    kept = head(text, room)
    if kept == text:
        return text
    for mark in BREAKS:
        end = kept.rfind(mark) + 1
        if end > len(kept) * (0.7 if mark == "\n" else 0.4):
            return kept[:end]
    return kept


def tail_at_break(text: str, room: int) -> str:
    return head_at_break(text[::-1], room)[::-1]


def shorten(text: str, room: int) -> str:
    return text if weight(text) <= room else head(text, room - weight(ELLIPSIS)) + ELLIPSIS


def _visible(character: str) -> str:
    if character.isprintable() or character in "\n\t\u3000":
        return character
    return character.encode("unicode_escape").decode()
