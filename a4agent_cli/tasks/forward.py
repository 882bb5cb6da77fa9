"""Writing output whole. As a script, it copies stdin to stdout for the jobs that a task leaves running.

The script may stay for days, so it imports nothing of ours.
"""

import errno
import os
import select
from contextlib import suppress
from io import FileIO

CHUNK = 1 << 16


def write_all(target: FileIO, data: bytes) -> None:
    """Any program that shares a pipe or a terminal may have made it non-blocking."""
    rest = memoryview(data)
    while rest:
        written = target.write(rest)
        if written is None:
            select.select([], [target], [])
        else:
            rest = rest[written:]


def is_hang_up(error: OSError) -> bool:
    """Programs live on when their terminal has gone, but not when their pipe is closed."""
    return error.errno == errno.EIO


def is_reader_gone(error: OSError) -> bool:
    is_closed_on_windows = os.name == "nt" and error.errno == errno.EINVAL
    return isinstance(error, BrokenPipeError) or is_closed_on_windows


def unbuffered(descriptor: int) -> FileIO:
    """No buffer means no lock, which a stalled write would hold while the interpreter exits."""
    return open(descriptor, "wb", buffering=0, closefd=False)


def main() -> None:
    stdout = unbuffered(1)
    while data := os.read(0, CHUNK):
        try:
            write_all(stdout, data)
        except OSError as error:
            if not is_hang_up(error):
                raise


if __name__ == "__main__":
    with suppress(OSError):
        main()
