"""What we remember of recent sessions: their state, their titles and where their terminals are."""

import os
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from a4agent_cli.events import LONGEST_WAIT, Activity, Event, Finished, Session, State
from a4agent_cli.store import migrations
from a4agent_cli.store.files import brief_lock
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location
from a4agent_cli.store.spool import RecordSpool, Spool

LOCK = "sessions.lock"
TITLE_KEPT = 1000
LONGEST_SILENT_TURN = 3 * 3600  # seconds, for a session whose process we can't watch
TWINS_SEARCHED = 30
SCRIPT = "script"  # in place of an engine, for `ask`, `notify` and `test`, which are no sessions to remember


class Record(NamedTuple):
    session: Session
    state: State
    heard_at: float = 0  # of its last event
    since: float = 0  # when it came into this state
    turn_began: float = 0
    ended_at: float = 0  # of its last turn
    happened_at: float = 0  # of its newest event, by the engine's clock
    outcome: str = ""  # of its last turn, once that has ended
    is_closed: bool = False
    staying_hook: str = ""  # the ticket of the one hook that may stay behind for it
    location: Location = Location()

    @property
    def is_in_a_turn(self) -> bool:
        return self.state in ("working", "waiting")

    def is_live(self) -> bool:
        """Is it still open, as far as can be told? Not every engine says when a session ends."""
        if self.is_closed:
            return False
        if self.session.pid:
            return _is_running(self.session.pid)
        longest_silence = LONGEST_SILENT_TURN if self.state == "working" else LONGEST_WAIT
        return time.time() - self.heard_at < longest_silence


def key(session: Session) -> str:
    """Names a session in file names."""
    return f"{session.engine}_" + "".join(c if c.isascii() and c.isalnum() else "_" for c in session.id[:80])


def note_event(home: Home, event: Event, location: Location | None) -> Record:
    """Bring a session's record up to date."""
    with brief_lock(home.file(LOCK)):  # an engine may run several hooks at once
        before = get(home, key(event.session)) or Record(event.session, "done")
        record = _record_after(event, before, location)
        _save(home, record)
    return record


def is_overtaken(event: Event, record: Record) -> bool:
    """Has a later event of its session been noted first?"""
    return 0 < event.happened_at < record.happened_at


def set_state(home: Home, seen: Record, state: State) -> None:
    """Correct the state that `seen` has, unless the session has been heard from since."""
    with brief_lock(home.file(LOCK)):
        current = get(home, key(seen.session))
        if current and current.heard_at == seen.heard_at and current.state != state:
            _save(home, current._replace(state=state, since=time.time()))


def get(home: Home, session_key: str) -> Record | None:
    return _spool(home).get(session_key)


def every(home: Home) -> list[Record]:
    return [record for _, record in _spool(home).items()]


def distinct(home: Home) -> list[Record]:
    """Without the record that stands in for a task until its engine has named the session."""
    records = every(home)
    named = {each.session.task for each in records if each.session.engine != "task" and each.is_in_a_turn}

    def is_replaced(record: Record) -> bool:
        return record.session.engine == "task" and (record.is_closed or record.session.task in named)

    return [record for record in records if not is_replaced(record)]


def has_twin(home: Home, session: Session) -> bool:
    """Has another live session the same title?"""
    spool = _spool(home)
    others = (
        name for name in spool.files.recent_names(LONGEST_WAIT)[:TWINS_SEARCHED] if name != key(session)
    )
    records = filter(None, map(spool.get, others))
    return any(_title(record.session) == _title(session) and record.is_live() for record in records)


def last_heard(home: Home) -> dict[str, float]:
    """By engine."""
    oldest_first = sorted(every(home), key=lambda record: record.heard_at)
    return {record.session.engine: record.heard_at for record in oldest_first}


def is_first_report(home: Home, session: Session, turn: str) -> bool:
    """True for just one of the processes that report the end of this turn."""
    with suppress(OSError):
        return Spool(home, "turns", limit=100).claim(key(session._replace(id=turn)))
    return True  # on a full disk, twice is better than never


def request_stop(home: Home, session_key: str) -> None:
    """For the session's hooks to find. It stays in force until a person starts the next turn."""
    _stops(home).claim(session_key)


def is_stop_requested(home: Home, session_key: str) -> bool:
    return os.path.exists(_stops(home).path(session_key))


def lift_stop(home: Home, session_key: str) -> None:
    _stops(home).remove(session_key)


def note_notice(home: Home, session_key: str) -> None:
    """Something is held back or on the phone that will be untrue once this session moves on."""
    with suppress(OSError):
        _notices(home).claim(session_key)


def take_notice(home: Home, session_key: str) -> bool:
    """Has there been such a thing since the last call? Asking this costs less than looking for it."""
    return _notices(home).remove(session_key)


def _record_after(event: Event, before: Record, location: Location | None) -> Record:
    what = event.what
    now = time.time()
    if is_overtaken(event, before):
        return before._replace(session=completed(event, before.session))

    state = _state_after(event, before)
    is_prompt = isinstance(what, Activity) and what.starts_turn
    is_closed = isinstance(what, Activity) and what.closes
    begins_turn = is_prompt or (state in ("working", "waiting") and not before.is_in_a_turn)

    if event.can_stay:
        staying_hook = os.urandom(8).hex()
    elif is_prompt or is_closed or isinstance(what, Finished):
        staying_hook = ""
    else:
        staying_hook = before.staying_hook

    return Record(
        session=completed(event, before.session),
        state=state,
        heard_at=now,
        since=before.since if state == before.state and before.since else now,
        turn_began=now if begins_turn else before.turn_began,
        ended_at=now if isinstance(what, Finished) else before.ended_at,
        happened_at=event.happened_at or before.happened_at,
        outcome=what.outcome if isinstance(what, Finished) else "",
        is_closed=is_closed,
        staying_hook=staying_hook,
        location=location or before.location,
    )


def _state_after(event: Event, before: Record) -> State:
    what = event.what
    if isinstance(what, Finished):
        return "failed" if what.outcome in ("failed", "timeout") else "done"
    if not isinstance(what, Activity):
        return "waiting"
    if what.closes:
        return "done" if before.is_in_a_turn else before.state
    return "working"


def completed(event: Event, known: Session) -> Session:
    """The event's session, with what earlier events told."""
    session = event.session
    prompt = event.what.prompt if isinstance(event.what, Activity) else ""
    is_mid_turn = isinstance(event.what, Activity) and not event.what.starts_turn  # such events tell little
    return session._replace(
        cwd=session.cwd or known.cwd,
        pid=session.pid or (known.pid if is_mid_turn else 0),
        title=(session.title or known.title or prompt)[:TITLE_KEPT],
        name=(session.name or known.name)[:TITLE_KEPT],
        permissions=session.permissions or known.permissions,
        root=session.root or known.root or session.cwd,
        restricted_by=session.restricted_by or known.restricted_by,
    )


def _title(session: Session) -> str:
    return session.name or session.title or os.path.basename(session.cwd)


def _is_running(pid: int) -> bool:
    if sys.platform == "win32":  # there, os.kill would send Ctrl-C
        import psutil

        return psutil.pid_exists(pid)
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):  # another user's process is not the engine either
        return False
    return True


def _save(home: Home, record: Record) -> None:
    if record.session.engine == SCRIPT:
        return
    with suppress(OSError):  # a full disk must not keep a notification from the phone
        _spool(home).put(key(record.session), record)


def _spool(home: Home) -> RecordSpool[Record]:
    return RecordSpool(home, "sessions", Record, limit=200, migrate=migrations.session)


def _stops(home: Home) -> Spool:
    return Spool(home, "stops", limit=200)


def _notices(home: Home) -> Spool:
    return Spool(home, "notices", limit=200)
