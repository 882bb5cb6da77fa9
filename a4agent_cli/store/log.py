"""The rotating log. It does without `logging`, which would slow every hook."""

import os
import time
from contextlib import suppress

from a4agent_cli.errors import Problem
from a4agent_cli.store.files import append_line
from a4agent_cli.store.home import Home

FILE = "a4agent.log"
LIMIT = 500_000


def note(home: Home, message: str) -> None:
    """Write a line, unless the disk won't have it."""
    from a4agent_cli.notice.masking import mask

    message = mask(message)
    with suppress(OSError):
        home.create()
        stamp = time.strftime("%Y-%m-%d %H:%M:%S")
        append_line(home.file(FILE), f"{stamp} [{os.getpid()}] {message}", limit=LIMIT)


def failure(home: Home, doing: str, error: BaseException) -> None:
    """Log an expected failure as a line, and a bug with its traceback."""
    if isinstance(error, Problem | OSError):
        note(home, f"{doing}: {error}")
    else:
        import traceback

        note(home, f"{doing}: " + "".join(traceback.format_exception(error)).rstrip())
