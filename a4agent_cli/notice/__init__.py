"""Puts an event into words: the three lines that both channels show, and the detail for the phone."""

import os
from typing import Literal, NamedTuple

from a4agent_cli.events import Finished, Grant, Permission, Plan, Query, Question, Request, Session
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


def kind_of(what: Request | Finished) -> str:
    return what.outcome if isinstance(what, Finished) else type(what).__name__.lower()


def heading(session: Session, what: Request | Finished, say: Words) -> Heading:
    folder = headline(os.path.basename(session.cwd.rstrip("/\\")), 60)
    app = headline(session.app, 40)
    return Heading(
        title=headline(session.title, 100) or folder or app,
        kind=say(kind_of(what)),
        app=say("task", number=session.task, app=app) if session.task else app,
        origin=f"{folder} @ {_host()}" if os.environ.get("SSH_CONNECTION") else folder,
    )


def summary(what: Request | Finished) -> str:
    """A line for the history."""
    if isinstance(what, Permission):
        return headline(f"{what.tool}: {what.action[:2000]}", 500)
    if isinstance(what, Question):
        return headline(" / ".join(query.text for query in what.queries), 300)
    return headline(what.text, 200)


def detail(what: Request | Finished, say: Words) -> Detail:
    if isinstance(what, Finished):
        return _ending(what)
    if isinstance(what, Plan):
        text, dropped = _clip(_prose(what.text))
        return Detail("plan", rest=text, dropped=dropped)
    if isinstance(what, Question):
        return _request("", "\n\n".join(map(_query_text, what.queries)))
    reason = say("reason", reason=" ".join(what.reason.split())) if what.reason else ""
    shown = _request(f"{what.tool}\n{what.action}", "\n\n".join(filter(None, (_prose(what.change), reason))))
    return shown if what.action else shown._replace(is_whole=False)


def query_detail(query: Query, number: int, total: int) -> Detail:
    return _request((f"({number}/{total}) " if total > 1 else "") + _query_text(query), "")


def grants(granted: tuple[Grant, ...], say: Words) -> str:
    each = (say(grant.kind, subject=grant.subject, scope=say(grant.scope)) for grant in granted)
    return safe(say("grants", grants="; ".join(each))[:LONGEST])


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


def _host() -> str:
    import socket

    return headline(socket.gethostname().partition(".")[0], 30)
