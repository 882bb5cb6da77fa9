"""A connection to Codex's daemon, as a second client beside its terminal.

Codex calls this protocol experimental. So every failure is `Unavailable`, and callers have another way.
"""

import json
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from a4agent_cli import __version__
from a4agent_cli.engines.codex import files, processes
from a4agent_cli.errors import Problem
from a4agent_cli.records import Json

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

CLIENT = {"name": "a4agent", "version": __version__}
TIMEOUT = 10.0
TERMINAL_TIMEOUT = 2.0  # a hook may have as little as three seconds


class Unavailable(Problem):
    """The daemon does not run the thread, can't be reached, or refuses."""


class Refused(Unavailable):
    """The daemon has said no, so it is certain that nothing was done."""


class Connection:
    """About one thread. Several of our threads may respond, but only one may call and receive."""

    def __init__(self, socket: "ClientConnection", thread: str, timeout: float) -> None:
        self.thread = thread
        self._socket = socket
        self._timeout = timeout
        self._unread: deque[Json] = deque()

    def call(self, method: str, **params: Any) -> Json:
        self.send(id=method, method=method, params=params)
        deadline = time.monotonic() + self._timeout
        while message := self._read(max(deadline - time.monotonic(), 0)):
            if "method" in message:
                self._unread.append(message)
            elif "error" in message:
                raise Refused(f"Codex refused {method}: {message['error']['message']}")
            else:
                return dict(message["result"])
        raise Unavailable(f"Codex's daemon did not answer {method} in time.")

    def call_on_thread(self, method: str, **params: Any) -> Json:
        return self.call(method, threadId=self.thread, **params)

    def subscribe(self) -> Json:
        """Returns the thread with its newest turn. The requests that are open arrive again."""
        if self.thread not in self.call("thread/loaded/list")["data"]:  # resuming would load it
            raise Unavailable("Codex's daemon has closed that session.")
        newest_turn = {"limit": 1, "itemsView": "full"}
        return self.call_on_thread("thread/resume", excludeTurns=True, initialTurnsPage=newest_turn)

    def receive(self, timeout: float) -> Json:
        """The next request or notification, which may be about another thread. Empty if none comes."""
        return self._unread.popleft() if self._unread else self._read(timeout)

    def send(self, **message: Any) -> None:
        with _explaining():
            self._socket.send(json.dumps(message))

    def _read(self, timeout: float) -> Json:
        with _explaining(), suppress(TimeoutError):
            return dict(json.loads(self._socket.recv(timeout)))
        return {}


@contextmanager
def connect(thread: str, timeout: float = TIMEOUT) -> Iterator[Connection]:
    if not processes.is_in_daemon(thread):
        raise Unavailable("Codex's daemon does not run that session.")
    from websockets.sync.client import unix_connect

    # The link's own path can be too long for the name of a socket.
    path = os.path.realpath(files.path("app-server-control", "app-server-control.sock"))
    with ExitStack() as stack, _explaining():
        socket = stack.enter_context(
            unix_connect(path, open_timeout=timeout, close_timeout=1, ping_interval=None, max_size=None)
        )
        connection = Connection(socket, thread, timeout)
        connection.call("initialize", clientInfo=CLIENT, capabilities={"experimentalApi": True})
        connection.send(method="initialized")
        yield connection


def is_reachable(thread: str) -> bool:
    with suppress(Unavailable), connect(thread):
        return True
    return False


def terminal_pid(thread: str) -> int:
    """The TUI that shows a thread of the daemon, known by the port where it serves its tools; else 0."""
    with suppress(Unavailable), connect(thread, TERMINAL_TIMEOUT) as connection:
        servers = connection.call_on_thread(
            "mcpServerStatus/list", serverName="codex_tui", detail="toolsAndAuthOnly"
        )
        port = servers["data"][0]["httpOrigin"].rpartition(":")[2]
        return processes.listening_on(int(port))
    return 0


@contextmanager
def _explaining() -> Iterator[None]:
    from websockets.exceptions import WebSocketException

    try:
        yield
    except (OSError, WebSocketException) as error:
        raise Unavailable(f"Codex's daemon can't be reached: {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Unavailable(f"Codex's daemon answered in a way that a4agent can't read: {error!r}") from error
