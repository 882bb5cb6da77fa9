"""Presence without a screen: tmux's clients, or the idle time of an SSH terminal."""

import os
import time
from collections.abc import Mapping

from a4agent_cli.desktop.linux import processes
from a4agent_cli.store.locations import Location


def locate(pid: int, environment: Mapping[str, str]) -> Location:
    is_ssh = bool(environment.get("SSH_CONNECTION") or environment.get("SSH_TTY"))
    if server := environment.get("TMUX"):
        socket = server.rsplit(",", 2)[0]  # the server's pid and the session follow it
        return Location(ssh=is_ssh, tmux=socket, pane=environment.get("TMUX_PANE", ""))
    return _locate_ssh_terminal(pid, environment) if is_ssh else Location()


def idle_seconds(location: Location) -> float | None:
    if location.tmux:
        from a4agent_cli.desktop import tmux

        return tmux.idle_seconds(location)
    if is_open(location):
        return max(0.0, time.time() - os.stat(location.terminal).st_atime)
    return None


def is_open(location: Location) -> bool:
    """Once an SSH terminal has closed, its device is given to another."""
    if location.owner:
        return processes.terminal_of(location.owner) == location.terminal
    return os.path.exists(location.terminal)


def _locate_ssh_terminal(pid: int, environment: Mapping[str, str]) -> Location:
    """SSH_TTY is missing under an editor's remote terminal, and stale under mosh and GNU screen."""
    # For each terminal, nearest first, the oldest process in it.
    shells = {device: each for each in processes.lineage(pid) if (device := processes.terminal_of(each))}
    device = environment.get("SSH_TTY", "")
    if not os.path.exists(device) or "STY" in environment:
        device = next(iter(shells), "")
    emulator = environment.get("TERM_PROGRAM") or environment.get("TERM", "")
    return Location(ssh=True, terminal=device, owner=shells.get(device, 0), emulator=emulator)
