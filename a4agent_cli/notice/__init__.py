"""Puts an event into words: the three lines that both channels show, and the detail for the phone."""

import os
from typing import Literal, NamedTuple

from a4agent_cli.events import (
    Activity,
    Confirmation,
    Event,
    Finished,
    Message,
    Notable,
    Permission,
    Plan,
    Query,
    Question,
    Session,
)
from a4agent_cli.notice.text import ELLIPSIS, headline, safe
from a4agent_cli.notice.words import Words

ENDING_LENGTH = 1000
LONGEST = 20_000  # characters; more than any run of pushes can carry


class Heading(NamedTuple):
    title: str
    kind: str
    app: str
    origin: str


class Detail(NamedTuple):
    """Masked and escaped, but not yet cut to a push's size."""

    style: Literal["request", "plan", "ending", "log"]
    whole: str = ""  # must be seen in full before anything is approved
    rest: str = ""  # may be cut
    dropped: int = 0  # characters that are missing already
    is_whole: bool = True

    def text(self) -> str:
        return "\n\n".join(filter(None, (self.whole, self.rest)))


class Notice:
    """All that is said of one event. Every text that comes out of it is masked."""

    def __init__(self, event: Event, say: Words, *, has_twin: bool = False) -> None:
        """`has_twin`: another live session has the same title."""
        assert not isinstance(event.what, Activity)
        self._event = event
        self._what: Notable = event.what
        self._say = say
        self.kind = _kind_of(event.what)  # for the history, and so never translated
        self.heading = self._heading()
        self.summary = self._summary()  # a line for the history

    def detail(self) -> Detail:
        what = self._what
        if isinstance(what, Finished):
            return _ending(what)
        if isinstance(what, Message):
            return _ending(Finished("success", what.text))
        if isinstance(what, Plan):
            text, dropped = _clip(_prose(what.text))
            return Detail("plan", rest=text, dropped=dropped)
        if isinstance(what, Question):
            return _request("", "\n\n".join(map(_query_text, what.queries)))
        if isinstance(what, Confirmation):
            return _request(what.text, "")
        reason = self._say("reason", reason=" ".join(what.reason.split())) if what.reason else ""
        rest = [*(_prose(change.diff) for change in what.changes), reason]
        shown = _request(f"{what.tool}\n{_action(what)}", "\n\n".join(filter(None, rest)))
        return shown if _action(what) else shown._replace(is_whole=False)

    def query_detail(self, index: int) -> Detail:
        """One query of a question."""
        assert isinstance(self._what, Question)
        queries = self._what.queries
        position = f"({index + 1}/{len(queries)}) " if len(queries) > 1 else ""
        return _request(position + _query_text(queries[index]), "")

    def grants(self) -> str:
        """What Always Approve would allow; empty if it is not on offer."""
        if not (isinstance(self._what, Permission) and self._what.grants):
            return ""
        say = self._say
        each = (say(grant.kind, subject=grant.subject, scope=say(grant.scope)) for grant in self._what.grants)
        return safe(say("grants", grants="; ".join(each))[:LONGEST])

    def line(self, text: str, room: int) -> str:
        """Any other text about this event, such as an option's label or the answer, on one line."""
        return headline(text, room)

    def full_text(self) -> str:
        """What `more` sends: the agent's last words, and the detail with nothing cut."""
        what = self._what
        uncut = safe(what.text[:LONGEST]) if isinstance(what, Finished | Message) else self.detail().text()
        return "\n\n".join(filter(None, (safe(self._event.said_before()[:LONGEST]), uncut)))

    def _heading(self) -> Heading:
        session = self._event.session
        folder = headline(os.path.basename(session.cwd.rstrip("/\\")), 60)
        app = headline(session.app, 40)
        return Heading(
            title=session_title(session),
            kind=self._say(self.kind),
            app=self._say("task", number=session.task, app=app) if session.task else app,
            origin=f"{folder} @ {host()}" if os.environ.get("SSH_CONNECTION") else folder,
        )

    def _summary(self) -> str:
        what = self._what
        if isinstance(what, Permission):
            return headline(f"{what.tool}: {_action(what)[:2000]}", 500)
        if isinstance(what, Question):
            return headline(" / ".join(query.text for query in what.queries), 300)
        return headline(what.text, 200)


def session_title(session: Session, *, has_twin: bool = False) -> str:
    """The first line of every notification about a session."""
    folder = os.path.basename(session.cwd.rstrip("/\\"))
    return headline(session.name or session.title, 100) or headline(folder, 60) or headline(session.app, 40)


def _kind_of(what: Notable) -> str:
    if isinstance(what, Finished):
        return what.outcome
    return "question" if isinstance(what, Confirmation) else type(what).__name__.lower()


def _action(call: Permission) -> str:
    paths = "\n".join(f"{change.path} {change.moved_to}".strip() for change in call.changes)
    return "\n\n".join(filter(None, (call.command, call.path, paths, call.arguments)))


def _request(whole: str, rest: str) -> Detail:
    (whole, missing), (rest, dropped) = _clip(whole), _clip(rest)
    return Detail("request", whole, rest, missing + dropped, is_whole=not missing)


def _ending(what: Finished) -> Detail:
    if what.is_log:
        text = safe(_prose(what.text[-LONGEST:]))
        return Detail(
            "log", rest=text if len(text) <= ENDING_LENGTH else ELLIPSIS + text[1 - ENDING_LENGTH :]
        )
    text, dropped = _clip(_prose(what.text))
    is_cut = dropped or len(text) > ENDING_LENGTH
    return Detail("ending", rest=text[: ENDING_LENGTH - 1] + ELLIPSIS if is_cut else text)


def _query_text(query: Query) -> str:
    options = (" - ".join(filter(None, option)) for option in query.options)
    return "\n".join([_prose(query.text), *(f"{n}. {text}" for n, text in enumerate(options, 1))])


def _clip(text: str) -> tuple[str, int]:
    """The safe form of as much as could ever be shown, and the count of what is left out."""
    return safe(text[:LONGEST]), max(len(text) - LONGEST, 0)


def _prose(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def host() -> str:
    import socket

    return headline(socket.gethostname().partition(".")[0], 30)
