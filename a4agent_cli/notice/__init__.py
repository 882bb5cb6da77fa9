"""Puts an event into words: the three lines that both channels show, and the detail for the phone."""

import os
from typing import TYPE_CHECKING, Literal, NamedTuple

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
from a4agent_cli.notice import places
from a4agent_cli.notice.masking import Masker
from a4agent_cli.notice.session_text import masker_for
from a4agent_cli.notice.text import (
    ELLIPSIS,
    LONGEST_LINE,
    first_words,
    headline,
    last_words,
    masked_line,
    one_line,
    paragraphs,
    safe_start,
    visible,
)
from a4agent_cli.notice.words import Words

if TYPE_CHECKING:
    from a4agent_cli.notice.calls import Call

# In characters
LONGEST = 20_000  # more than any run of pushes can carry
LONGEST_ENDING = 4000  # that is kept for its push, which shows a quarter of it
LONGEST_IN_FULL = 100_000
LONGEST_GIST = 80

GIST_ROOM = 160  # bytes
SEPARATOR = " · "
SEAM = f"\n{ELLIPSIS}\n"  # stands for the middle of a text


class Heading(NamedTuple):
    title: str
    kind: str  # the second line: the kind, and a request's gist
    app: str
    origin: str


class Detail(NamedTuple):
    """Masked and escaped, but not yet cut to a push's size."""

    style: Literal["request", "plan", "ending", "log"]
    whole: str = ""  # must be seen in full before anything is approved
    rest: str = ""  # may be cut
    dropped: int = 0  # characters that are missing already
    is_whole: bool = True  # else it may not be approved
    kind: str = ""  # the second line, where that is not the heading's
    in_gist: int = 0  # characters at the start of the text that the second line says already
    rest_if_cut: str = ""  # the same lines as `rest`, with those first that matter most

    def text(self) -> str:
        return paragraphs(self.whole, self.rest)


class Notice:
    """All that is said of one event. Every text that comes out of it is masked."""

    def __init__(self, event: Event, say: Words, *, has_twin: bool = False) -> None:
        """`has_twin`: another live session has the same title."""
        assert not isinstance(event.what, Activity)
        self._event = event
        self._what: Notable = event.what
        self._say = say
        self._masker = masker_for(event.session)
        self._call = _call_in(event, say)
        self._learn_secrets(LONGEST)

        self.kind = _kind_of(event.what)  # for the history, and so never translated
        self.heading = Heading(
            _title(event.session, self._masker, has_twin),
            self._second_line(self._subject()),
            self._app(),
            self._origin(),
        )
        self.summary = self._summary()  # a line for the history

    def detail(self) -> Detail:
        what = self._what
        if isinstance(what, Permission):
            return self._permission(LONGEST)
        if isinstance(what, Question):
            text, dropped = self._start(paragraphs(*map(_query_text, what.queries)), LONGEST)
            return Detail("request", rest=text, dropped=dropped)
        if isinstance(what, Confirmation):
            return self._to_approve(_trimmed(what.text), LONGEST)
        if isinstance(what, Finished) and what.is_log:
            text, dropped = self._end(_trimmed(what.text), LONGEST_ENDING)
            return Detail("log", rest=text, dropped=dropped)
        text, dropped = self._start_and_end(what, 2 * LONGEST if isinstance(what, Plan) else LONGEST_ENDING)
        style: Literal["plan", "ending"] = "plan" if isinstance(what, Plan) else "ending"
        return Detail(style, rest=text, dropped=dropped, in_gist=self._said_in(self.heading.kind, text))

    def query_detail(self, index: int) -> Detail:
        """One query of a question."""
        assert isinstance(self._what, Question)
        position = _position(self._what, index)
        query = self._what.queries[index]
        text, dropped = self._start(position + _query_text(query), LONGEST)
        kind = self._second_line(position + _prose(query.text))
        return Detail("request", text, "", dropped, not dropped, kind, self._said_in(kind, text))

    def grants(self) -> str:
        """What Always Approve would allow; empty if it is not on offer, or can't be said openly."""
        if not (isinstance(self._what, Permission) and self._what.grants):
            return ""
        if any(self._masker.may_hide_a_target(grant.subject[:LONGEST]) for grant in self._what.grants):
            return ""
        say = self._say
        each = (
            say(grant.kind, subject=self._start(grant.subject, LONGEST)[0], scope=say(grant.scope))
            for grant in self._what.grants
        )
        return say("grants", grants="; ".join(each))

    def line(self, text: str, room: int) -> str:
        """Any other text about this event, such as an option's label or the answer, on one line."""
        return masked_line(self._masker, text, room)

    def full_text(self) -> str:
        """What `more` sends: the agent's last words, and the detail with nothing cut that fits."""
        what = self._what
        said_before = last_words(_trimmed(self._event.said_before()), LONGEST // 2)
        room = LONGEST_IN_FULL - len(said_before)
        self._masker.learn(said_before)
        self._learn_secrets(room)
        if isinstance(what, Permission):
            detail = self._permission(room, with_context=True)
            text, dropped = detail.text(), detail.dropped
        elif isinstance(what, Question):
            text, dropped = self._start(paragraphs(*map(_query_text, what.queries)), room)
        else:
            text, dropped = self._start_and_end(what, room)
        dropped += max(len(text) - room, 0)  # escapes and a call's several parts can add up to more
        left_out = self._say("left_out", count=dropped) if dropped else ""
        return paragraphs(self._safe(_prose(said_before)), text[: room + len(SEAM)], left_out)

    # The three lines

    def _subject(self) -> str:
        """What the gist is taken from."""
        what = self._what
        if isinstance(what, Permission):
            assert self._call
            return self._call.action
        if isinstance(what, Question):
            return _position(what, 0) + _prose(what.queries[0].text)
        if isinstance(what, Finished):
            return ""
        text = _trimmed(what.text)
        if isinstance(what, Plan):
            return _prose(text.partition("\n")[0] if text.startswith("#") else text[: 2 * LONGEST])
        return text

    def _second_line(self, subject: str) -> str:
        kind = self._say(self.kind)
        if not subject:
            return kind
        text, dropped = self._start(subject, LONGEST_LINE)
        start = one_line(text[: LONGEST_GIST + 1], GIST_ROOM)
        if start == text and len(text) <= LONGEST_GIST and not dropped:
            return kind + SEPARATOR + text

        # A phone cuts the end of the line, so the warning goes first.
        opening = text.partition("\n")[0] if self._has_own_first_line() else text
        start = one_line(opening, GIST_ROOM // 2).rstrip(f" {ELLIPSIS}") + ELLIPSIS
        if isinstance(self._what, Permission) and len(self._what.changes) > 1:
            gist = self._say("gist_files", count=len(self._what.changes), start=start)
        elif "\n" in subject:
            gist = self._say("gist_lines", count=subject.count("\n") + 1, start=start)
        else:
            gist = self._say("gist_characters", count=len(subject), start=start)
        return kind + SEPARATOR + gist

    def _has_own_first_line(self) -> bool:
        """A tool's name says too little without its first argument."""
        what = self._what
        return not isinstance(what, Permission) or bool(what.command or what.changes or what.path)

    def _said_in(self, second_line: str, text: str) -> int:
        first_line = text.partition("\n")[0]
        return len(first_line) if second_line.partition(SEPARATOR)[2] == first_line else 0

    def _app(self) -> str:
        session = self._event.session
        app = self.line(session.app, 40)
        if session.task:
            app = self._say("task", number=session.task, app=app)
        return self._say("subagent", app=app) if self._event.is_from_subagent else app

    def _origin(self) -> str:
        session = self._event.session
        origin = self.line(places.folder_name(session), 60)
        if branch := self.line(places.branch_of(session), 40):
            origin = f"{origin} ({branch})"
        return f"{origin} @ {host()}" if os.environ.get("SSH_CONNECTION") else origin

    def _summary(self) -> str:
        what = self._what
        if isinstance(what, Permission):
            action = self.line(self._subject(), 500)
            return f"{self.line(what.tool, 40)}: {action}" if what.command else action
        if isinstance(what, Question):
            return self.line(" / ".join(query.text for query in what.queries), 300)
        return self.line(what.text, 200)

    # What is approved

    def _permission(self, length: int, *, with_context: bool = False) -> Detail:
        assert self._call
        shown = self._to_approve(self._call.action, length)
        rest = self._call.rest(self._masker, length, with_context=with_context)
        return shown._replace(
            rest=paragraphs(shown.rest, rest.text),
            rest_if_cut=paragraphs(shown.rest, rest.added_first) if rest.added_first else "",
            dropped=shown.dropped + rest.dropped,
            is_whole=shown.is_whole and self._call.is_known,
        )

    def _to_approve(self, action: str, length: int) -> Detail:
        text, dropped = self._start(action, length)
        is_in_doubt = self._masker.may_hide_a_target(first_words(action, length))
        return Detail(
            "request",
            whole=text,
            rest=self._say("masked_target") if is_in_doubt else "",
            dropped=dropped,
            is_whole=not dropped and not is_in_doubt,
            in_gist=self._said_in(self.heading.kind, text),
        )

    # Masking. Each text is first cut to what could ever be shown, and comes with the count of the rest.

    def _learn_secrets(self, length: int) -> None:
        what = self._what
        texts = [self._event.session.title]
        if isinstance(what, Permission):
            texts += [what.command, what.arguments, what.reason]
        elif isinstance(what, Question):
            texts += [text for query in what.queries for text in (query.text, *map(" ".join, query.options))]
        else:
            texts += [what.text, last_words(what.text, length) if len(what.text) > length else ""]
        for text in texts:
            self._masker.learn(first_words(text, length))
        if self._call:
            self._call.teach(self._masker, length)

    def _safe(self, text: str) -> str:
        return visible(self._masker.mask(text))

    def _start(self, text: str, length: int) -> tuple[str, int]:
        return safe_start(self._masker, text, length)

    def _end(self, text: str, length: int) -> tuple[str, int]:
        kept = last_words(text, length)
        return self._safe(kept), len(text) - len(kept)

    def _start_and_end(self, what: Plan | Finished | Message | Confirmation, length: int) -> tuple[str, int]:
        text = _trimmed(what.text)
        dropped = 0
        if len(text) > length:
            start, end = first_words(text, length // 2), last_words(text, length // 2)
            dropped = len(text) - len(start) - len(end)
            text = start + SEAM + end
        is_markdown = isinstance(what, Plan) or (isinstance(what, Finished) and not what.is_log)
        return self._safe(_prose(text) if is_markdown else text), dropped


def session_title(session: Session, *, has_twin: bool = False) -> str:
    """The first line of every notification about a session."""
    return _title(session, masker_for(session), has_twin)


def host() -> str:
    import socket

    return headline(socket.gethostname().partition(".")[0], 30)


def _call_in(event: Event, say: Words) -> "Call | None":
    if not isinstance(event.what, Permission):
        return None
    from a4agent_cli.notice.calls import Call

    return Call(event.what, event.session, say)


def _title(session: Session, masker: Masker, has_twin: bool) -> str:
    folder = places.folder_name(session)
    name = session.name.strip() or session.title.strip() or folder or session.app
    difference = (places.branch_of(session) or folder) if has_twin else ""
    if difference in ("", name):
        return masked_line(masker, name, 100)
    return masked_line(masker, name, 70) + SEPARATOR + masked_line(masker, difference, 40)


def _kind_of(what: Notable) -> str:
    if isinstance(what, Finished):
        return what.outcome
    return "question" if isinstance(what, Confirmation) else type(what).__name__.lower()


def _position(question: Question, index: int) -> str:
    return f"({index + 1}/{len(question.queries)}) " if len(question.queries) > 1 else ""


def _query_text(query: Query) -> str:
    options = (" - ".join(filter(None, option)) for option in query.options)
    return "\n".join([_prose(query.text), *(f"{number}. {text}" for number, text in enumerate(options, 1))])


def _trimmed(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _prose(text: str) -> str:
    if any(mark in text for mark in ("`", "**", "# ", "](", "~~~")):
        from a4agent_cli.notice.markdown import plain_text

        text = plain_text(_trimmed(text))
    return _trimmed(text)
