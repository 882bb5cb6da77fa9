"""Routes typed text to the request or session that it is meant for, once and for all."""

import re
import time
from typing import TYPE_CHECKING

from a4agent_cli.notice.words import Words
from a4agent_cli.phone.heard import Text
from a4agent_cli.store import codes, pulse, sessions, waiting
from a4agent_cli.store import config as settings
from a4agent_cli.store.files import Json, lock, read_json, write_json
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
        if asked and not text.follows.code:
            return  # we joined after the push, and its own hook knows better what came first
        write_json(home.file(FILE), {"ids": [*routed, text.id][-IDS_KEPT:]})
        objection = _deliver(home, config, text, asked)
    if objection:
        ntfy.hint(objection)


def route_next(ntfy: "Ntfy", listener: "Listener", timeout: float) -> None:
    if isinstance(heard := listener.next(timeout), Text):
        route(ntfy, heard)


def take_reply(home: Home, config: settings.Config, session: str) -> str:
    """The oldest reply for a session that is still good. Once taken, it is never offered again."""
    while letter := waiting.take(home, session):
        if is_deliverable(config, letter):
            return str(letter["reply"])
    return ""


def is_deliverable(config: settings.Config, letter: Json) -> bool:
    is_fresh = time.time() - letter["typed_at"] <= REPLY_LIFETIME
    return bool(config.replies and letter["topic"] == config.topic and is_fresh)


def _deliver(home: Home, config: settings.Config, text: Text, asked: dict[str, str]) -> str:
    """Post the text, or return why not."""
    say = Words(config.language)
    if text.is_attachment:  # which is what the server makes of a very long text, too
        return say("attachment")
    if addressed := re.fullmatch(ADDRESSED, text.body.strip()):
        code, body = addressed[1].upper(), addressed[2]
    else:
        code, body = text.follows.code or sessions.last_code(home), text.body.strip()
        if set(asked) - {code}:
            return say("which", codes=", ".join(asked))
    if not body:
        return say("no_text")
    if code in asked:
        follows = "" if addressed else text.follows.push_id
        waiting.post(home, asked[code], {"text": body, "source": "phone", "follows": follows})
        return ""
    if not (session := codes.session_with(home, code)):
        return say("gone", code=code) if code else say("nobody")
    if refusal := _reply_refusal(home, config, text, session):
        return say(refusal)
    waiting.post(home, session, {"reply": body, "typed_at": text.typed_at, "topic": config.topic})
    return ""


def _reply_refusal(home: Home, config: settings.Config, text: Text, session: str) -> str:
    if not config.replies:
        return "replies_off"
    if time.time() - text.typed_at > REPLY_LIFETIME:
        return "too_old"
    if text.typed_at < settings.replies_on_since(home):
        return "too_early"
    if not (pulse.daemon_pid(home) or waiting.is_listening(home, session)):
        return "no_daemon"
    return ""
