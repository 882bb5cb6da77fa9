"""Makes an agent's text safe to show, and cuts it to size."""

from a4agent_cli.notice.masking import mask

ELLIPSIS = "…"


def safe(text: str) -> str:
    """Secrets masked; control, invisible and direction-changing characters spelled out."""
    text = mask(text)
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return "".join(_visible(character) for character in text)


def headline(text: str, room: int) -> str:
    """One safe line that weighs at most `room`."""
    return shorten(" ".join(safe(text[:2000].replace("\r", " ")).split()), room)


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


def shorten(text: str, room: int) -> str:
    return text if weight(text) <= room else head(text, room - weight(ELLIPSIS)) + ELLIPSIS


def _visible(character: str) -> str:
    if character.isprintable() or character in "\n\t\u3000":
        return character
    return character.encode("unicode_escape").decode()
