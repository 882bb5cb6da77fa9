"""A bounded folder of small JSON entries that several processes share."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Generic

from a4agent_cli import records
from a4agent_cli.records import Json, R
from a4agent_cli.store.files import read_json, remove, write_json
from a4agent_cli.store.home import Home

DRAFT_LIFETIME = 60


class Spool:
    def __init__(self, home: Home, folder: str, *, limit: int) -> None:
        self._home = home
        self._folder = folder
        self._limit = limit

    def path(self, name: str) -> str:
        return os.path.join(self._home.path, self._folder, f"{name}.json")

    def add(self, entry: Json, *, suffix: str = "") -> str:
        """Store an entry under a new name, which sorts after the older ones."""
        name = f"{time.time_ns():020}-{os.urandom(3).hex()}{suffix}"
        self.put(name, entry)
        return name

    def put(self, name: str, entry: Json) -> None:
        folder = self._home.create(self._folder)
        is_new = not os.path.exists(self.path(name))
        write_json(self.path(name), entry)
        if is_new:
            self._prune(folder)

    def claim(self, name: str) -> bool:
        """Create an empty entry. Of several processes that try, exactly one gets True."""
        folder = self._home.create(self._folder)
        try:
            os.close(os.open(self.path(name), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        self._prune(folder)
        return True

    def get(self, name: str) -> Json:
        return read_json(self.path(name))

    def remove(self, name: str) -> bool:
        return remove(self.path(name))

    def names(self, *, suffix: str = "") -> list[str]:
        try:
            files = os.listdir(self._home.file(self._folder))
        except FileNotFoundError:
            return []
        return sorted(file.removesuffix(".json") for file in files if file.endswith(f"{suffix}.json"))

    def recent_names(self, seconds: float) -> list[str]:
        """Those that were written in the last `seconds`, newest first."""
        oldest = time.time() - seconds
        written = []
        for name in self.names():
            with suppress(FileNotFoundError):
                written.append((os.path.getmtime(self.path(name)), name))
        return [name for moment, name in sorted(written, reverse=True) if moment > oldest]

    def items(self) -> Iterator[tuple[str, Json]]:
        """The readable entries, in the order of their names."""
        return ((name, entry) for name in self.names() if (entry := self.get(name)))

    def _prune(self, folder: str) -> None:
        """Drop drafts that a killed writer left, and past the limit the oldest entries, 5% at a time."""
        with suppress(FileNotFoundError):  # another process is pruning too
            files = list(os.scandir(folder))
            for draft in (file for file in files if file.name.endswith(".tmp")):
                if draft.stat().st_mtime < time.time() - DRAFT_LIFETIME:
                    remove(draft.path)
            files = [file for file in files if file.name.endswith(".json")]
            if len(files) > self._limit:
                files.sort(key=lambda file: (file.stat().st_mtime_ns, file.name))
                for file in files[: self._limit // 20 - self._limit]:
                    remove(file.path)


class RecordSpool(Generic[R]):
    """A spool whose entries are records of one type. `migrate` brings an older format up to date."""

    def __init__(
        self, home: Home, folder: str, kind: type[R], *, limit: int, migrate: Callable[[Json], Json] = dict
    ) -> None:
        self.files = Spool(home, folder, limit=limit)
        self._kind = kind
        self._migrate = migrate

    def add(self, record: R, *, suffix: str = "") -> str:
        return self.files.add(records.encode(record), suffix=suffix)

    def put(self, name: str, record: R) -> None:
        self.files.put(name, records.encode(record))

    def get(self, name: str) -> R | None:
        entry = self.files.get(name)
        return records.decode(self._kind, self._migrate(entry)) if entry else None

    def remove(self, name: str) -> bool:
        return self.files.remove(name)

    def items(self, *, suffix: str = "") -> list[tuple[str, R]]:
        """The readable records, in the order of their names."""
        return [(name, record) for name in self.files.names(suffix=suffix) if (record := self.get(name))]
