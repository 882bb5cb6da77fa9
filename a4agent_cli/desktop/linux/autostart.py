"""A systemd user unit, or without systemd an XDG autostart entry."""

import os
import re
from contextlib import suppress

from a4agent_cli import other_programs
from a4agent_cli.desktop import system
from a4agent_cli.errors import Problem
from a4agent_cli.store.files import remove, write_atomic

DESKTOP_TARGET, LOGIN_TARGET = "graphical-session.target", "default.target"

UNIT = """\
[Unit]
Description=a4agent daemon
{ordering}
[Service]
ExecStart={command}
Restart=on-failure
RestartSec=5
KillMode=process

[Install]
WantedBy={target}
"""

DESKTOP_ENTRY = """\
[Desktop Entry]
Type=Application
Name=a4agent
Exec={command}
NoDisplay=true
"""


def obstacle(argv: list[str]) -> str:
    if _has_systemd() or _screen():
        return ""
    return (
        "There is neither a systemd user manager nor a desktop to start the daemon at login. "
        "Add `a4agent daemon start` to your shell's login file, such as ~/.profile."
    )


def enable(name: str, argv: list[str], environment: dict[str, str]) -> str:
    screen = _screen()
    if _has_systemd():
        if screen and _systemctl("is-active", DESKTOP_TARGET):
            _write_unit(name, _with(environment, argv), DESKTOP_TARGET)
        else:  # such a desktop may not tell systemd of its display
            _write_unit(name, _with(environment | screen, argv), LOGIN_TARGET)
        return "systemd user unit" + ("" if screen else "; `loginctl enable-linger` keeps it up after logout")
    disable(name)
    command = " ".join(map(_desktop_entry_word, _with(environment, argv)))
    _write(_desktop_entry(name), DESKTOP_ENTRY.format(command=command))
    return "XDG autostart entry"


def disable(name: str) -> bool:
    removed = [file for file in (*_starters(name), _unit(name)) if remove(file)]
    if _unit(name) in removed and _has_systemd():
        _systemctl("daemon-reload")
    return bool(removed)


def is_enabled(name: str) -> bool:
    return any(map(os.path.exists, _starters(name)))


def _screen() -> dict[str, str]:
    """The variables that name this desktop's display."""
    if "SSH_CONNECTION" in os.environ or system.current() == "wsl":  # a display, but no desktop of ours
        return {}
    return {name: os.environ[name] for name in ("DISPLAY", "WAYLAND_DISPLAY") if os.environ.get(name)}


def _write_unit(name: str, argv: list[str], target: str) -> None:
    disable(name)
    ordering = f"After={target}\nPartOf={target}\n" if target == DESKTOP_TARGET else ""
    command = " ".join(map(_unit_word, argv))
    _write(_unit(name), UNIT.format(ordering=ordering, command=command, target=target))
    os.makedirs(os.path.dirname(_link(name, target)), exist_ok=True)
    os.symlink(_unit(name), _link(name, target))  # all that `systemctl enable` does, but within this HOME
    _systemctl("daemon-reload")


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomic(path, text.encode(errors="surrogateescape"), mode=0o644)


def _with(environment: dict[str, str], argv: list[str]) -> list[str]:
    """Through `env`, since systemd refuses a program whose own path has a quote in it."""
    return ["/usr/bin/env", *(f"{name}={value}" for name, value in environment.items()), *argv]


def _unit_word(word: str) -> str:
    doubled = re.sub(r"[%$\\]", r"\g<0>\g<0>", word)
    return '"' + doubled.replace('"', r"\"").replace("\n", r"\n") + '"'


def _desktop_entry_word(word: str) -> str:
    """Quoted as an argument, and then once more as a value in the file."""
    quoted = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
    return quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", r"\n")


def _has_systemd() -> bool:
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    return bool(runtime) and os.path.exists(f"{runtime}/systemd/private")


def _systemctl(*args: str) -> bool:
    with suppress(Problem, OSError):
        other_programs.output_of("systemctl", "--user", *args, timeout=10)
        return True
    return False


def _starters(name: str) -> list[str]:
    return [_link(name, DESKTOP_TARGET), _link(name, LOGIN_TARGET), _desktop_entry(name)]


def _unit(name: str) -> str:
    return _config_file(f"systemd/user/{name}.service")


def _link(name: str, target: str) -> str:
    return _config_file(f"systemd/user/{target}.wants/{name}.service")


def _desktop_entry(name: str) -> str:
    return _config_file(f"autostart/{name}.desktop")


def _config_file(path: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), path)
