"""The vocabulary that engines and channels share. Neither side knows more of the other than this."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Outcome = Literal["success", "failed", "timeout", "cancelled"]
State = Literal["working", "waiting", "done", "failed"]

# The engine's own prompt, while we wait for the phone:
#   visible      it stays usable, and the first answer wins
#   hidden       it does not show until we return
#   notify-only  it is the only way to answer, so the phone is just told to come back
Prompt = Literal["visible", "hidden", "notify-only"]

LONGEST_WAIT = 12 * 3600.0


class Session(NamedTuple):
    engine: str
    app: str
    id: str
    cwd: str
    title: str = ""  # the first message that the user typed, if the engine can tell
    permissions: str = ""  # what a resumed run needs to keep the session's own, in the engine's terms
    root: str = ""  # where it began, and so where it must be resumed; `cwd` follows the agent's `cd`
    restricted_by: str = ""  # a flag on its command line that a resumed run would lack
    pid: int = 0  # of the engine, where that serves this one session
    task: int = 0  # the number of the `a4agent run` that started it
    name: str = ""  # one that the user gave it


class Grant(NamedTuple):
    """One thing that Always Approve would allow from now on."""

    kind: Literal["rule", "tool", "edits", "folder"]
    scope: Literal["session", "project", "everywhere", "unsaid"]
    subject: str = ""


class Change(NamedTuple):
    """What a call would do to one file."""

    path: str
    diff: str = ""  # each line starts with "+", "-" or " "
    kind: Literal["edit", "write", "delete"] = "edit"  # a write replaces whatever the file held
    moved_to: str = ""
    content: str = ""  # of a write, in place of a diff. It can be megabytes, of which little is shown


class Permission(NamedTuple):
    """Built by the functions in engines/tools.py."""

    tool: str
    command: str = ""  # for a shell
    path: str = ""  # of a file that is only read
    changes: tuple[Change, ...] = ()  # their paths must be seen before approving; their diffs may be cut
    arguments: str = ""  # the rest of the input, as text. Like the command, it must be seen in full
    folder: str = ""  # where it would run, if the engine names another than the session's
    reason: str = ""  # the model's own explanation
    grants: tuple[Grant, ...] = ()
    exact_input: Any = None  # all that the engine told of the call, less the explanation; None if nothing


class Option(NamedTuple):
    label: str
    description: str = ""


class Choice(NamedTuple):
    """The answer to one query: options by their labels, or free text."""

    labels: tuple[str, ...] = ()
    text: str = ""

    def joined(self) -> str:
        return self.text or ", ".join(self.labels)


class Query(NamedTuple):
    text: str
    options: tuple[Option, ...] = ()
    multiple: bool = False
    is_optional: bool = False  # it may be skipped, which gives an empty Choice
    accepts: Callable[[Choice], bool] | None = None  # a form's check; the text says what it wants


class Question(NamedTuple):
    queries: tuple[Query, ...]
    can_deny: bool = False  # as a form can be declined


class Plan(NamedTuple):
    text: str
    ends_turn: bool = False  # no ending follows it
    can_accept_edits: bool = False  # the verdict `always` approves it and the session's edits


class Confirmation(NamedTuple):
    """A script's own question, to approve or deny."""

    text: str


class Finished(NamedTuple):
    outcome: Outcome
    text: str = ""  # the last output, or the error
    is_log: bool = False  # the end of the text matters more than its start
    turn: str = ""  # set where one ending may be reported twice


class Message(NamedTuple):
    """A script's own notification."""

    text: str


class Activity(NamedTuple):
    """The session has moved on, so what was said of it before no longer holds."""

    prompt: str = ""  # what the user typed, and nothing that the engine wrote
    starts_turn: bool = False  # on a person's word, which lifts a stop
    closes: bool = False  # by leaving the terminal, or making way for another there


Request = Permission | Question | Plan | Confirmation
Notable = Request | Finished | Message  # what the user is told of


def never() -> bool:
    return False


class Event(NamedTuple):
    session: Session
    what: Notable | Activity
    prompt: Prompt = "visible"
    max_wait: float = LONGEST_WAIT  # the longest that the engine lets us wait, in seconds
    settled: Callable[[], bool] = never  # has it been answered in the engine's own prompt?
    is_headless: bool = False  # left to the engine, a request is refused
    force_phone: bool = False  # there is no prompt but ours, so the phone is asked whatever the mode
    has_own_timeout: bool = False  # `max_wait` alone counts, whatever the settings say
    raw: Any = None  # whatever the engine needs to render the answer
    is_from_subagent: bool = False
    may_be_known: bool = False  # a second signal of a prompt: dropped if the session is waiting already
    said_before: Callable[[], str] = str  # the agent's last words before a request, read only for `more`
    terminal_pid: int = 0  # a process in the session's terminal, where ours was not started from there
    happened_at: float = 0  # set where an engine's hooks can overtake each other
    takes_stop: bool = False  # the verdict `stop` can be rendered, and ends the turn
    takes_reply: bool = False  # the verdict `reply` can be rendered, and reaches the open session
    can_stay: bool = False  # the hook can stay behind for either without holding the engine up


class Answer(NamedTuple):
    verdict: Literal["approve", "always", "deny", "answer", "reply", "stop"]
    text: str = ""  # the reason for a denial, or the reply
    choices: tuple[Choice, ...] = ()  # one for each query
