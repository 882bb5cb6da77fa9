"""Numbers that never clash: tasks' numbers, and the short codes that name requests and sessions."""

from collections.abc import Iterator
from contextlib import contextmanager

from a4agent_cli.records import Json
from a4agent_cli.store.files import lock, read_json, write_json
from a4agent_cli.store.home import Home

FILE = "codes.json"
LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # I and O look like digits
CODES = len(LETTERS) * 90
STRIDE = 1337  # coprime with CODES: every code has its turn, and neighbours look unalike
KEPT = 200


def for_task(home: Home) -> int:
    with _ledger(home) as ledger:
        number: int = ledger.get("task", 0) + 1
        ledger["task"] = number
    return number


def for_request(home: Home) -> str:
    with _ledger(home) as ledger:
        code = _next_code(ledger)
        ledger["requests"] = [*ledger.get("requests", []), code][-KEPT:]
    return code


def for_session(home: Home, key: str) -> str:
    """A session keeps its code from one ending to the next."""
    with _ledger(home) as ledger:
        sessions = ledger["sessions"]
        code: str = sessions.pop(key, "") or _next_code(ledger)
        ledger["sessions"] = dict([*sessions.items(), (key, code)][-KEPT:])
    return code


def session_with(home: Home, code: str) -> str:
    sessions = read_json(home.file(FILE)).get("sessions", {})
    return next((key for key, its_code in sessions.items() if its_code == code), "")


def is_recent(home: Home, code: str) -> bool:
    return code in read_json(home.file(FILE)).get("requests", []) or bool(session_with(home, code))


def _next_code(ledger: Json) -> str:
    while True:
        ledger["code"] = (ledger.get("code", 0) + STRIDE) % CODES
        letter, digits = divmod(ledger["code"], 90)
        if (code := f"{LETTERS[letter]}{digits + 10}") not in ledger["sessions"].values():
            return code


@contextmanager
def _ledger(home: Home) -> Iterator[Json]:
    home.create()
    with lock(home.file(FILE + ".lock")):
        ledger: Json = {"sessions": {}} | read_json(home.file(FILE))
        yield ledger
        write_json(home.file(FILE), ledger)
