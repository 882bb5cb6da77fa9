"""How the listening processes of one machine share the work of missing nothing.

After a cut, ten hooks that each reconnected and polled would empty the server's request limiter. So
one holds a lease and listens for all, and one mark says up to when everything has been heard.
"""

import os
import time
import zlib
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli.store import tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.files import read_record, remove, write_record
from a4agent_cli.store.home import Home

PROGRESS_FILE = "heard.json"
LEASE_FILE = "listener.json"
LEASE_TIME = 4  # seconds without renewal, after which its holder counts as killed or suspended
LOOK_BACK = 3600  # seconds, for text that was typed while nobody listened
MARGIN = 20  # seconds, for a slow link and a server that writes its cache in batches


class Progress(NamedTuple):
    channel: int = 0
    heard_until: float = 0
    polled_at: float = 0  # when somebody last began a poll


class Lease(NamedTuple):
    channel: int = 0
    holder: str = ""


class Coverage:
    def __init__(self, home: Home, config: Config) -> None:
        self._home = home
        self._channel = zlib.crc32(" ".join(config.channel).encode())
        self._name = os.urandom(8).hex()

    def progress(self) -> Progress:
        stored = read_record(self._home.file(PROGRESS_FILE), Progress)
        is_usable = stored.channel == self._channel and stored.heard_until < time.time() + MARGIN
        return stored if is_usable else Progress(self._channel)

    def replay_from(self) -> float:
        """From when on the cache must be read, so that no process has missed anything."""
        needed = [time.time() - LOOK_BACK, *(each.since for each in tickets.requests(self._home))]
        return max(self.progress().heard_until, min(needed)) - MARGIN

    def note_heard(self, until: float) -> None:
        progress = self.progress()
        if until > progress.heard_until + 1:
            self._write(PROGRESS_FILE, progress._replace(heard_until=until))

    def note_poll(self) -> None:
        self._write(PROGRESS_FILE, self.progress()._replace(polled_at=time.time()))

    def take_lease(self) -> bool:
        """Unless another process holds it. Two holders for a moment do no harm."""
        if self.is_leased_to_another():
            return False
        self._write(LEASE_FILE, Lease(self._channel, self._name))
        return True

    def renew_lease(self) -> None:
        with suppress(OSError):
            os.utime(self._home.file(LEASE_FILE))

    def is_leased_to_another(self) -> bool:
        path = self._home.file(LEASE_FILE)
        lease = read_record(path, Lease)
        if lease.channel != self._channel or lease.holder == self._name:
            return False
        with suppress(OSError):
            return abs(time.time() - os.path.getmtime(path)) < LEASE_TIME
        return False

    def give_up_lease(self) -> None:
        if read_record(self._home.file(LEASE_FILE), Lease).holder == self._name:
            remove(self._home.file(LEASE_FILE))

    def _write(self, name: str, record: Progress | Lease) -> None:
        with suppress(OSError):  # then each process listens for itself
            write_record(self._home.file(name), record)
