"""Keeps a subscription to both topics alive in a thread, and recovers what a cut made it miss."""

import json
import queue
import random
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from a4agent_cli import net
from a4agent_cli.errors import PushFailed
from a4agent_cli.phone.heard import Reader, Subject, Tap, Text
from a4agent_cli.phone.ntfy import DEADLINE, Ntfy
from a4agent_cli.phone.pushes import Push
from a4agent_cli.records import Json
from a4agent_cli.store import log
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    import httpx

# A server that batches its cache writes may hold a message that is neither live nor replayed yet.
LATE_POLL = 3.0
LONGEST_PAUSE = 10.0
ECHO = 0.4


class Listener:
    def __init__(self, home: Home, config: Config, *, since: str = "") -> None:
        self.ntfy, self._since = Ntfy(home, config), since
        self._reader, self._reading = Reader(config.topic), threading.Lock()
        self._heard: queue.SimpleQueue[Tap | Text] = queue.SimpleQueue()
        self._first_try: queue.Queue[PushFailed | None] = queue.Queue(maxsize=1)
        self._closed = threading.Event()
        self._response: httpx.Response | None = None
        threading.Thread(target=self._keep_listening, daemon=True).start()

    def wait_until_open(self) -> None:
        """From then on no tap can slip past, so it is safe to publish."""
        try:
            failure = self._first_try.get(timeout=DEADLINE)
        except queue.Empty:
            failure = PushFailed(f"can't reach {self.ntfy.config.server}: timed out")
        if failure:
            raise failure

    def publish(self, push: Push) -> None:
        """A push whose confirmation was lost has still arrived if the stream brings it back."""
        try:
            self.ntfy.publish(push)
        except PushFailed as failure:
            if failure.status or self._closed.wait(ECHO) or push.sequence not in self._reader.echoes:
                raise

    def next(self, timeout: float) -> Tap | Text | None:
        try:
            return self._heard.get(timeout=timeout)
        except queue.Empty:
            return None

    def catch_up(self) -> bool:
        """Ask the cache for anything missed. False if it could not be asked."""
        try:
            events = self.ntfy.poll(self._since)
        except PushFailed:
            return False
        previous = Subject()
        for event in events:
            previous = self._take(event, previous, is_live=False)
        return True

    def close(self) -> None:
        self._closed.set()
        if response := self._response:
            net.hang_up(response)
        self.ntfy.close()

    def _keep_listening(self) -> None:
        pause, complaint = 0.0, ""
        while not self._closed.wait(pause * random.uniform(0.5, 1)):
            started = time.monotonic()
            try:
                self._listen()
            except PushFailed as failure:
                self._report_first_try(failure)
                if not self._closed.is_set() and str(failure) != complaint:
                    log.note(self.ntfy.home, f"listening: {(complaint := str(failure))}")
            self._response = None
            was_healthy = time.monotonic() - started > LATE_POLL
            pause = 0.25 if was_healthy else min(pause * 2 or 0.25, LONGEST_PAUSE)

    def _listen(self) -> None:
        replay_ends, previous = 0.0, Subject()
        with self.ntfy.stream(self._since) as response:
            self._response = response
            for line in net.lines(response):
                if self._closed.is_set():
                    return
                if (event := json.loads(line)).get("event") != "open":
                    previous = self._take(event, previous, is_live=time.monotonic() > replay_ends)
                    continue
                self._reader.set_clock(event["time"])
                if self._since:
                    replay_ends = time.monotonic() + 0.2
                    threading.Thread(target=self._poll_late, args=[response], daemon=True).start()
                # By the server's time: a message id that it has not written yet would replay everything.
                self._since = self._since or str(event["time"])
                self._report_first_try(None)

    def _poll_late(self, response: "httpx.Response") -> None:
        while not self._closed.wait(LATE_POLL) and self._response is response and not self.catch_up():
            pass

    def _take(self, event: Json, previous: Subject, *, is_live: bool) -> Subject:
        with self._reading:
            heard, previous = self._reader.read(event, previous, is_live=is_live)
            if heard:
                self._heard.put(heard)
        return previous

    def _report_first_try(self, failure: PushFailed | None) -> None:
        with suppress(queue.Full):
            self._first_try.put_nowait(failure)
