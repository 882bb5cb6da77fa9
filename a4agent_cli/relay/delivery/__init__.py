"""Notifications that nobody waits on: sent now, when the user leaves, or when the network is back.

With a daemon, a hook needs only this module. The tries are made in attempt.py, and repeated by worker.py.
"""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from a4agent_cli import policy
from a4agent_cli.events import Finished, Message
from a4agent_cli.phone import outbox
from a4agent_cli.phone.outbox import Entry
from a4agent_cli.store import heartbeat, history
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.relay.context import EventContext

HOOKS_PATIENCE = 4.0  # seconds that a hook spends on the network where no daemon does it
SCRIPTS_PATIENCE = 15.0


def deliver(
    context: "EventContext", step: policy.Step, *, closing: str = "", hands_over: bool = False
) -> None:
    """Carry out `leave`, `defer` or `tell`. With `hands_over`, this process makes no try of its own."""
    home = context.home
    is_request = not isinstance(context.event.what, Finished | Message)
    has_daemon = bool(heartbeat.daemon_pid(home))
    if step == "leave":
        context.record("not pushed", why=context.why_silent())
        return
    if is_request and context.event.is_headless:
        context.record("not pushed", why="nobody was asked, so the headless run refused it")
        return
    if step == "defer" and not has_daemon:
        context.record("not pushed", why="you were at the desk")
        return

    entry = _entry(context)._replace(is_deferred=step == "defer", closing=closing)
    is_awaited = isinstance(context.event.what, Message)  # its script wants to know whether it arrived
    # The outbox spares the agent the time on the network, and keeps a session's pushes in order.
    is_for_outbox = has_daemon or hands_over or outbox.has_entry_of(home, entry.session)
    if is_for_outbox and not is_awaited:
        with suppress(OSError):  # on a full disk, sending it now is the only way
            outbox.add(home, entry)
            return
    from a4agent_cli.relay.delivery.attempt import send_now

    failure = send_now(home, context.config, entry, SCRIPTS_PATIENCE if is_awaited else HOOKS_PATIENCE)
    if failure and is_awaited:
        raise failure


def supersede(home: Home, session_key: str, why: str) -> None:
    """What was said of a session, or was about to be, no longer holds."""
    from a4agent_cli.phone import withdrawals

    drop_unsent(home, session_key, why)
    with suppress(OSError):
        withdrawals.add_outdated(home, session_key, "notify-only")


def drop_unsent(home: Home, session_key: str, why: str) -> None:
    for dropped in outbox.supersede(home, session_key):
        history.add(home, dropped.about, "not pushed", why=why)


def _entry(context: "EventContext") -> Entry:
    what = context.event.what
    entry = Entry(
        kind="notify-only",
        created=time.time(),
        sequence=outbox.sequence(context.home),
        session=context.session_key,
        code=context.about.code,
        heading=context.notice.heading,
        detail=context.notice.detail(),
        full_text=context.notice.full_text(),
        about=context.about,
        location=context.session_record.location,
    )
    if isinstance(what, Finished):
        return entry._replace(kind="ending")
    return entry._replace(kind="message") if isinstance(what, Message) else entry
