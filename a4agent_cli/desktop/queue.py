"""notify-queue/: how hooks hand banners to the daemon, which outlives them."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli import records
from a4agent_cli.records import Json
from a4agent_cli.store import log
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location
from a4agent_cli.store.spool import Spool

LIFETIME = 60  # seconds in the queue, after which a banner is no longer news


class Banner(NamedTuple):
    id: str  # showing an id again replaces its banner
    title: str = ""
    kind: str = ""
    app: str = ""
    hint: str = ""
    session: str = ""
    location: Location = Location()
    expires: float = 0  # not to be shown after this time
    waiting: bool = False  # a hook will withdraw it, so it stays on the screen


def show(home: Home, banner: Banner) -> None:
    _replace(home, banner.id, records.encode(banner))


def withdraw(home: Home, banner_id: str) -> None:
    _replace(home, banner_id, None)


def drain(home: Home) -> Iterator[Banner | str]:
    """Empty the queue, in order: banners to show, and the ids of banners to withdraw."""
    queue = _queue(home)
    for name in queue.names():
        entry = queue.get(name)
        if not entry:
            with suppress(OSError):
                os.replace(queue.path(name), home.file("notify-queue.damaged"))
                log.note(home, f"set a damaged banner aside: {name}")
        elif not queue.remove(name):
            continue  # its hook has just taken it back
        elif withdrawn := entry.get("withdraw"):
            yield str(withdrawn)
        else:
            banner = records.decode(Banner, entry)
            if time.time() < banner.expires:
                yield banner


def _replace(home: Home, banner_id: str, entry: Json | None) -> None:
    queue = _queue(home)
    suffix = f"-{banner_id}"
    try:
        unshown = [name for name in queue.names(suffix=suffix) if queue.remove(name)]
        if entry or not unshown:
            queue.add(entry or {"withdraw": banner_id}, suffix=suffix)
    except OSError as error:  # a failed banner never fails a hook
        log.failure(home, "queueing a banner", error)


def _queue(home: Home) -> Spool:
    return Spool(home, "notify-queue", limit=100)
