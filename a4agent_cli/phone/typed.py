"""Routes typed text to the request or session that it is meant for, once and for all."""

import re
import time
from typing import TYPE_CHECKING

from a4agent_cli.notice.words import Words
from a4agent_cli.phone.heard import Text
from a4agent_cli.records import Json
from a4agent_cli.store import codes, heartbeat, sessions, waiting
from a4agent_cli.store import config as settings
from a4agent_cli.store.files import lock, read_json, write_json
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.phone.listener import Listener
    from a4agent_cli.phone.ntfy import Ntfy

FILE = "routed.json"
IDS_KEPT = 1000
REPLY_LIFETIME = 600
ADDRESSED = r"(?s)([A-Za-z][0-9]{2})(?:[\s:：,，]+|$|(?=[^\x00-\x7f]))(.*)"


def route(ntfy: "Ntfy", text: Text) -> None:
    """Every listening process calls this; the first one does the work."""
    home = ntfy.home
    with lock(home.file(FILE + ".lock")):
        config, routed = settings.load(home), read_json(home.file(FILE)).get("ids", [])
        if text.id in routed or config.channel != ntfy.config.channel:
            return
        asked = {each["code"]: each["id"] for each in waiting.requests(home) if each.get("asked")}
        if asked and not (text.follows.code or _address(home, text.body)[0]):
            return  # we joined after the push, and its own hook knows better what came first
        # In this order, being killed in between can't lose it; and a second copy is never taken.
        objection = _deliver(home, config, text, asked)
        write_json(home.file(FILE), {"ids": [*routed, text.id][-IDS_KEPT:]})
    if objection and (config.replies or time.time() - text.typed_at <= REPLY_LIFETIME):
        ntfy.hint(objection)


def route_next(listener: "Listener", timeout: float) -> None:
    if isinstance(heard := listener.next(timeout), Text):
        route(listener.ntfy, heard)


def take_reply(home: Home, config: settings.Config, session: str) -> str:
    """The oldest reply for a session that is still good. Once taken, it is never offered again."""
    while letter := waiting.take(home, session):
        if not lapsed(config, letter):
            return str(letter["reply"])
    return ""


def lapsed(config: settings.Config, letter: Json) -> str:
    """Why a reply may not be delivered, by the name of its hint."""
    if not config.replies or letter["topic"] != config.topic:
        return "replies_off"
    return "too_old" if time.time() - letter["typed_at"] > REPLY_LIFETIME else ""


def _deliver(home: Home, config: settings.Config, text: Text, asked: dict[str, str]) -> str:
    """Post the text, or return why not."""
    say = Words(config.language)
    if text.is_attachment:  # which is what the server makes of a very long text, too
        return say("attachment")
    addressed, body = _address(home, text.body)
    if not (code := addressed):
        code = text.follows.code or sessions.last_code(home)
        if set(asked) - {code}:
            return say("which", codes=", ".join(asked))
    if not body:
        return say("no_text")
    if code in asked:
        follows = "" if addressed else text.follows.sequence
        waiting.post(home, asked[code], {"id": text.id, "text": body, "follows": follows})
        return ""
    if not (session := codes.session_with(home, code)):
        return say("gone", code=code) if code else say("nobody")
    letter = {"id": text.id, "reply": body, "typed_at": text.typed_at, "topic": config.topic}
    if refusal := lapsed(config, letter):
        return say(refusal)
    if _predates_the_switch(home, text, session):
        return say("too_early")
    if not (heartbeat.daemon_pid(home) or waiting.is_listening(home, session)):
        return say("no_daemon")
    waiting.post(home, session, letter)
    return ""


def _predates_the_switch(home: Home, text: Text, session: str) -> bool:
    since, state = settings.replies_on_since(home), sessions.state(home, session)
    # The server counts whole seconds. Within the same one, an ending that came after the switch decides.
    doubt = 1 if state and state.heard_at >= since else 0
    return text.typed_at + doubt < since


def _address(home: Home, text: str) -> tuple[str, str]:
    """The code that a text starts with, and the rest. "v22" and "x86 only" are just text."""
    if found := re.fullmatch(ADDRESSED, text := text.strip()):
        code, rest = found[1].upper(), found[2]
        if (found[1] == code and rest) or codes.is_recent(home, code):
            return code, rest
    return "", text
