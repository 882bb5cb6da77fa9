"""A push, as ntfy takes it."""

import json
import os
from typing import NamedTuple

from a4agent_cli.store.config import Config

TAG = "a4agent"
SILENT, NORMAL, URGENT = 2, 3, 4
BUTTONS_PER_PUSH = 3
SEQUENCE_LENGTH = 16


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
    is_cut: bool = False  # some of the detail is neither in it nor in the parts before it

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


def new_sequence(machine: str = "") -> str:
    """A sequence id that tells which machine it is from."""
    return (machine + os.urandom(SEQUENCE_LENGTH // 2).hex())[:SEQUENCE_LENGTH]


def numbered(pushes: list[Push], sequence: str) -> list[Push]:
    """Give pushes that belong together their sequence ids. The last gets `sequence` itself."""
    parts = [
        push._replace(sequence=f"{sequence[:-2]}-{chr(ord('a') + n)}") for n, push in enumerate(pushes[:-1])
    ]
    return [*parts, pushes[-1]._replace(sequence=sequence)]


def new_secret() -> str:
    """120 random bits, for a button's body."""
    import binascii

    return binascii.b2a_base64(os.urandom(15), newline=False).decode()
