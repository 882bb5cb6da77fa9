"""What /proc says of a process. psutil knows it too, but is slow to import."""

import os
from collections.abc import Iterator
from contextlib import suppress


def lineage(pid: int) -> Iterator[int]:
    """That process, its parent, and so on."""
    with suppress(OSError):
        while pid > 1:
            yield pid
            with open(f"/proc/{pid}/stat", "rb") as stat:
                pid = int(stat.read().rpartition(b")")[2].split()[1])


def terminal_of(pid: int) -> str:
    """The pseudo-terminal that is its input, if any."""
    with suppress(OSError):
        if (device := os.readlink(f"/proc/{pid}/fd/0")).startswith("/dev/pts/"):
            return device
    return ""
