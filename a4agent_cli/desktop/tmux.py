"""Asking and telling the tmux server in which an agent runs."""

import os
import sys
import time
from typing import NamedTuple

from a4agent_cli import other_programs
from a4agent_cli.desktop import system
from a4agent_cli.errors import Problem
from a4agent_cli.store.locations import Location

TIMEOUT = 2
MESSAGE_TIME = 4000  # milliseconds, for which tmux may not redraw the panes; a key ends it


class Pane(NamedTuple):
    id: str
    window: str
    terminal: str


class Client(NamedTuple):
    """A terminal that is attached to the server."""

    typed_at: int
    switched_at: int  # to its session or, by `select`, to a pane
    pane: str  # the one that its keys go to
    window: str
    is_zoomed: bool
    is_program: bool  # it speaks tmux's control mode, as iTerm2 can
    pid: int
    width: int
    emulator: str
    name: str  # its device

    def shows(self, pane: Pane) -> bool:
        return self.pane == pane.id or (self.window == pane.window and not self.is_zoomed)


CLIENT_VARIABLES = (
    *("client_activity", "session_last_attached", "pane_id", "window_id", "window_zoomed_flag"),
    *("client_control_mode", "client_pid", "client_width", "client_termname", "client_name"),
)


def default_server() -> Location | None:
    """The one that a plain `tmux` starts, if its socket is there."""
    if sys.platform == "win32":
        return None
    folder = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
    socket = os.path.join(folder, f"tmux-{os.getuid()}", "default")
    return Location(tmux=socket) if os.path.exists(socket) else None


def clients(location: Location) -> list[Client]:
    layout = " ".join(f"#{{{name}}}" for name in CLIENT_VARIABLES)
    return [_client(line) for line in _run(location, "list-clients", "-F", layout).splitlines()]


def find_pane(location: Location) -> Pane:
    lines = _run(location, "list-panes", "-a", "-F", "#{pane_id} #{window_id} #{pane_tty}").splitlines()
    for pane in (Pane(*line.split(" ", 2)) for line in lines):
        if pane.id == location.pane:
            return pane
    raise Problem("That session's tmux pane has closed.")


def idle_seconds(location: Location) -> float:
    return _seconds_since([client.typed_at for client in clients(location)])


def pane_idle_seconds(location: Location) -> float:
    """Raises a Problem if the pane has closed."""
    inside = [client for client in clients(location) if client.pane == location.pane]
    if not inside:
        find_pane(location)
    return _seconds_since([max(client.typed_at, client.switched_at) for client in inside])


def select(location: Location) -> Client:
    """Show the pane in the client that was used last, and return that."""
    pane = find_pane(location)
    if not (attached := clients(location)):
        import shlex

        command = shlex.join(["tmux", "-S", location.tmux, "attach", "-t", pane.id])
        raise Problem(f"No terminal is attached to that session's tmux. Run: {command}")
    client = max(attached, key=lambda each: each.typed_at)
    _run(location, "switch-client", "-c", client.name, "-t", pane.id)
    return client


def display(location: Location, text: str, client: Client | None) -> None:
    """Show text on the status line. In a format, #(…) would run a command, and a final ; would start one."""
    literal = text.replace("#", "##").replace("%", "%%") + " "
    target = ["-c", client.name] if client else []
    _run(location, "display-message", *target, "-d", str(MESSAGE_TIME), "--", literal)


def _client(line: str) -> Client:
    typed_at, switched_at, pane, window, zoomed, control, pid, width, emulator, name = line.split(" ", 9)
    return Client(
        typed_at=int(typed_at),
        switched_at=int(switched_at or 0),
        pane=pane,
        window=window,
        is_zoomed=zoomed == "1",
        is_program=control == "1",
        pid=int(pid),
        width=int(width or 0),
        emulator=emulator,
        name=name,
    )


def _seconds_since(times: list[int]) -> float:
    return max(0.0, time.time() - max(times)) if times else system.FOR_EVER


def _run(location: Location, *arguments: str) -> str:
    try:
        return other_programs.output_of("tmux", "-u", "-S", location.tmux, *arguments, timeout=TIMEOUT)
    except FileNotFoundError:
        raise Problem("tmux is not on PATH.") from None
