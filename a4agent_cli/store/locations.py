"""Where an agent's terminal is, and the places where the user has been seen to work."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli import records
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

REMEMBERED = 12
NOTE_LIFETIME = 4  # seconds, unless the daemon renews it
NOW = float("inf")  # the time of input that is still going on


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
    emulator: str = ""  # the program at the far end of an SSH terminal


class Note(NamedTuple):
    """What the daemon knows of a screen."""

    input_at: float = 0  # 0 if it does not know
    knows_lock: bool = False
    is_locked: bool = False


def remember(home: Home, location: Location) -> None:
    """Past the limit, the one that was remembered longest ago is forgotten."""
    spool, name = _places(home), _name(location)
    with suppress(OSError):  # presence can be told without a data folder
        try:
            os.utime(spool.path(name))
        except FileNotFoundError:
            spool.put(name, {"location": records.encode(location)})


def known(home: Home) -> set[Location]:
    with suppress(OSError):
        entries = (entry.get("location") for _, entry in _places(home).items())
        return {records.decode(Location, entry) for entry in entries if isinstance(entry, dict)}
    return set()


def last_asked(home: Home) -> float:
    """When any location was last remembered."""
    spool = _places(home)
    return max((_written_at(spool.path(name)) for name in spool.names()), default=0)


def write_note(home: Home, screen: Location, note: Note) -> None:
    if read_note(home, screen) == note:
        os.utime(_notes(home).path(_name(screen)))
    else:
        _notes(home).put(_name(screen), records.encode(note))


def read_note(home: Home, screen: Location) -> Note:
    spool, name = _notes(home), _name(screen)
    is_fresh = abs(time.time() - _written_at(spool.path(name))) < NOTE_LIFETIME
    return records.decode(Note, spool.get(name)) if is_fresh else Note()


def _written_at(path: str) -> float:
    with suppress(OSError):
        return os.path.getmtime(path)
    return 0


def _name(location: Location) -> str:
    import zlib

    return f"{zlib.crc32(ascii(records.encode(location)).encode()):08x}"


def _places(home: Home) -> Spool:
    return Spool(home, "locations", limit=REMEMBERED)


def _notes(home: Home) -> Spool:
    return Spool(home, "desk-notes", limit=REMEMBERED)
