"""Running other programs, and looking at their processes."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from a4agent_cli.errors import Problem

# Started from a daemon that has no console, a program would open a window of its own.
NO_WINDOW = 0x08000000 if sys.platform == "win32" and sys.stdout is None else 0


def command_line(pid: int) -> list[str]:
    """Empty if it can't be read."""
    if sys.platform == "linux":  # importing psutil would cost a hook half its time again
        with suppress(OSError), open(f"/proc/{pid}/cmdline", errors="replace") as file:
            return file.read().split("\0")
        return []
    import psutil

    with suppress(psutil.Error, OSError):
        return psutil.Process(pid).cmdline()
    return []


def environment_of(pid: int) -> dict[str, str]:
    """The variables that a process started with. Empty if they can't be read."""
    if sys.platform == "linux":
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
            assignments = os.fsdecode(file.read()).split("\0")
            return dict(each.split("=", 1) for each in assignments if "=" in each)
        return {}
    import psutil

    with suppress(psutil.Error, OSError):
        return psutil.Process(pid).environ()
    return {}


def output_of(*argv: str, timeout: float) -> str:
    """What a program prints. It gets no input, and a failure is a Problem."""
    import subprocess

    refuse_batch_text(argv)
    program = os.path.basename(argv[0])
    try:
        result = subprocess.run(
            argv,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            creationflags=NO_WINDOW,
        )
    except subprocess.TimeoutExpired:
        raise Problem(f"{program} did not finish within {timeout:g} s.") from None
    if result.returncode:
        raise Problem(f"{program} exited with {result.returncode}: {' '.join(result.stderr.split())[-200:]}")
    return result.stdout


def refuse_batch_text(command: Sequence[str]) -> None:
    """Windows runs a .cmd file through cmd.exe, where no quoting keeps these characters text."""
    if command[0].lower().endswith((".cmd", ".bat")) and set("".join(command[1:])) & set('"%!^&|<>\r\n'):
        raise Problem(
            f"{command[0]} can't be given a line break or any of \"%!^&|<> safely. Reword the text."
        )
