"""The ntfy client. Every failure comes out as a PushFailed, and every call has a deadline."""

import json
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlencode

from a4agent_cli import net
from a4agent_cli.errors import PushFailed, QuotaLow
from a4agent_cli.phone import backoff
from a4agent_cli.phone.pushes import TAG, Push
from a4agent_cli.records import Json
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    import httpx

STEP_TIMEOUT = 8.0  # for connecting, or for one read
CALL_TIMEOUT = 20.0
QUIET_STREAM = 100.0  # two of the server's keepalives
LIMITER_PAUSE = 6  # by default it allows a further request every five seconds

TOO_MANY_STREAMS = 42903
QUOTA_SPENT = 42908
TOO_MANY_LOGINS = 42909

T = TypeVar("T")


class Ntfy:
    def __init__(self, home: Home, config: Config, *, patience: float | None = None) -> None:
        """`patience`: the seconds that all calls together may take, where somebody is kept waiting."""
        self.home = home
        self.config = config
        self._give_up_at = time.monotonic() + patience if patience else float("inf")
        self._login = net.Token(config.token) if config.token else None
        self._feed = f"/{config.topic},{config.topic}-response/json"
        with self._translated():
            self._http = net.client(config.server, proxy=config.proxy, timeout=STEP_TIMEOUT)

    def __enter__(self) -> "Ntfy":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def publish(self, push: Push) -> int:
        """Returns the time of its arrival, by the server's clock."""
        return int(self._json("POST", "/", push.encode(self.config)).get("time", 0))

    def upload(self, push: Push, filename: str, text: str) -> None:
        """Publish with a text file."""
        fields = {"filename": filename, "title": push.title, "message": push.message}
        fields |= {"priority": str(push.priority), "tags": TAG, "sequence-id": push.sequence}
        self._call("PUT", f"/{self.config.topic}?{urlencode(fields)}", text.encode())

    def withdraw(self, topic: str, sequence: str) -> None:
        self._call("DELETE", f"/{topic}/{sequence}")

    def poll(self, since: float) -> list[Json]:
        """The cached messages of both topics, from a time on the local clock."""
        response = self._call("GET", f"{self._feed}?poll=1&since={_ago(since)}", timeout=3 * CALL_TIMEOUT)
        with self._translated():
            return [json.loads(line) for line in net.lines(response)]

    @contextmanager
    def stream(self, since: float) -> Iterator["httpx.Response"]:
        backoff.check(self.home, self.config)
        url = f"{self._feed}?since={_ago(since)}"
        timeout = (STEP_TIMEOUT, QUIET_STREAM, STEP_TIMEOUT, STEP_TIMEOUT)
        with (
            self._translated(),
            self._http.stream("GET", url, auth=self._login, timeout=timeout) as response,
        ):
            self._check(response)
            yield response

    def account(self) -> Json:
        """The limits and what is used of them. The request limiter does not count this call."""
        return self._json("GET", "/v1/account")

    def check_health(self) -> None:
        self._json("GET", "/v1/health", login=False)

    def check_reading(self) -> None:
        self._call("GET", f"{self._feed}?poll=1&since=none")

    def check_buttons(self) -> None:
        """Post as a button does: with no credentials."""
        self._call("POST", f"/{self.config.topic}-response", b"probe", login=False)

    def _json(self, method: str, path: str, body: bytes = b"", *, login: bool = True) -> Json:
        response = self._call(method, path, body, login=login)
        with suppress(ValueError):
            if isinstance(answer := response.json(), dict):
                return answer
        raise PushFailed(f"{self.config.server} does not answer like an ntfy server")

    def _call(
        self, method: str, path: str, body: bytes = b"", *, login: bool = True, timeout: float = CALL_TIMEOUT
    ) -> "httpx.Response":
        backoff.check(self.home, self.config)
        auth = self._login if login else None
        timeout = min(timeout, self._give_up_at - time.monotonic())
        with self._translated():
            response = _within(timeout, lambda: self._http.request(method, path, content=body, auth=auth))
            self._check(response)
        return response

    def _check(self, response: "httpx.Response") -> None:
        if response.is_success:
            return
        error = {}
        with suppress(ValueError, TypeError):
            error = dict(json.loads(response.read()))
        code = error.get("code", 0)
        cause = str(error.get("error", response.reason_phrase)).partition(";")[0]
        status = 401 if code == TOO_MANY_LOGINS else response.status_code
        message = f"{self.config.server} refused: {cause} ({code or status})"
        if code == QUOTA_SPENT:  # no back-off: a quota belongs to an address, and ours may change
            raise QuotaLow(message, status=status)
        is_intercepted = not code and (response.is_redirect or status in (404, 405))  # ntfy gives a code
        failure = PushFailed(
            message, status=status, may_have_arrived=status in (502, 504), is_intercepted=is_intercepted
        )
        if status == 401:  # more tries would get this address banned
            backoff.start(self.home, self.config, 3600, failure)
        elif status == 429 and code != TOO_MANY_STREAMS:
            backoff.start(self.home, self.config, LIMITER_PAUSE, failure)
        raise failure

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except net.FAILURES as error:
            message = f"can't reach {self.config.server}: {error or type(error).__name__}"
            raise PushFailed(message, may_have_arrived=not isinstance(error, net.NOT_CONNECTED)) from error


def _ago(moment: float) -> str:
    """A duration, which holds however far the server's clock is from ours."""
    return f"{max(time.time() - moment, 0) + 1:.0f}s"


def _within(seconds: float, call: Callable[[], T]) -> T:
    """httpx times each step by itself, and a name look-up not at all."""
    if seconds <= 0:
        raise TimeoutError("timed out")
    outcome: queue.SimpleQueue[T | Exception] = queue.SimpleQueue()

    def attempt() -> None:
        try:
            outcome.put(call())
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        result = outcome.get(timeout=seconds)
    except queue.Empty:
        raise TimeoutError("timed out") from None
    if isinstance(result, Exception):
        raise result
    return result
