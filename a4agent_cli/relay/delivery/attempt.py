"""One try at an outbox entry, and what its failure means."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from a4agent_cli.desktop import queue
from a4agent_cli.errors import Problem, PushFailed, QuotaLow
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import outbox
from a4agent_cli.phone.outbox import Entry
from a4agent_cli.relay import orphans
from a4agent_cli.store import history, log, tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.phone.ntfy import Ntfy


def send_now(home: Home, config: Config, entry: Entry, patience: float) -> Problem | None:
    """One short try. What may still pass is parked in the outbox."""
    from a4agent_cli.phone.ntfy import Ntfy

    with Ntfy(home, config, patience=patience) as ntfy:
        unsent, failure = try_once(ntfy, entry)
    if unsent:
        outbox.add(home, unsent)
    elif tickets.ids(home):
        orphans.sweep(home)
    return failure


def try_once(ntfy: "Ntfy", entry: Entry) -> tuple[Entry | None, Problem | None]:
    """Returns the entry, with its progress, if it is to be tried again, and the failure if there was one."""
    from a4agent_cli.phone import sending
    from a4agent_cli.phone.transmission import Transmission

    entry = sending.prepared(ntfy.home, entry)
    transmission = Transmission(entry.created, sent=entry.sent, is_unconfirmed=entry.is_unconfirmed)
    try:
        sending.send(ntfy, entry, transmission)
    except Problem as failure:
        if not (will_pass(failure) and entry.failing_since):  # a lasting fault is reported once
            report_failure(ntfy.home, ntfy.config, entry.about, failure)
        if not will_pass(failure):
            return None, failure
        failing_since = entry.failing_since or time.time()
        unsent = entry._replace(sent=transmission.sent, is_unconfirmed=transmission.is_unconfirmed)
        return unsent._replace(failing_since=failing_since), failure
    if entry.about.kind:
        history.add(ntfy.home, entry.about._replace(code=entry.code), "pushed")
    return None, None


def report_failure(home: Home, config: Config, about: history.Entry, failure: Problem) -> None:
    log.failure(home, "pushing", failure)
    if about.kind:
        history.add(home, about, "push failed", why=str(failure))
    if not isinstance(failure, QuotaLow):
        return
    from a4agent_cli.phone import quota

    with suppress(OSError):
        if quota.warnings(home).claim(f"desktop-{quota.today()}"):
            say = Words(config.language)
            text = say("quota", time=quota.renewal())
            queue.show(
                home, queue.Banner("quota", say("quota_title"), text, "ntfy", expires=time.time() + 3600)
            )


def will_pass(failure: Problem) -> bool:
    """Soon enough for this push to be of use."""
    return isinstance(failure, PushFailed) and failure.may_pass and not isinstance(failure, QuotaLow)
