"""Where an agent's terminal is: its display, window, tmux server or SSH terminal."""

from typing import NamedTuple


class Location(NamedTuple):
    """Only the agent's own process can know this, so a hook hands it to the daemon."""

    ssh: bool = False
    tmux: str = ""  # the server's socket
    terminal: str = ""  # the device of an SSH terminal
    display: str = ""
    xauthority: str = ""
    wayland: str = ""
    login: str = ""  # logind's session
    bus: str = ""  # D-Bus's session bus
    window: int = 0
    owner: int = 0  # the process of that window, on Windows
    ancestors: tuple[int, ...] = ()  # one of them owns the window, on X11
    bundle: str = ""  # of the app, on macOS
