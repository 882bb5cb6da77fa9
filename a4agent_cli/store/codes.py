"""Numbers that never clash: tasks' numbers, and the short codes that name requests and sessions."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from a4agent_cli.records import Json
from a4agent_cli.store import neighbours
from a4agent_cli.store.files import lock, read_json, write_json
from a4agent_cli.store.home import Home

FILE = "codes.json"
LETTERS = "ABCDEFGHJKLMNPQRSTUWYZ"  # I and O look like digits, and people type "v16" and "x86"
KEPT = 200


def for_task(home: Home) -> int:
    with _ledger(home) as ledger:
        number: int = ledger.get("task", 0) + 1
        ledger["task"] = number
    return number


def for_request(home: Home) -> str:
    with _ledger(home) as ledger:
        code = _unused_code(home, ledger)
        ledger["requests"] = [*ledger["requests"], code][-KEPT:]
    return code


def for_session(home: Home, key: str) -> str:
    """A session keeps its code from one ending to the next."""
    recent = dict(list(of_sessions(home).items())[-KEPT // 2 :])
    if key in recent:  # so it is far from being dropped, and the lock library need not be loaded
        return recent[key]
    with _ledger(home) as ledger:
        return _renew(home, ledger, key)


def for_sessions(home: Home, keys: Collection[str]) -> dict[str, str]:
    """By key, with a new code for each that has none."""
    known = of_sessions(home)
    if all(key in known for key in keys):
        return known
    with _ledger(home) as ledger:
        return {key: _renew(home, ledger, key) for key in keys}


def of_sessions(home: Home) -> dict[str, str]:
    """The codes that sessions have already, by key."""
    return dict(read_json(home.file(FILE)).get("sessions", {}))


def _renew(home: Home, ledger: Json, key: str) -> str:
    sessions = ledger["sessions"]
    code: str = sessions.pop(key, "") or _unused_code(home, ledger)
    ledger["sessions"] = dict([*sessions.items(), (key, code)][-KEPT:])
    return code


def _unused_code(home: Home, ledger: Json) -> str:
    """Drawn at random, so that two machines with a copied data folder don't count in step."""
    in_use = {*ledger["requests"], *ledger["sessions"].values(), *neighbours.load(home).codes}
    while True:
        letter, digits = divmod(int.from_bytes(os.urandom(4), "big") % (len(LETTERS) * 90), 90)
        code = f"{LETTERS[letter]}{digits + 10}"
        if code not in in_use:
            return code


@contextmanager
def _ledger(home: Home) -> Iterator[Json]:
    home.create()
    with lock(home.file(FILE + ".lock")):
        ledger: Json = {"sessions": {}, "requests": []} | read_json(home.file(FILE))
        yield ledger
        write_json(home.file(FILE), ledger)
