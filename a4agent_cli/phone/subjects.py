"""What our recent pushes were about, by code. Typed text and `more` are matched against these."""

import os
import time
from contextlib import suppress
from typing import Literal, NamedTuple

from a4agent_cli.notice import Heading
from a4agent_cli.store.files import read_json, write_json
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import RecordSpool

LAST_ENDING = "last_session.json"


class Subject(NamedTuple):
    """A request has one only once it no longer waits; until then its ticket tells."""

    kind: Literal["request", "notify-only", "ending"]
    code: str
    session: str
    topic: str
    pushed_at: int  # by the server's clock
    ended_at: float = 0  # of a request
    was_answered_by_phone: bool = False
    pushes: tuple[str, ...] = ()  # the sequence ids of those that are still on the phone


class FullText(NamedTuple):
    """What `more` sends. It is masked."""

    heading: Heading
    text: str


def save(home: Home, subject: Subject) -> None:
    with suppress(OSError):  # the push has gone out all the same
        _subjects(home).put(_name(subject), subject)
        if subject.kind == "ending":
            write_json(home.file(LAST_ENDING), {"session": subject.session, "code": subject.code})


def of_session(home: Home, session_key: str) -> list[Subject]:
    return [subject for _, subject in _subjects(home).items(suffix=f"-{session_key}")]


def on_topic(home: Home, topic: str) -> list[Subject]:
    return [subject for _, subject in _subjects(home).items() if subject.topic == topic]


def has_recent(home: Home, seconds: float) -> bool:
    """Has anything been pushed lately that the user may be about to answer?"""
    with suppress(OSError):
        return time.time() - os.path.getmtime(home.file("subjects")) < seconds
    return False


def last_ending(home: Home) -> str:
    """The code of the session whose ending was pushed last."""
    return str(read_json(home.file(LAST_ENDING)).get("code", ""))


def save_full_text(home: Home, code: str, full_text: FullText) -> None:
    with suppress(OSError):
        _texts(home).put(code, full_text)


def full_text(home: Home, code: str) -> FullText | None:
    return _texts(home).get(code)


def _name(subject: Subject) -> str:
    return f"{subject.code}-{subject.session}"


def _subjects(home: Home) -> RecordSpool[Subject]:
    return RecordSpool(home, "subjects", Subject, limit=200)


def _texts(home: Home) -> RecordSpool[FullText]:
    return RecordSpool(home, "texts", FullText, limit=50)
