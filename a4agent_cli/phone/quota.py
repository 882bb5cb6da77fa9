"""The day's messages. Pushes, taps and withdrawals all count, and requests come first."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from a4agent_cli.errors import PushFailed
from a4agent_cli.phone import backoff
from a4agent_cli.store.config import Config
from a4agent_cli.store.files import read_record, write_record
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

if TYPE_CHECKING:
    from a4agent_cli.phone.ntfy import Ntfy

FILE = "quota.json"
DAY = 86400
TRUSTED_FOR = 300  # seconds for which our own count may stand in for the server's
TRUSTED_ABOVE = 50  # messages; with fewer left, the server is asked every time


class Quota(NamedTuple):
    left: int = 0
    limit: int = 0  # 0 if the server states none
    account: int = 0
    checked_at: float = 0

    def has(self, messages: int) -> bool:
        return not self.limit or self.left >= messages

    @property
    def is_low(self) -> bool:
        """What is left is kept for requests."""
        return not self.has(min(20, self.limit // 5) + 1)

    @property
    def is_ample(self) -> bool:
        """There is enough to spend some on tidying up."""
        return self.has(self.limit // 2)


def current(ntfy: "Ntfy") -> Quota:
    known = last_known(ntfy.home, ntfy.config)
    if known and known.has(TRUSTED_ABOVE) and abs(time.time() - known.checked_at) < TRUSTED_FOR:
        return known
    return ask_server(ntfy)


def ask_server(ntfy: "Ntfy") -> Quota:
    quota = Quota(account=backoff.account_of(ntfy.config), checked_at=time.time())
    try:
        account = ntfy.account()
        quota = quota._replace(
            left=account["stats"].get("messages_remaining", 0), limit=account["limits"]["messages"]
        )
    except KeyError:
        pass
    except PushFailed as failure:
        if failure.may_pass or failure.status == 401:
            failure.may_have_arrived = False  # this was no push
            raise
    _save(ntfy.home, quota)
    return quota


def last_known(home: Home, config: Config) -> Quota | None:
    """Today's, without asking the server."""
    quota = read_record(home.file(FILE), Quota)
    is_current = quota.account == backoff.account_of(config) and quota.checked_at // DAY == time.time() // DAY
    return quota if is_current else None


def spend(home: Home, config: Config, messages: int) -> None:
    if quota := last_known(home, config):
        _save(home, quota._replace(left=max(quota.left - messages, 0)))


def warnings(home: Home) -> Spool:
    """Those that have been given, on the phone or the desktop, so that each comes once a day."""
    return Spool(home, "quota-warnings", limit=6)


def today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())


def renewal() -> str:
    """When ntfy renews it, which is at 00:00 UTC, in local time."""
    return time.strftime("%H:%M", time.localtime((time.time() // DAY + 1) * DAY))


def _save(home: Home, quota: Quota) -> None:
    with suppress(OSError):
        write_record(home.file(FILE), quota)
