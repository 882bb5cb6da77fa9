"""Where an agent's terminal is, and the places where the user has been seen to work."""

import json
import os
import zlib
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli import records
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

REMEMBERED = 12


class Location(NamedTuple):
    """Only a process in that terminal can know this, so a hook hands it to the daemon."""

    ssh: bool = False
    tmux: str = ""  # the server's socket
    terminal: str = ""  # the device of an SSH terminal
    display: str = ""
    xauthority: str = ""
    wayland: str = ""  # the compositor's socket
    login: str = ""  # logind's session
    bus: str = ""  # D-Bus's session bus
    window: int = 0
    owner: int = 0  # the process of that window on Windows, or the shell of that SSH terminal
    ancestors: tuple[int, ...] = ()  # one of them owns the window, on X11
    bundle: str = ""  # of the app, on macOS
    pane: str = ""  # in tmux, such as "%3"


def remember(home: Home, location: Location) -> None:
    """Past the limit, the one that was remembered longest ago is forgotten."""
    entry = {"location": records.encode(location)}
    name = f"{zlib.crc32(json.dumps(entry).encode()):08x}"
    with suppress(OSError):  # presence can be told without a data folder
        try:
            os.utime(_spool(home).path(name))
        except FileNotFoundError:
            _spool(home).put(name, entry)


def known(home: Home) -> set[Location]:
    entries = (entry.get("location") for _, entry in _spool(home).items())
    return {records.decode(Location, entry) for entry in entries if isinstance(entry, dict)}


def _spool(home: Home) -> Spool:
    return Spool(home, "locations", limit=REMEMBERED)
