"""A server's "not now", remembered for all our processes."""

import time
import zlib
from contextlib import suppress

from a4agent_cli.store.config import Config
from a4agent_cli.store.files import read_json, remove, write_json
from a4agent_cli.store.home import Home

FILE = "backoff.json"
DAY = 86400


def until_midnight() -> float:
    """ntfy's quota is renewed at 00:00 UTC."""
    return DAY - time.time() % DAY


def start(home: Home, config: Config, seconds: float, reason: str, *, stops_reading: bool) -> None:
    entry = {"for": _identity(config), "until": time.time() + seconds, "reason": reason}
    with suppress(OSError):
        write_json(home.file(FILE), {**entry, "stops_reading": stops_reading})


def reason(home: Home, config: Config, *, reading: bool = False) -> str:
    """Why the server is to be left alone for now, if it is."""
    entry = read_json(home.file(FILE))
    applies = entry.get("for") == _identity(config) and time.time() < entry["until"]
    return entry["reason"] if applies and (entry["stops_reading"] or not reading) else ""


def clear(home: Home) -> None:
    remove(home.file(FILE))


def _identity(config: Config) -> int:
    """Another server or token is worth another try."""
    return zlib.crc32(f"{config.server} {config.token}".encode())
