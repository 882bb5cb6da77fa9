"""The parts of an engine that go through its server. OpenCode's forks differ in how it is found."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from a4agent_cli.engines.definition import Engine, Follower
from a4agent_cli.engines.protocol import Relay
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session, State
from a4agent_cli.install import Installer
from a4agent_cli.install.switch import Switch
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.engines.opencode.api import Api


class Service(NamedTuple):
    id: str  # of the engine, its program and its settings folder
    app: str
    connect: "Callable[[Home], Api]"  # raises a Problem, which is `NotRunning` if nothing is amiss
    named_server: Callable[[Home], object] = lambda home: None  # one that the user chose

    def engine(self, **parts: Any) -> Engine:
        """`parts` are further fields of Engine."""
        return Engine(
            self.id,
            self.app,
            program=self.id,
            folder=self.folder,
            installer=self.installer,
            follower=self.follower,
            send_reply=self.send_reply,
            stop=self.stop,
            state=self.state,
            **parts,
        )

    def folder(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), self.id)

    def installer(self, home: Home) -> Installer:
        return Switch(home, f"hook.{self.id}")

    def follower(self, home: Home, relay: Relay) -> Follower:
        from a4agent_cli.engines.opencode.follower import Sessions

        return Sessions(home, relay, self)

    def send_reply(self, home: Home, session: Session, text: str) -> bool:
        """A turn that is under way takes it before its next step."""
        if not self.installer(home).entries():  # nobody would follow the turn
            return False
        try:
            api = self.connect(home)
        except Problem:
            return False
        with api:
            return api.prompt(session, text)

    def stop(self, home: Home, session: Session) -> Literal["stopped"]:
        with self.connect(home) as api:
            subagents = api.busy_under(session)
            if not subagents and session.id not in api.busy(session.cwd):
                raise Problem(f"{self.app} has no turn under way in that session.")
            for each in (*subagents, session.id):  # it comes last, as a subagent's end would wake it
                api.interrupt(each, session.cwd)
        return "stopped"

    def state(self, home: Home, session: Session) -> State | None:
        """Tells of an ending that was missed, as while the daemon was down."""
        from a4agent_cli.engines.opencode.api import ServerEvent

        if session.task:  # which has a server of its own
            return None
        try:
            with self.connect(home) as api:
                if session.id in api.busy(session.cwd) or api.busy_under(session):
                    return None
                ending = api.ending(ServerEvent("ended", session.id, session.cwd))
        except Problem:  # the turn has died with its server or its session
            return "failed"
        return "failed" if ending.outcome == "failed" else "done"
