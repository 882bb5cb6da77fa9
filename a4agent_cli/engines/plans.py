"""Plans that an engine keeps in a file."""

from contextlib import suppress

LONGEST = 1_000_000  # characters


def read_plan(path: str) -> str:
    """Empty if it can't be read, which leaves nothing to approve."""
    with suppress(OSError, ValueError), open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(LONGEST)
    return ""
