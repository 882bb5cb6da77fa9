"""Presence without a screen: tmux's clients, or the idle time of an SSH terminal."""

import os
import time
from contextlib import suppress

from a4agent_cli import other_programs
from a4agent_cli.desktop import system
from a4agent_cli.desktop.linux import processes
from a4agent_cli.store.locations import Location


def locate() -> Location:
    is_ssh = bool(os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY"))
    if tmux := os.environ.get("TMUX"):
        return Location(ssh=is_ssh, tmux=tmux.rsplit(",", 2)[0])  # socket, server's pid, session
    if is_ssh:
        return Location(ssh=True, terminal=_ssh_terminal() or "")
    return Location()


def idle_seconds(location: Location) -> float | None:
    if location.tmux:
        clients = other_programs.output_of(
            "tmux", "-S", location.tmux, "list-clients", "-F", "#{client_activity}", timeout=1
        )
        last_input = max(map(float, clients.split()), default=-system.FOR_EVER)
    elif location.terminal:
        last_input = os.stat(location.terminal).st_atime
    else:
        return None
    return max(0.0, time.time() - last_input)


def _ssh_terminal() -> str | None:
    """SSH_TTY is missing under an editor's remote terminal, and stale under mosh and GNU screen."""
    named = os.environ.get("SSH_TTY", "")
    if os.path.exists(named) and "STY" not in os.environ:
        return named
    for pid in processes.ancestors():
        with suppress(OSError):
            if (device := os.readlink(f"/proc/{pid}/fd/0")).startswith("/dev/pts/"):
                return device
    return None
