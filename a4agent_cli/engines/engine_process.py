"""Finds the engine that runs this hook among our ancestors."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

from a4agent_cli import other_programs

SHELLS = ("sh", "bash", "dash", "zsh", "cmd", "powershell", "pwsh")
HOOK_COMMAND = r"a4agent\S* hook \w+ --engine\b"


def pid() -> int:
    """Of our nearest ancestor that is neither a shell nor a launcher of this hook; 0 if there is none."""
    for each in lineage(os.getppid()):
        if not _only_runs_us(other_programs.command_line(each)):
            return each
    return 0


def lineage(first: int) -> Iterator[int]:
    """A process, its parent, and so on."""
    seen = set()
    each = first
    while each and each not in seen:  # on Windows a dead parent's pid may go to a descendant
        yield each
        seen.add(each)
        each = _parent_of(each)


def flags(of_pid: int) -> list[str]:
    """The words of a command line, less what follows an `=`. Empty if it can't be read."""
    words = other_programs.command_line(of_pid) if of_pid else []
    return [word.partition("=")[0] for word in words if word]


def _only_runs_us(words: list[str]) -> bool:
    """In a Windows venv, python.exe is a launcher that starts the real one with the same arguments."""
    if words and other_programs.program_name(words[0]) in SHELLS:
        return True
    line = " ".join(words)
    return " hook " in line and bool(re.search(HOOK_COMMAND, line))  # the first test spares compiling it


def _parent_of(child: int) -> int:
    if sys.platform == "linux":  # which spares a hook the import of psutil
        with suppress(OSError), open(f"/proc/{child}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
        return 0
    import psutil

    with suppress(psutil.Error, OSError):
        parent = psutil.Process(child).parent()
        return parent.pid if parent else 0
    return 0
