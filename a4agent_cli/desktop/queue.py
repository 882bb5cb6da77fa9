"""notify-queue/: how hooks hand banners to the daemon, which outlives them."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from a4agent_cli.store import log
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

LIFETIME = 60  # seconds in the queue, after which a banner is no longer news


class Banner(NamedTuple):
    id: str  # showing an id again replaces its banner
    title: str
    kind: str
    app: str
    hint: str
    session: str
    seat: dict[str, Any]
    expires: float  # not to be shown after this time
    waiting: bool  # a hook will withdraw it, so it stays on the screen


def show(home: Home, banner: Banner) -> None:
    _replace(home, banner.id, banner._asdict())


def withdraw(home: Home, banner_id: str) -> None:
    _replace(home, banner_id, None)


def drain(home: Home) -> Iterator[Banner | str]:
    """Empty the queue, in order: banners to show, and the ids of banners to withdraw."""
    queue = _queue(home)
    for name in queue.names():
        entry = queue.get(name)
        try:
            item = entry.get("withdraw") or Banner(**entry)
            is_due = isinstance(item, str) or time.time() < item.expires
        except (TypeError, AttributeError):
            with suppress(OSError):
                os.replace(queue.path(name), home.file("notify-queue.damaged"))
                log.note(home, f"set a damaged banner aside: {name}")
            continue
        if queue.remove(name) and is_due:
            yield item


def _replace(home: Home, banner_id: str, entry: dict[str, Any] | None) -> None:
    queue, suffix = _queue(home), f"-{banner_id}"
    try:
        unshown = [name for name in queue.names(suffix=suffix) if queue.remove(name)]
        if entry or not unshown:
            queue.add(entry or {"withdraw": banner_id}, suffix=suffix)
    except OSError as error:  # a failed banner never fails a hook
        log.failure(home, "queueing a banner", error)


def _queue(home: Home) -> Spool:
    return Spool(home, "notify-queue", limit=100)
