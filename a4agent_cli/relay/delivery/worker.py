"""Decides when an outbox entry is tried, held back or dropped."""

import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from a4agent_cli import policy
from a4agent_cli.desktop import presence
from a4agent_cli.errors import PushFailed
from a4agent_cli.events import LONGEST_WAIT
from a4agent_cli.phone import outbox, withdrawals
from a4agent_cli.phone.outbox import Entry
from a4agent_cli.relay.delivery.attempt import try_once, will_pass
from a4agent_cli.store import config as settings
from a4agent_cli.store import history
from a4agent_cli.store.config import Config
from a4agent_cli.store.files import Locked, lock
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.phone.ntfy import Ntfy

LOCK = "outbox.lock"  # for the moment in which a daemon takes over from the background process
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
        return is_due or bool(withdrawals.entries(self._home).files.names())

    def tick(self) -> None:
        if time.monotonic() < self._retry_at:
            return
        due = self._due_entries()
        to_withdraw = [
            name for name, each in withdrawals.entries(self._home).items() if each.due <= time.time()
        ]
        if not (due or to_withdraw):
            return
        from a4agent_cli.phone import backoff
        from a4agent_cli.phone.ntfy import Ntfy

        config = settings.load(self._home)
        if backoff.must_give_way(self._home, config, time.time()):  # an agent waits on a request
            return
        with suppress(Locked), lock(self._home.file(LOCK), timeout=0), Ntfy(self._home, config) as ntfy:
            has_sent_all = all(self._send(ntfy, name) for name in due)
            if has_sent_all and all(self._withdraw(ntfy, name) for name in to_withdraw):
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
        unsent, _ = try_once(ntfy, entry)
        was_superseded = not os.path.exists(spool.files.path(name))
        if unsent and not was_superseded:
            spool.put(name, unsent)
        elif was_superseded:  # while it was on its way
            withdrawals.add_outdated(self._home, entry.session, "notify-only")
        else:
            spool.remove(name)
        return not unsent

    def _withdraw(self, ntfy: "Ntfy", name: str) -> bool:
        from a4agent_cli.phone import sending

        try:
            if withdrawal := withdrawals.entries(self._home).get(name):
                sending.withdraw(ntfy, withdrawal)
        except PushFailed as failure:
            if will_pass(failure):
                return False
        withdrawals.entries(self._home).remove(name)
        return True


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
