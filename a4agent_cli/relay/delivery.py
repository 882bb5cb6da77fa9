"""Notifications that nobody waits on: sent now, when the user leaves, or when the network is back."""

import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from a4agent_cli import policy
from a4agent_cli.desktop import presence, queue
from a4agent_cli.errors import Problem, PushFailed, QuotaLow
from a4agent_cli.events import LONGEST_WAIT, Finished, Message
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import outbox
from a4agent_cli.phone.outbox import Entry
from a4agent_cli.phone.pushes import new_secret
from a4agent_cli.store import config as settings
from a4agent_cli.store import heartbeat, history, log, tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.files import Locked, lock
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

if TYPE_CHECKING:
    from a4agent_cli.phone.ntfy import Ntfy
    from a4agent_cli.relay.context import EventContext

LOCK = "outbox.lock"  # for the moment in which a daemon takes over from the background process
HOOKS_PATIENCE = 4.0  # seconds that a hook spends on the network where no daemon does it
SCRIPTS_PATIENCE = 15.0
FIRST_PAUSE = 2.0  # long enough for a batched cache to tell whether an unconfirmed push has arrived
LONGEST_PAUSE = 10.0
STALE = {
    "ending": 3600,
    "message": 3600,
    "notify-only": LONGEST_WAIT,
    "more": 600,
    "response": 600,
    "expiry": LONGEST_WAIT,
}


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
    failure = _send_now(home, context.config, entry, SCRIPTS_PATIENCE if is_awaited else HOOKS_PATIENCE)
    if failure and is_awaited:
        raise failure


def _send_now(home: Home, config: Config, entry: Entry, patience: float) -> Problem | None:
    """One short try. What may still pass is parked in the outbox."""
    from a4agent_cli.phone.ntfy import Ntfy

    with Ntfy(home, config, patience=patience) as ntfy:
        unsent, failure = _try(ntfy, entry)
    if unsent:
        outbox.add(home, unsent)
    elif tickets.ids(home):
        sweep(home)
    return failure


def supersede(home: Home, session_key: str, why: str) -> None:
    """What was said of a session, or was about to be, no longer holds."""
    drop_unsent(home, session_key, why)
    with suppress(OSError):
        outbox.withdraw_outdated(home, session_key, "notify-only")


def drop_unsent(home: Home, session_key: str, why: str) -> None:
    for dropped in outbox.supersede(home, session_key):
        history.add(home, dropped.about, "not pushed", why=why)


def sweep(home: Home) -> None:
    """Clear up after waiting processes that were killed."""
    for ticket_id in tickets.ids(home):
        with tickets.claim_orphan(home, ticket_id) as orphan:
            if orphan and orphan.banner:
                queue.withdraw(home, orphan.banner)
                history.add(home, orphan.entry, "withdrawn", why="its hook was killed")
            if orphan and orphan.pushes:
                outbox.withdraw(home, orphan.channel, orphan.pushes)
    tickets.discard_strays(home)


def report_failure(home: Home, config: Config, about: history.Entry, failure: Problem) -> None:
    log.failure(home, "pushing", failure)
    if about.kind:
        history.add(home, about, "push failed", why=str(failure))
    if not isinstance(failure, QuotaLow):
        return
    from a4agent_cli.phone import quota

    with suppress(OSError):
        if Spool(home, "quota-warnings", limit=6).claim(f"desktop-{quota.today()}"):
            say = Words(config.language)
            text = say("quota", time=quota.renewal())
            queue.show(
                home, queue.Banner("quota", say("quota_title"), text, "ntfy", expires=time.time() + 3600)
            )


class OutboxWorker:
    """Works the outbox off, in the daemon or in the background process."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._pause = FIRST_PAUSE
        self._retry_at = 0.0
        self._look_at = 0.0

    def has_work(self) -> bool:
        """Apart from what is held back, which only the daemon watches."""
        is_due = any(not entry.is_deferred for _, entry in outbox.entries(self._home).items())
        return is_due or bool(outbox.withdrawals(self._home).files.names())

    def tick(self) -> None:
        if time.monotonic() < self._retry_at:
            return
        due = self._due_entries()
        withdrawals = [
            name for name, each in outbox.withdrawals(self._home).items() if each.due <= time.time()
        ]
        if not (due or withdrawals):
            return
        from a4agent_cli.phone import backoff
        from a4agent_cli.phone.ntfy import Ntfy

        config = settings.load(self._home)
        if backoff.must_give_way(self._home, config, time.time()):  # an agent waits on a request
            return
        with suppress(Locked), lock(self._home.file(LOCK), timeout=0), Ntfy(self._home, config) as ntfy:
            if all(self._send(ntfy, name) for name in due) and all(
                self._withdraw(ntfy, name) for name in withdrawals
            ):
                self._pause = FIRST_PAUSE
            else:
                self._retry_at = time.monotonic() + self._pause
                self._pause = min(self._pause * 1.5, LONGEST_PAUSE)

    def _due_entries(self) -> list[str]:
        entries = outbox.entries(self._home).items()
        if not entries:
            return []
        config = settings.load(self._home)
        looks_at_deferred = time.monotonic() >= self._look_at  # asking after the user can cost a process
        if looks_at_deferred:
            self._look_at = time.monotonic() + 1
        due = []
        for name, entry in entries:
            if entry.is_deferred and not looks_at_deferred:
                continue
            idle = self._idle(config, entry)
            if why := _why_drop(config, entry, idle):
                if outbox.entries(self._home).remove(name) and entry.about.kind:
                    history.add(self._home, entry.about, "not pushed", why=why)
            elif not (entry.is_deferred and policy.keeps_deferring(config, idle)):
                due.append(name)
        return due

    def _idle(self, config: Config, entry: Entry) -> policy.Idle:
        if not entry.is_deferred:
            return policy.Idle()
        anywhere = presence.idle_seconds(self._home, entry.location, config.away_after)
        return policy.Idle(anywhere, presence.pane_idle_seconds(entry.location))

    def _send(self, ntfy: "Ntfy", name: str) -> bool:
        """Returns False if it is to be tried again."""
        spool = outbox.entries(self._home)
        entry = spool.get(name)  # afresh, since another worker may just have had the lock
        if not entry:
            return True
        unsent, _ = _try(ntfy, entry)
        was_superseded = not os.path.exists(spool.files.path(name))
        if unsent and not was_superseded:
            spool.put(name, unsent)
        elif was_superseded:  # while it was on its way
            outbox.withdraw_outdated(self._home, entry.session, "notify-only")
        else:
            spool.remove(name)
        return not unsent

    def _withdraw(self, ntfy: "Ntfy", name: str) -> bool:
        from a4agent_cli.phone import sending

        try:
            if withdrawal := outbox.withdrawals(self._home).get(name):
                sending.withdraw(ntfy, withdrawal)
        except PushFailed as failure:
            if _will_pass(failure):
                return False
        outbox.withdrawals(self._home).remove(name)
        return True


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
        secret=new_secret(),
        about=context.about,
        location=context.session_record.location,
    )
    if isinstance(what, Finished):
        return entry._replace(kind="ending")
    return entry._replace(kind="message") if isinstance(what, Message) else entry


def _why_drop(config: Config, entry: Entry, idle: policy.Idle) -> str:
    if not config.pushes:
        return "pushes are off"
    if entry.topic and entry.topic != config.topic:
        return "the topic changed"
    if entry.is_deferred and (
        why := policy.why_drop_deferred(config, entry.kind == "ending", idle, entry.age)
    ):
        return why
    due_since = entry.failing_since if entry.is_deferred else entry.created
    return "it went stale" if due_since and time.time() - due_since > STALE[entry.kind] else ""


def _try(ntfy: "Ntfy", entry: Entry) -> tuple[Entry | None, Problem | None]:
    """Returns the entry, with its progress, if it is to be tried again, and the failure if there was one."""
    from a4agent_cli.phone import sending
    from a4agent_cli.phone.transmission import Transmission

    entry = sending.with_code(ntfy.home, entry)
    transmission = Transmission(entry.created, sent=entry.sent, is_unconfirmed=entry.is_unconfirmed)
    try:
        sending.send(ntfy, entry, transmission)
    except Problem as failure:
        if not (_will_pass(failure) and entry.failing_since):  # a lasting fault is reported once
            report_failure(ntfy.home, ntfy.config, entry.about, failure)
        if not _will_pass(failure):
            return None, failure
        failing_since = entry.failing_since or time.time()
        unsent = entry._replace(sent=transmission.sent, is_unconfirmed=transmission.is_unconfirmed)
        return unsent._replace(failing_since=failing_since), failure
    if entry.about.kind:
        history.add(ntfy.home, entry.about._replace(code=entry.code), "pushed")
    return None, None


def _will_pass(failure: Problem) -> bool:
    """Soon enough for this push to be of use."""
    return isinstance(failure, PushFailed) and failure.may_pass and not isinstance(failure, QuotaLow)
