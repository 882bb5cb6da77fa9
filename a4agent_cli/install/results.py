"""What an installer finds in a settings file, and what it changes there."""

from typing import Any, NamedTuple


class Edit(NamedTuple):
    """One changed file. The text of a file that is absent is ""."""

    path: str
    before: str
    after: str
    remark: str = ""  # what the user must be told about the change


class Entry(NamedTuple):
    """A hook handler found in a file, whoever put it there."""

    event: str
    argv: list[str]  # empty if it runs no program
    options: dict[str, Any]
    ours: bool
    line: str = ""  # where the engine hands it to a shell
    shell: str = ""  # as for `shell_line`
