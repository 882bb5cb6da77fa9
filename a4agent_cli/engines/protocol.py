"""How an engine's hooks talk to us, and help with reading their payloads. The rest is in definition.py."""

import os
from collections.abc import Callable
from typing import NamedTuple, Protocol

from a4agent_cli.events import Answer, Event
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

REPLY_MARK = "Phone reply:"


Relay = Callable[[Event], Answer | None]


class Detach(NamedTuple):
    """The engine must not wait for this payload: parse it again in a detached process, as this kind."""

    kind: str
    payload: Json | None = None  # in place of the original


class Follow(NamedTuple):
    """The hook's process stays to relay what the engine tells over a connection, and prints nothing."""

    run: Callable[[Relay], None]


class StderrReply(NamedTuple):
    """A reply for an engine that takes it on stderr, with exit code 2."""

    text: str


class HookFormat(Protocol):
    """The hook's stdin and stdout."""

    def parse(self, home: Home, kind: str, payload: Json, /) -> Event | Detach | Follow | None: ...

    def render(self, event: Event, answer: Answer, /) -> Json | StderrReply: ...


def folder_at(default: str, variable: str = "") -> Callable[[], str]:
    return lambda: os.path.abspath(os.path.expanduser(os.environ.get(variable, "").strip() or default))


def text_at(payload: Json, *keys: str) -> str:
    """The first of these fields that holds text."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def joined_text(content: str | list[Json] | None) -> str:
    """The text of a message whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (text_at(block, "text") for block in content or [] if _is_speech(block))))


def _is_speech(block: Json) -> bool:
    return bool(block.get("type", "text").lower().endswith("text")) and not block.get("thought")
