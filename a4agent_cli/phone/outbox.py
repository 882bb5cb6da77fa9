"""Notices that nobody waits on, stored for the daemon: held back, handed over, or parked after a failure."""

import time
from typing import NamedTuple

from a4agent_cli.notice import Detail, Heading
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location
from a4agent_cli.store.spool import Spool

SUPERSEDABLE = "-latest"


class Notice(NamedTuple):
    session: str
    heading: Heading
    detail: Detail
    entry: Json  # for the history
    location: Location
    created: float
    sequence: str  # the same on every try, so that a push which did arrive is replaced
    is_deferred: bool = False  # until the user leaves

    @property
    def is_ending(self) -> bool:
        return self.detail.style in ("ending", "log")

    @property
    def age(self) -> float:
        return time.time() - self.created


def add(home: Home, notice: Notice) -> None:
    # An ending that is on its way stays true whatever the session does next.
    suffix = "" if notice.is_ending and not notice.is_deferred else f"-{notice.session}{SUPERSEDABLE}"
    _spool(home).add(notice._asdict(), suffix=suffix)


def supersede(home: Home, session: str) -> list[Notice]:
    """Drop, and return, what was kept for a session that has moved on or been looked at."""
    names = _spool(home).names(suffix=f"-{session}{SUPERSEDABLE}")
    return [notice for name in names if (notice := _get(home, name)) and remove(home, name)]


def notices(home: Home) -> list[tuple[str, Notice]]:
    return [(name, notice) for name in _spool(home).names() if (notice := _get(home, name))]


def remove(home: Home, name: str) -> bool:
    return _spool(home).remove(name)


def _get(home: Home, name: str) -> Notice | None:
    try:
        notice = Notice(**_spool(home).get(name))
        return notice._replace(
            heading=Heading(*notice.heading),
            detail=Detail(*notice.detail),
            location=Location(*notice.location),
        )
    except TypeError:
        remove(home, name)
        return None


def _spool(home: Home) -> Spool:
    return Spool(home, "outbox", limit=100)
