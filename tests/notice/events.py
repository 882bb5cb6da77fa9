"""Events, and the pushes that they become, without a server."""

import string

from a4agent_cli import notice
from a4agent_cli.events import Event, Session
from a4agent_cli.notice.words import Words
from a4agent_cli.phone.layout import Layout
from a4agent_cli.phone.pushes import NORMAL, URGENT, Button
from a4agent_cli.store.config import Config, new_topic

SESSION = Session("claude", "Claude Code", "s", "/work/shop", "Fix the tax")
BUTTONS = tuple(Button(label, "x" * 40) for label in ("Approve", "Approve for session", "Deny"))


def said(what, session=SESSION, language="en", **event):
    return notice.Notice(Event(session, what, **event), Words(language))


def layout_of(words, **settings):
    config = Config({"topic": new_topic(), "language": "en", **settings})
    return Layout(config, words.heading, "Q87", invites_text=True)


def pushes(words, **settings):
    """As for a request that can be answered, or for an ending; at ntfy.sh's 1400 bytes by default."""
    layout, detail = layout_of(words, **settings), words.detail()
    if detail.style in ("ending", "log"):
        return [layout.cut(detail, NORMAL)]
    return layout.in_full(detail, words.grants(), BUTTONS) or [layout.cut(detail, URGENT, "", BUTTONS[-1:])]


def message(what, session=SESSION, **settings):
    (push,) = pushes(said(what, session, settings.get("language", "en")), **settings)
    return push.message


def fake(rng, length, alphabet=string.ascii_letters + string.digits):
    return "".join(rng.choices(alphabet, k=length))
