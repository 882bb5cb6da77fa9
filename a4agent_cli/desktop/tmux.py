"""Asking and telling the tmux server in which an agent runs."""

import time
from typing import NamedTuple

from a4agent_cli import other_programs
from a4agent_cli.desktop import system
from a4agent_cli.errors import Problem
from a4agent_cli.store.locations import Location

TIMEOUT = 2
CLIENT_FORMAT = "#{client_activity} #{session_last_attached} #{pane_id} #{client_name}"


class Client(NamedTuple):
    """A terminal that is attached to the server."""

    typed_at: float
    switched_at: float  # to its session or, by `select`, to a pane
    pane: str  # the one that its keys go to
    name: str


def clients(location: Location) -> list[Client]:
    found = []
    for line in _run(location, "list-clients", "-F", CLIENT_FORMAT).splitlines():
        typed_at, switched_at, pane, name = line.split(" ", 3)
        found.append(Client(float(typed_at), float(switched_at or 0), pane, name))
    return found


def idle_seconds(location: Location) -> float:
    return _seconds_since([client.typed_at for client in clients(location)])


def pane_idle_seconds(location: Location) -> float:
    """Raises a Problem if the pane has closed."""
    inside = [client for client in clients(location) if client.pane == location.pane]
    if not inside:
        _run(location, "has-session", "-t", location.pane)
    return _seconds_since([max(client.typed_at, client.switched_at) for client in inside])


def select(location: Location) -> None:
    """Show the pane in the client that was used last."""
    if not (attached := clients(location)):
        raise Problem(f"No terminal is attached to that tmux. Run: tmux -S {location.tmux} attach")
    _run(location, "switch-client", "-c", max(attached).name, "-t", location.pane)


def _seconds_since(times: list[float]) -> float:
    return max(0.0, time.time() - max(times, default=-system.FOR_EVER))


def _run(location: Location, *arguments: str) -> str:
    return other_programs.output_of("tmux", "-u", "-S", location.tmux, *arguments, timeout=TIMEOUT)
