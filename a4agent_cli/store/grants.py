"""What `Approve for session` has allowed: exact calls, in one session, for a limited time."""

import json
import os
import time
from typing import NamedTuple

from a4agent_cli.events import LONGEST_WAIT, Event, Permission
from a4agent_cli.store import sessions
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import RecordSpool

FOLDER = "grants"


class SessionGrant(NamedTuple):
    fingerprint: str
    summary: str  # masked
    given_at: float
    session: str

    def is_in_force(self) -> bool:
        return 0 <= time.time() - self.given_at < LONGEST_WAIT


def add(home: Home, config: Config, event: Event, summary: str) -> None:
    grant = SessionGrant(_fingerprint(config, event), summary, time.time(), sessions.key(event.session))
    _spool(home).add(grant, suffix=f"-{grant.session}")


def covers(home: Home, config: Config, event: Event) -> bool:
    stored = _spool(home).items(suffix=f"-{sessions.key(event.session)}")
    in_force = [grant for _, grant in stored if grant.is_in_force()]
    if not in_force:
        return False
    return _fingerprint(config, event) in (grant.fingerprint for grant in in_force)


def by_session(home: Home) -> dict[str, list[SessionGrant]]:
    found: dict[str, list[SessionGrant]] = {}
    for _, grant in _spool(home).items():
        if grant.is_in_force():
            found.setdefault(grant.session, []).append(grant)
    return found


def revoke(home: Home, session_key: str = "") -> None:
    """Those of one session, or all."""
    files = _spool(home).files
    for name in files.names(suffix=f"-{session_key}" if session_key else ""):
        files.remove(name)


def _fingerprint(config: Config, event: Event) -> str:
    """The process is part of it, since a session that is resumed later keeps its id."""
    import hashlib

    session = event.session
    assert isinstance(event.what, Permission)
    where = (session.engine, session.id, session.pid, session.task, os.path.realpath(session.cwd))
    described = json.dumps([config.channel, where, event.what._replace(reason="")], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()


def _spool(home: Home) -> RecordSpool[SessionGrant]:
    return RecordSpool(home, FOLDER, SessionGrant, limit=500)
