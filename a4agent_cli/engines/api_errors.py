"""A provider's error, which engines tend to pass on as its whole JSON body."""

import json
from contextlib import suppress


def message_in(text: str) -> str:
    """The body's own message, or the text as it is."""
    _, brace, rest = text.partition("{")
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        body, _ = json.JSONDecoder().raw_decode(brace + rest)
        return message_in(body.get("error", body)["message"])  # a proxy wraps one body in another
    return text
