"""The ntfy client. Every failure comes out as a PushFailed, and no call outlasts DEADLINE."""

import json
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from a4agent_cli import net
from a4agent_cli.errors import PushFailed, QuotaLow
from a4agent_cli.phone import backoff, layout, pushes
from a4agent_cli.records import Json
from a4agent_cli.store import log
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    import httpx

DEADLINE = 4.0
QUIET_STREAM = 100.0  # two of the server's keepalives

TOO_MANY_STREAMS, QUOTA_SPENT, TOO_MANY_LOGINS = 42903, 42908, 42909

T = TypeVar("T")


class Quota(NamedTuple):
    left: int
    limit: int

    @property
    def is_low(self) -> bool:
        """What is left is kept for requests."""
        return self.left <= min(20, self.limit // 5)


class Ntfy:
    def __init__(self, home: Home, config: Config) -> None:
        self.home, self.config = home, config
        self._login = {"Authorization": f"Bearer {config.token}"} if config.token else {}
        self._feed = f"/{config.topic},{config.topic}-response/json"
        with self._translated():
            self._http = net.client(config.server, proxy=config.proxy, timeout=DEADLINE)

    def __enter__(self) -> "Ntfy":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def publish(self, push: pushes.Push) -> None:
        self._json("POST", "/", push.encode(self.config))

    def hint(self, text: str) -> None:
        """Say something in passing. If that fails, nothing else should."""
        log.note(self.home, f"hint: {text}")
        with suppress(PushFailed):
            self.publish(layout.plain(self.config, text))

    def withdraw(self, topic: str, sequence: str) -> None:
        try:
            self._call("DELETE", f"/{topic}/{sequence}")
        except PushFailed as failure:
            if failure.may_pass:  # otherwise the server is older than withdrawals
                raise

    def poll(self, since: str) -> list[Json]:
        """The cached messages of both topics."""
        response = self._call("GET", f"{self._feed}?poll=1&since={since}")
        with self._translated():
            return [json.loads(line) for line in net.lines(response)]

    @contextmanager
    def stream(self, since: str) -> Iterator["httpx.Response"]:
        self._respect_backoff(reading=True)
        url = f"{self._feed}?since={since}" if since else self._feed
        timeout = (DEADLINE, QUIET_STREAM, DEADLINE, DEADLINE)
        with (
            self._translated(),
            self._http.stream("GET", url, headers=self._login, timeout=timeout) as response,
        ):
            self._check(response)
            yield response

    def quota(self) -> Quota | None:
        """Today's; None if the server doesn't say."""
        try:
            account = self._json("GET", "/v1/account")
            return Quota(account["stats"].get("messages_remaining", 0), account["limits"]["messages"])
        except KeyError:
            return None
        except PushFailed as failure:
            if failure.may_pass:
                raise
            return None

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

    def _call(self, method: str, path: str, body: bytes = b"", *, login: bool = True) -> "httpx.Response":
        self._respect_backoff(reading=method == "GET")
        headers = self._login if login else {}
        with self._translated():
            response = _within_deadline(
                lambda: self._http.request(method, path, content=body, headers=headers)
            )
            self._check(response)
        return response

    def _respect_backoff(self, *, reading: bool) -> None:
        if reason := backoff.reason(self.home, self.config, reading=reading):
            raise PushFailed(f"{reason}; not tried again yet", status=429)

    def _check(self, response: "httpx.Response") -> None:
        if response.is_success:
            return
        status, error = response.status_code, {}
        with suppress(ValueError, TypeError):
            error = dict(json.loads(response.read()))
        code, said = error.get("code", 0), str(error.get("error", response.reason_phrase)).partition(";")[0]
        message = f"{self.config.server} refused: {said} ({code or status})"
        if code == QUOTA_SPENT:
            backoff.start(self.home, self.config, backoff.until_midnight(), message, stops_reading=False)
            raise QuotaLow(message, status=status)
        if status == 401 or code == TOO_MANY_LOGINS:  # more tries would get this address banned
            backoff.start(self.home, self.config, 3600, message, stops_reading=True)
        elif status == 429 and code != TOO_MANY_STREAMS:
            backoff.start(self.home, self.config, 10, message, stops_reading=True)
        raise PushFailed(message, status=status)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except net.FAILURES as error:
            raise PushFailed(f"can't reach {self.config.server}: {error or type(error).__name__}") from error


def _within_deadline(call: Callable[[], T]) -> T:
    """httpx times each step by itself, and a name look-up not at all."""
    outcome: queue.SimpleQueue[T | Exception] = queue.SimpleQueue()

    def attempt() -> None:
        try:
            outcome.put(call())
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        result = outcome.get(timeout=DEADLINE)
    except queue.Empty:
        raise TimeoutError("timed out") from None
    if isinstance(result, Exception):
        raise result
    return result
