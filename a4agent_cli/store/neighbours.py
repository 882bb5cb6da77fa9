"""Other machines that push to the same topic, as when a config was copied to a server."""

import os
import sys
import zlib
from typing import NamedTuple

from a4agent_cli.store.files import read_record, write_record
from a4agent_cli.store.home import Home

FILE = "neighbours.json"
ID_LENGTH = 6
CODES_KEPT = 400


class Neighbours(NamedTuple):
    topic: str = ""
    pushed_at: int = 0  # the newest push of any of them, by the server's clock
    codes: tuple[str, ...] = ()  # that they have used
    searched_until: float = 0  # how far the server's cache has been searched for them


def machine_id(home: Home) -> str:
    """Starts the sequence id of each of our pushes. It is stored nowhere, so no copy can carry it along."""
    if sys.platform == "win32":
        host = os.environ.get("COMPUTERNAME", "")
    elif sys.platform == "darwin":
        host = ""  # its name follows the Wi-Fi
    else:
        host = os.uname().nodename
    folder = os.stat(home.create()).st_ino
    return f"{zlib.crc32(os.fsencode(f'{host} {folder}')):08x}"[:ID_LENGTH]


def load(home: Home) -> Neighbours:
    return read_record(home.file(FILE), Neighbours)


def on_topic(home: Home, topic: str) -> Neighbours:
    known = load(home)
    return known if known.topic == topic else Neighbours(topic)


def note_push(home: Home, topic: str, code: str, pushed_at: int) -> None:
    known = on_topic(home, topic)
    if code in known.codes and pushed_at <= known.pushed_at:
        return
    codes = (*(each for each in known.codes if each != code), code)[-CODES_KEPT:]
    write_record(home.file(FILE), known._replace(pushed_at=max(pushed_at, known.pushed_at), codes=codes))


def note_search(home: Home, topic: str, until: float) -> None:
    write_record(home.file(FILE), on_topic(home, topic)._replace(searched_until=until))
