import os
from collections.abc import Iterator
from contextlib import suppress


def ancestors() -> Iterator[int]:
    """This process's parent, its parent and so on. psutil knows them too, but is slow to import."""
    pid = os.getppid()
    with suppress(OSError):
        while pid > 1:
            yield pid
            with open(f"/proc/{pid}/stat", "rb") as stat:
                pid = int(stat.read().rpartition(b")")[2].split()[1])
