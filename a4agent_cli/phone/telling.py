"""Pushes that take no buttons: endings, told-only requests, and the withdrawal of a killed hook's."""

import time
from contextlib import suppress

from a4agent_cli.errors import QuotaLow
from a4agent_cli.events import LONGEST_WAIT
from a4agent_cli.notice.words import Words
from a4agent_cli.phone.layout import Layout
from a4agent_cli.phone.ntfy import Ntfy
from a4agent_cli.phone.outbox import Notice
from a4agent_cli.phone.pushes import NORMAL, URGENT, Push
from a4agent_cli.store import codes, sessions
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home
from a4agent_cli.store.waiting import Ticket


def tell(home: Home, config: Config, notice: Notice) -> str:
    """Push a notice, and return its code."""
    with Ntfy(home, config) as ntfy:
        if notice.is_ending and (quota := ntfy.quota()) and quota.is_low:
            raise QuotaLow(f"only {quota.left} of today's messages are left, and those are kept for requests")
        code = ""
        with suppress(OSError):  # on a full disk the news goes without one
            code = codes.for_session(home, notice.session) if notice.is_ending else codes.for_request(home)
        *parts, last = _pushes(config, notice, code)
        for number, part in enumerate(parts):
            ntfy.publish(part._replace(sequence=f"{notice.sequence}-{number}"))
        ntfy.publish(last._replace(sequence=notice.sequence))
    if notice.is_ending and code:
        sessions.set_last(home, notice.session, code)
    return code


def withdraw(home: Home, config: Config, ghost: Ticket) -> None:
    (server, topic), pushes = ghost.fields["channel"], ghost.fields["pushes"]
    if (
        not config.enabled
        or server != config.server
        or time.time() - ghost.fields["since"] > 2 * LONGEST_WAIT
    ):
        pushes.clear()
        return
    with Ntfy(home, config) as ntfy:
        while pushes:
            ntfy.withdraw(topic, pushes[-1])
            pushes.pop()


def _pushes(config: Config, notice: Notice, code: str) -> list[Push]:
    layout = Layout(config, notice.heading, code, invites_text=notice.is_ending and config.replies)
    if notice.is_ending:
        return [layout.cut(notice.detail, NORMAL)]
    closing = Words(config.language)("come_back" if notice.age < 3 else "come_back_late")
    if notice.detail.style == "plan":
        return layout.in_full(notice.detail, closing)
    return [layout.cut(notice.detail, URGENT, closing)]
