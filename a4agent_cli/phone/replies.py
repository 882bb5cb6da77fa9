"""Text for a session: who may post it, and for how long it stays good.

A hook that has stayed behind takes it (relay/staying.py), or else the daemon does (daemon/replies.py).
"""

import os
import time

from a4agent_cli import notice
from a4agent_cli.events import Session
from a4agent_cli.notice.session_text import line_about
from a4agent_cli.notice.text import headline
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import outbox
from a4agent_cli.phone.routing import RECENT
from a4agent_cli.store import config as settings
from a4agent_cli.store import heartbeat, history, mail, sessions, tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home
from a4agent_cli.store.mail import Letter


def post(home: Home, config: Config, session_key: str, letter: Letter) -> str:
    """Returns why not, by its name in ANSWER_WORDS, or nothing."""
    if refusal := why_lapsed(config, letter):
        return refusal
    if _predates_the_switch(home, session_key, letter):
        return "too_early"
    if not (heartbeat.daemon_pid(home) or has_staying_hook(home, session_key)):
        return "no_daemon"
    mail.post(home, session_key, letter)
    return ""


def take(home: Home, config: Config, session_key: str) -> str:
    """The oldest reply that is still good. Once taken, it is never offered again."""
    while letter := mail.take(home, session_key):
        refusal = why_lapsed(config, letter)
        if not refusal:
            sessions.lift_stop(home, session_key)
            return letter.text
        _refuse(home, config, letter, refusal)
    return ""


def drop_oldest(home: Home, config: Config, session_key: str, refusal: str) -> None:
    if letter := mail.take(home, session_key):
        _refuse(home, config, letter, refusal)


def why_lapsed(config: Config, letter: Letter) -> str:
    if not config.replies or letter.topic != config.topic:
        return "replies_off"
    return "too_old" if time.time() - letter.typed_at > RECENT else ""


def has_staying_hook(home: Home, session_key: str) -> bool:
    return any(ticket.session == session_key and ticket.takes_reply for ticket in tickets.live(home))


def record(home: Home, session: Session, text: str, result: str = "delivered", *, why: str = "") -> None:
    about = history.Entry(
        engine=session.engine,
        app=session.app,
        title=notice.session_title(session),
        folder=headline(os.path.basename(session.cwd), 60),
        kind="reply",
        summary=line_about(session, text, 300),
    )
    history.add(home, about, result, source="phone", why=why)


def _refuse(home: Home, config: Config, letter: Letter, refusal: str) -> None:
    if letter.topic == config.topic:
        outbox.hint(home, config, Words(config.language)(refusal))


def _predates_the_switch(home: Home, session_key: str, letter: Letter) -> bool:
    switched_on = settings.replies_on_since(home)
    session = sessions.get(home, session_key)
    # The server counts whole seconds. Within the same one, an ending that came after the switch decides.
    doubt = 1 if session and session.heard_at >= switched_on else 0
    return letter.typed_at + doubt < switched_on
