"""The sessions as `sessions`, `go` and the phone's `status` show them."""

import time
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli import engines, notice
from a4agent_cli.errors import Problem
from a4agent_cli.events import LONGEST_WAIT, State
from a4agent_cli.store import codes, sessions, tickets
from a4agent_cli.store.home import Home

ORDER: list[State] = ["waiting", "working", "failed", "done"]
SETTLING = 2  # seconds after an event in which the engine's own state may lag behind it


class Row(NamedTuple):
    record: sessions.Record
    key: str
    state: State
    since: float
    is_live: bool
    request_codes: tuple[str, ...]


def rows(home: Home) -> list[Row]:
    """The live and the recent ones. Those that need the user come first, the longest waiting on top."""
    waiting = tickets.requests(home)
    found = []
    for record in sessions.distinct(home):
        key = sessions.key(record.session)
        requests = [ticket for ticket in waiting if ticket.session == key]
        if requests:
            its_codes = tuple(ticket.code for ticket in requests)
            found.append(Row(record, key, "waiting", requests[0].since, True, its_codes))
        elif row := _row(home, record):
            found.append(row)
    return sorted(found, key=_rank)


def codes_of(home: Home, listed: list[Row]) -> dict[str, str]:
    """By key."""
    return codes.for_sessions(home, [row.key for row in listed])


def titles_of(listed: list[Row]) -> dict[str, str]:
    """By key, and as their notifications have them."""
    plain = {row.key: notice.session_title(row.record.session) for row in listed}
    live_titles = [plain[row.key] for row in listed if row.is_live]
    twins = [row for row in listed if row.is_live and live_titles.count(plain[row.key]) > 1]
    return plain | {row.key: notice.session_title(row.record.session, has_twin=True) for row in twins}


def age(seconds: float) -> str:
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def _row(home: Home, record: sessions.Record) -> Row | None:
    is_live = record.is_live()
    is_recent = time.time() - record.heard_at < LONGEST_WAIT
    if not (is_live or is_recent):
        return None
    state = record.state
    if record.is_in_a_turn:
        state = _engines_state(home, record) if is_live else "failed"  # it died without a word
    since = record.since or record.heard_at
    if state != record.state:
        since = record.heard_at
        sessions.set_state(home, record, state)  # so that `stop` knows it too
        if record.state == "waiting":
            from a4agent_cli.relay import delivery

            delivery.supersede(home, sessions.key(record.session), "the session moved on")
    return Row(record, sessions.key(record.session), state, since, is_live, ())


def _engines_state(home: Home, record: sessions.Record) -> State:
    """An engine may end a turn without calling a hook, as on Esc."""
    session = record.session
    can_ask = session.engine in engines.IDS and not session.task and time.time() - record.heard_at > SETTLING
    if can_ask and (ask := engines.get(session.engine).state):
        with suppress(Problem, OSError):
            return ask(home, session) or record.state
    return record.state


def _rank(row: Row) -> tuple[bool, int, float]:
    return not row.is_live, ORDER.index(row.state), row.since if row.state == "waiting" else -row.since
