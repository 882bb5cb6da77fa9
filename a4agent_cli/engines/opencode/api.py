"""What the two lines of OpenCode have in common. v1 and v2 spell out their wire formats."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import httpx

from a4agent_cli import net
from a4agent_cli.errors import Problem
from a4agent_cli.events import Answer, Finished, Grant, Permission, Request, Session
from a4agent_cli.records import Json

QUIET_STREAM = 45  # three heartbeats


class ServerEvent(NamedTuple):
    kind: Literal["connected", "started", "asked", "settled", "error", "ended"]
    session: str = ""
    directory: str = ""
    request: str = ""
    body: Json = {}  # noqa: RUF012


class Gone(Problem):
    """The server does not know that session or request, or not any more."""


class Api(ABC):
    EVENTS: str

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
                frames = (
                    line[5:]
                    for line in net.lines(self._stream.raise_for_status())
                    if line.startswith(b"data:")
                )
                yield from map(json.loads, frames)
        except net.FAILURES as error:
            raise Problem(f"OpenCode's event stream ended: {error}") from error

    def hang_up(self) -> None:
        if self._stream:
            net.hang_up(self._stream)

    def call(self, method: str, path: str, body: Json | None = None, **query: Any) -> Any:
        try:
            response = self._http.request(method, path, json=body, params=query)
            if response.status_code in (404, 409):
                raise Gone(f"OpenCode no longer knows {path}")
            return response.json() if response.raise_for_status().content else None
        except net.FAILURES as error:
            raise Problem(f"OpenCode failed on {path}: {error}") from error

    @abstractmethod
    def understand(self, event: Json) -> ServerEvent | None: ...

    @abstractmethod
    def under_way(self) -> list[ServerEvent]:
        """The busy sessions and their open requests, as the events that were missed."""

    @abstractmethod
    def session(self, session_id: str, directory: str) -> tuple[Session, str]:
        """A session, and the id of its parent if it is a subagent."""

    @abstractmethod
    def request(self, asked: ServerEvent) -> tuple[Request, bool]:
        """What is asked, and whether we can answer it."""

    @abstractmethod
    def answer(self, asked: ServerEvent, answer: Answer) -> None: ...

    @abstractmethod
    def ending(self, ended: ServerEvent) -> Finished: ...

    @abstractmethod
    def prompt(self, session: Session, text: str) -> bool:
        """False if this server does not have the session."""


def new_session(session_id: str, directory: str, title: str, agent: str) -> Session:
    return Session("opencode", "OpenCode", session_id, directory, title, permissions=agent)


def with_grants(permission: Permission, patterns: list[str]) -> Permission:
    tool = permission.tool
    grants = (
        Grant("tool", "project", tool)
        if pattern == "*"
        else Grant("rule", "project", pattern if tool in ("bash", "shell") else f"{tool}({pattern})")
        for pattern in patterns
    )
    return permission._replace(grants=tuple(grants))


def decision(answer: Answer) -> str:
    return {"approve": "once", "always": "always"}.get(answer.verdict, "reject")


def with_resources(call: Permission, name: str, resources: str) -> Permission:
    """A call that needs another permission than its tool's own, such as that for an outside folder."""
    return call._replace(tool=f"{name} ({call.tool})", arguments=f"{resources}\n\n{call.arguments}".strip())
