"""What the two lines of OpenCode have in common. v1 and v2 spell out their wire formats."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import httpx

from a4agent_cli import net
from a4agent_cli.engines import tools
from a4agent_cli.errors import Problem
from a4agent_cli.events import Answer, Finished, Grant, Permission, Request, Session
from a4agent_cli.records import Json

QUIET_STREAM = 45  # three heartbeats


class ServerEvent(NamedTuple):
    kind: Literal["connected", "started", "asked", "settled", "error", "suggested", "ended"]
    session: str = ""
    directory: str = ""
    request: str = ""
    body: Json = {}  # noqa: RUF012
    heard_at: float = 0


class Gone(Problem):
    """The server does not know that session or request, or not any more."""


class Api(ABC):
    EVENTS: str
    HEALTH: str  # the path that tells its version
    MAJOR_VERSION: int
    ENGINE_ID = "opencode"
    APP = "OpenCode"
    GRANT_SCOPE: Literal["project", "everywhere"] = "project"

    def __init__(self, http: httpx.Client) -> None:
        self._http = http
        self._stream: httpx.Response | None = None

    def __enter__(self) -> "Api":
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def events(self) -> Iterator[Json]:
        try:
            with self._http.stream("GET", self.EVENTS, timeout=QUIET_STREAM) as self._stream:
                for line in net.lines(self._stream.raise_for_status()):
                    if line.startswith(b"data:"):
                        yield json.loads(line.removeprefix(b"data:"))
        except net.FAILURES as error:
            raise Problem(f"{self.APP}'s event stream ended: {error}") from error

    def hang_up(self) -> None:
        if self._stream:
            net.hang_up(self._stream)

    def call(self, method: str, path: str, body: Json | None = None, **query: Any) -> Any:
        try:
            response = self._http.request(method, path, json=body, params=query)
            if response.status_code in (404, 409):
                raise Gone(f"{self.APP} no longer knows {path}")
            return response.json() if response.raise_for_status().content else None
        except net.FAILURES as error:
            raise Problem(f"{self.APP} failed on {path}: {error}") from error

    def root_of(self, session_id: str, directory: str) -> Session:
        """The session itself, or the one that the user began if it is a subagent."""
        session, parent = self.session(session_id, directory)
        return self.root_of(parent, directory) if parent else session

    def busy_under(self, root: Session) -> list[str]:
        """Its subagents that are in a turn."""
        others = (each for each in self.busy(root.cwd) if each != root.id)
        return [each for each in others if self.root_of(each, root.cwd).id == root.id]

    @abstractmethod
    def understand(self, event: Json) -> ServerEvent | None: ...

    @abstractmethod
    def under_way(self) -> list[ServerEvent]:
        """The busy sessions and their open requests, as the events that were missed."""

    @abstractmethod
    def busy(self, directory: str) -> list[str]:
        """The sessions that are in a turn: at least those of this directory."""

    @abstractmethod
    def session(self, session_id: str, directory: str) -> tuple[Session, str]:
        """A session, and the id of its parent if it is a subagent."""

    @abstractmethod
    def request(self, asked: ServerEvent) -> tuple[Request, bool]:
        """What is asked, and whether we can answer it."""

    @abstractmethod
    def answer(self, asked: ServerEvent, answer: Answer) -> None: ...

    @abstractmethod
    def last_prompt(self, session_id: str, directory: str) -> str:
        """What the user typed for a turn that has just begun."""

    @abstractmethod
    def last_words(self, session_id: str, directory: str) -> str: ...

    @abstractmethod
    def interrupt(self, session_id: str, directory: str) -> None: ...

    @abstractmethod
    def ending(self, ended: ServerEvent) -> Finished: ...

    @abstractmethod
    def prompt(self, session: Session, text: str) -> bool:
        """False if this server does not have the session."""

    def _with_grants(self, permission: Permission, patterns: list[str]) -> Permission:
        return permission._replace(grants=tuple(self._grant(permission.tool, each) for each in patterns))

    def _grant(self, tool: str, pattern: str) -> Grant:
        if pattern == "*":
            return Grant("tool", self.GRANT_SCOPE, tool)
        return Grant("rule", self.GRANT_SCOPE, pattern if tool in ("bash", "shell") else f"{tool}({pattern})")


def decision(answer: Answer) -> str:
    return {"approve": "once", "always": "always"}.get(answer.verdict, "reject")


def tool_call(name: str, resources: str, tool: str, arguments: Any) -> Permission:
    """A call may need another permission than its tool's own, such as that for an outside folder."""
    call = tools.permission(tool, arguments)
    if tool == name:
        return call
    return call._replace(tool=f"{name} ({tool})", arguments=f"{resources}\n\n{call.arguments}".strip())
