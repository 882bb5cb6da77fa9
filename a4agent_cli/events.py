"""The vocabulary that engines and channels share. Neither side knows more of the other than this."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Outcome = Literal["success", "failed", "timeout", "cancelled"]

# The engine's own prompt, while we wait for the phone:
#   racing   it stays usable, and the first answer wins
#   holding  it is hidden until we return
#   told     it is the only way to answer, so the phone is just told to come back
Prompt = Literal["racing", "holding", "told"]

LONGEST_WAIT = 12 * 3600.0


class Session(NamedTuple):
    engine: str
    app: str
    id: str
    cwd: str
    title: str = ""  # the first user message, if the engine can tell
    permissions: str = ""  # what a resumed run needs to keep the session's own, in the engine's terms
    root: str = ""  # where it began, and so where it must be resumed; `cwd` follows the agent's `cd`
    restricted_by: str = ""  # a flag on its command line that a resumed run would lack
    pid: int = 0  # of the engine, where that serves this one session
    task: int = 0  # the number of the `a4agent run` that started it


class Grant(NamedTuple):
    """One thing that Always Approve would allow from now on."""

    kind: Literal["rule", "tool", "edits", "folder"]
    scope: Literal["session", "project", "everywhere", "unsaid"]
    subject: str = ""


class Permission(NamedTuple):
    tool: str
    action: str  # the command, paths or input: approvable only by someone who has seen all of it
    change: str = ""  # what a write would change; may be cut
    reason: str = ""  # the model's own explanation
    grants: tuple[Grant, ...] = ()


class Option(NamedTuple):
    label: str
    description: str = ""


class Query(NamedTuple):
    text: str
    options: tuple[Option, ...] = ()
    multiple: bool = False


class Question(NamedTuple):
    queries: tuple[Query, ...]


class Plan(NamedTuple):
    text: str
    ends_turn: bool = False  # no ending follows it


class Finished(NamedTuple):
    outcome: Outcome
    text: str = ""  # the last output, or the error
    is_log: bool = False  # the end of the text matters more than its start
    turn: str = ""  # set where one ending may be reported twice
    takes_reply: bool = False  # the hook can stay behind and bring a reply into the open session


class Activity(NamedTuple):
    """The session has moved on, so what was said of it before no longer holds."""

    prompt: str = ""
    closes: bool = False  # by leaving the terminal, or making way for another there


Request = Permission | Question | Plan


def never() -> bool:
    return False


class Event(NamedTuple):
    session: Session
    what: Request | Finished | Activity
    prompt: Prompt = "racing"
    cap: float = LONGEST_WAIT  # the longest that the engine lets us wait, in seconds
    settled: Callable[[], bool] = never  # has it been answered in the engine's own prompt?
    is_headless: bool = False  # left to the engine, a request is refused
    insists: bool = False  # there is no prompt but ours, so the phone is asked whatever the mode
    raw: Any = None  # whatever the engine needs to render the answer


class Choice(NamedTuple):
    """The answer to one query: options by their labels, or free text."""

    labels: tuple[str, ...] = ()
    text: str = ""

    def joined(self) -> str:
        return self.text or ", ".join(self.labels)


class Answer(NamedTuple):
    verdict: Literal["approve", "always", "deny", "answer", "reply"]
    text: str = ""  # the reason for a denial, or the reply
    choices: tuple[Choice, ...] = ()  # one for each query
