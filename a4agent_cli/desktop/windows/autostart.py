"""A value under the Run key. What it starts gets the user's own PATH, and no other variables."""

import os
import subprocess
import sys

from a4agent_cli.desktop.windows import registry

assert sys.platform == "win32"

RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
LONGEST_COMMAND = 260


def obstacle(argv: list[str]) -> str:
    if not registry.is_ours():
        return registry.BORROWED_PROFILE
    if len(command := _command(argv)) > LONGEST_COMMAND:
        return (
            f"Windows starts no command of over {LONGEST_COMMAND} characters at login. "
            f"Open shell:startup in Explorer and add a shortcut to: {command}"
        )
    return ""


def enable(name: str, argv: list[str], environment: dict[str, str]) -> str:
    registry.write(RUN, name, _command(argv))
    return "Run key in the registry"


def disable(name: str) -> bool:
    return registry.remove(RUN, name)


def is_enabled(name: str) -> bool:
    return registry.has(RUN, name)


def _command(argv: list[str]) -> str:
    program, *arguments = argv
    folder, file = os.path.split(program)
    if file.lower() == "python.exe":  # its twin opens no console window
        program = os.path.join(folder, "pythonw.exe")
    # Older uv's pythonw.exe opens one all the same. So this process only starts the daemon, and exits.
    return f'"{program}" {subprocess.list2cmdline(arguments)} start'
