"""Where the system's encoding is not UTF-8, some programs write in the one and some in the other."""

import codecs
import locale
import sys
from collections.abc import Iterator


def decode(data: bytes) -> tuple[str, bytes]:
    """The text, and the first bytes of a character that is cut off at the end."""
    decoder: codecs.IncrementalDecoder = codecs.getincrementaldecoder("utf-8")()
    try:
        text = decoder.decode(data)
    except UnicodeDecodeError:
        decoder = codecs.getincrementaldecoder(system_encoding())("replace")
        text = decoder.decode(data)
    return text, decoder.getstate()[0]


def as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for data in chunks:
        text, rest = decode(rest + data)
        yield text.encode()


def system_encoding() -> str:
    if sys.version_info >= (3, 11):
        return locale.getencoding()  # whether or not Python is in its UTF-8 mode
    return locale.getpreferredencoding(False)
