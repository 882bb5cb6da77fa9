"""An engine as a whole: how it is found, joined, run and steered. Not every engine has every part."""

import os
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from a4agent_cli.engines.protocol import HookFormat, Relay
from a4agent_cli.events import Outcome, Session, State
from a4agent_cli.install import Hook, Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home


class Follower(Protocol):
    """For an engine with an event stream in place of hooks."""

    def follow(self) -> None:
        """Relay events until the connection ends. The daemon calls this again and again."""

    def target(self) -> object:
        """Changes when the user names another server."""

    def close(self) -> None:
        """Hang up and let go of every request, from another thread."""


class Launch(NamedTuple):
    arguments: list[str]
    stdin: str = ""
    variables: tuple[tuple[str, str], ...] = ()  # added to its environment


class Progress(NamedTuple):
    """What one line of a headless run's output says."""

    text: str = ""  # the agent's words, or the error
    activity: str = ""  # a tool call, in brief
    session: str = ""
    outcome: Outcome | None = None
    is_fragment: bool = False  # the text goes on from the line before


class Headless(NamedTuple):
    launch: Callable[[str, Session | None], Launch]  # a prompt, and the session to resume
    read: Callable[[Json], Progress] | None  # None where the output is plain text
    reports_success: bool = True  # so a run that ends without saying so has failed


class Fault(NamedTuple):
    """Something that keeps a joined engine from working."""

    cause: str
    fix: str


class Engine(NamedTuple):
    id: str
    app: str
    program: str  # empty for an app without a command line
    folder: Callable[[], str]  # of its settings
    installer: Callable[[Home], Installer]
    hooks: Sequence[Hook] = ()
    hook_format: HookFormat | None = None
    follower: Callable[[Home, Relay], Follower] | None = None
    headless: Headless | None = None
    # False if that session is not open, and "queued" if the text waits for its turn to end
    send_reply: Callable[[Home, Session, str], bool | Literal["queued"]] | None = None
    # Ends the turn and leaves the session open, or raises a Problem that says why it can't.
    # "requested" means that the session's next hook with `takes_stop` will do it.
    stop: Callable[[Home, Session], Literal["stopped", "requested"]] | None = None
    state: Callable[[Home, Session], State | None] | None = None  # where it knows better than our last event
    next_step: str = ""  # left to the user after installing
    diagnose: Callable[[Home], Fault | None] | None = None

    def executable(self) -> str | None:
        import shutil

        return shutil.which(self.program) if self.program else None

    def is_found(self) -> bool:
        return os.path.isdir(self.folder()) or bool(self.executable())
