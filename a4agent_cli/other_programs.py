"""Running other programs, and looking at their processes."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress

from a4agent_cli.errors import Problem

# Started from a daemon that has no console, a program would open a window of its own.
NO_WINDOW = 0x08000000 if sys.platform == "win32" and sys.stdout is None else 0

CMD_SYNTAX = '"%!^&|<>\r\n'
NPM_SHIM_TARGET = r'"%dp0%\\([^"%]+)"\s+%\*'


def program_name(path: str) -> str:
    import ntpath  # which knows both kinds of slash

    return ntpath.basename(path).lower().removesuffix(".exe")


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

    program = os.path.basename(argv[0])
    try:
        result = subprocess.run(
            keeping_text(argv),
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


def keeping_text(argv: Sequence[str]) -> list[str]:
    """Windows runs a .cmd file through cmd.exe, where no quoting keeps text from being taken for syntax."""
    program, *arguments = argv
    is_batch_file = program.lower().endswith((".cmd", ".bat"))
    if not (is_batch_file and set("".join(arguments)) & set(CMD_SYNTAX)):
        return list(argv)
    if direct := _behind_npm_shim(program):
        return [*direct, *arguments]
    raise Problem(f"{program} can't be given a line break or any of \"%!^&|<> safely. Reword the text.")


def _behind_npm_shim(shim: str) -> list[str]:
    """What a .cmd file from npm would start. Empty for any other file."""
    import shutil

    with open(shim, encoding="utf-8", errors="replace") as file:
        script = file.read()
    if not (match := re.search(NPM_SHIM_TARGET, script)):
        return []
    folder = os.path.dirname(shim)
    target = os.path.join(folder, *match[1].split("\\"))
    if target.lower().endswith(".exe"):
        return [target]
    # With a folder in its name, a program is not looked for in the project.
    nodes = (shutil.which(os.path.join(each, "node.exe")) for each in (folder, *os.get_exec_path()) if each)
    node = next(filter(None, nodes), None)
    return [node, target] if node and '"_prog=node"' in script else []
