"""Other machines that push to the same topic, as when a config was copied to a server."""

from typing import NamedTuple

from a4agent_cli.store.files import read_record, write_record
from a4agent_cli.store.home import Home

FILE = "neighbours.json"
CODES_KEPT = 400


class Neighbours(NamedTuple):
    topic: str = ""
    pushed_at: int = 0  # the newest push of any of them, by the server's clock
    codes: tuple[str, ...] = ()  # that they have used
    searched_until: float = 0  # how far the server's cache has been searched for them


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
