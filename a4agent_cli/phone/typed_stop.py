"""The last `stop` that was typed. Text that follows it is most likely for the session that it stops."""

from typing import NamedTuple

from a4agent_cli.store import sessions
from a4agent_cli.store.files import read_record, write_record
from a4agent_cli.store.home import Home

FILE = "typed-stop.json"


class TypedStop(NamedTuple):
    server_time: int = 0
    sessions: tuple[str, ...] = ()  # the keys of those that were in a turn


def note(home: Home, server_time: int) -> None:
    in_a_turn = (each for each in sessions.distinct(home) if each.is_in_a_turn and each.is_live())
    keys = tuple(sessions.key(record.session) for record in in_a_turn)
    write_record(home.file(FILE), TypedStop(server_time, keys))


def read(home: Home) -> TypedStop:
    return read_record(home.file(FILE), TypedStop)
