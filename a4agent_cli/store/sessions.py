"""What we remember of recent sessions, and when each engine was last heard from."""

import time
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli.events import Activity, Event, Finished, Session
from a4agent_cli.store.files import read_json, write_json
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

LAST = "last_session.json"
TITLE_KEPT = 1000


class State(NamedTuple):
    session: Session
    heard_at: float
    outcome: str  # of its last turn; empty while a turn is under way

    def is_busy(self) -> bool:
        """In the middle of a turn, in an engine that is still there."""
        import psutil

        return not self.outcome and (not self.session.pid or psutil.pid_exists(self.session.pid))


def key(session: Session) -> str:
    """Names a session in file names."""
    return f"{session.engine}_" + "".join(c if c.isascii() and c.isalnum() else "_" for c in session.id[:80])


def record(home: Home, event: Event) -> Session:
    """Note an event. Returns its session, completed by what earlier events told."""
    session, what = event.session, event.what
    known = earlier.session if (earlier := state(home, key(session))) else session
    title = session.title or known.title or (what.prompt if isinstance(what, Activity) else "")
    session = session._replace(
        title=title[:TITLE_KEPT],
        permissions=session.permissions or known.permissions,
        root=session.root or known.root or session.cwd,
        restricted_by=session.restricted_by or known.restricted_by,
    )
    if isinstance(what, Finished):
        outcome: str = what.outcome
    else:
        outcome = "closed" if isinstance(what, Activity) and what.closes else ""
    entry = {"session": session._asdict(), "heard_at": time.time(), "outcome": outcome}
    with suppress(OSError):  # a full disk must not keep the news from the phone
        _spool(home).put(key(session), entry)
    return session


def state(home: Home, session_key: str) -> State | None:
    entry = _spool(home).get(session_key)
    return State(Session(**entry["session"]), entry["heard_at"], entry["outcome"]) if entry else None


def last_heard(home: Home) -> dict[str, float]:
    """By engine."""
    entries = sorted((entry for _, entry in _spool(home).items()), key=lambda entry: entry["heard_at"])
    return {entry["session"]["engine"]: entry["heard_at"] for entry in entries}


def is_first_report(home: Home, session: Session, turn: str) -> bool:
    """True for just one of the processes that report the end of this turn."""
    return Spool(home, "turns", limit=100).claim(key(session._replace(id=turn)))


def set_last(home: Home, session_key: str, code: str) -> None:
    write_json(home.file(LAST), {"session": session_key, "code": code})


def last_code(home: Home) -> str:
    """The code of the session whose ending was pushed last."""
    return str(read_json(home.file(LAST)).get("code", ""))


def _spool(home: Home) -> Spool:
    return Spool(home, "sessions", limit=200)
