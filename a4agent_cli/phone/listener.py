"""Keeps a subscription to both topics alive in a thread, and recovers what a cut made it miss."""

import json
import random
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from a4agent_cli import net
from a4agent_cli.errors import Problem, PushFailed
from a4agent_cli.phone import backoff, incoming, messages, subjects
from a4agent_cli.phone.coverage import Coverage
from a4agent_cli.phone.messages import NeighboursPush, Tap, Text
from a4agent_cli.phone.ntfy import Ntfy
from a4agent_cli.phone.routing import RECENT
from a4agent_cli.records import Json
from a4agent_cli.store import log, neighbours
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    import httpx

TICK = 0.5
FIRST_REPLAY = 10  # seconds: the push goes out while the stream is still opening
LATE_POLL = 3.0  # a server that batches its cache writes may hold a message that is neither live nor replayed
SILENCE = 22.0  # after this long without a sign of life, a poll shows whether the stream is dead
POLL_PAUSE = 6.0
LONGEST_PAUSE = 8.0
IDS_KEPT = 5000


class Listener:
    """It deals with everything that it hears, for whichever process that is meant."""

    def __init__(
        self,
        home: Home,
        config: Config,
        *,
        own_code: str = "",  # of a request that waits in this process
        on_tap: Callable[[Tap], None] = lambda tap: None,  # for that request
        wake: Callable[[], None] = lambda: None,  # a text has been routed, or a poll is through
        explains_the_past: bool = False,  # say why a text from before our time was not delivered
    ) -> None:
        self.refusal: PushFailed | None = None  # one that won't pass
        self.heard_until = 0.0  # confirmed by a poll of our own
        self._ntfy = Ntfy(home, config)  # its own, since truststore lets a client do one handshake at a time
        self._own_code = own_code
        self._on_tap = on_tap
        self._wake = wake
        self._began = time.time()
        self._quiet_before = 0 if explains_the_past else self._began - 1
        self._coverage = Coverage(home, config)
        self._machine = home.machine_id()
        self._clock_offset = 0.0
        self._seen: dict[str, None] = {}  # ids, oldest first
        self._in_order = threading.Lock()
        self._is_closed = False
        self._response: httpx.Response | None = None
        self._holds_lease = False
        self._alive_at = self._began
        self._late_poll_at = 0.0
        self._poll_wanted_at = 0.0
        self._complaint = ""  # a lasting fault is logged once
        for work in (self._keep_listening, self._keep_lease, self._keep_watch):
            threading.Thread(target=work, daemon=True).start()

    def confirm_silence(self) -> None:
        """Ask the server for anything missed, until `heard_until` has passed this moment."""
        self._poll_wanted_at = time.time()

    def close(self) -> None:
        """The threads notice within a second. Waking them now would keep an exiting hook's agent waiting."""
        self._is_closed = True
        if self._holds_lease:
            self._coverage.give_up_lease()

    def _is_open_after(self, seconds: float) -> bool:
        time.sleep(seconds)
        return not self._is_closed

    def _keep_listening(self) -> None:
        # A request's own stream brings its tap soonest, but costs a request.
        if self._own_code and not backoff.are_requests_scarce(self._ntfy.home, self._ntfy.config):
            self._try_stream(self._began - FIRST_REPLAY, is_for_all=False)
        pause = 0.0
        while self._is_open_after(pause * random.uniform(0.5, 1)):
            if not self._win_lease():
                pause = TICK
                continue
            started = time.monotonic()
            self._try_stream(self._coverage.replay_from(), is_for_all=True)
            self._holds_lease = False
            self._coverage.give_up_lease()
            was_healthy = time.monotonic() - started > LATE_POLL
            pause = TICK if was_healthy else min(max(pause * 2, TICK), LONGEST_PAUSE)

    def _win_lease(self) -> bool:
        """All were cut at the same instant, so wait to see whose claim stands."""
        is_claimed = self._coverage.take_lease() and self._is_open_after(0.1)
        self._holds_lease = is_claimed and not self._coverage.is_leased_to_another()
        return self._holds_lease

    def _try_stream(self, since: float, *, is_for_all: bool) -> None:
        try:
            with self._ntfy.stream(since) as response:
                self._response = response
                net.detect_dead_peer(response)
                self._read_stream(response, is_for_all)
        except PushFailed as failure:
            self._note_failure(failure)
        finally:
            self._response = None

    def _read_stream(self, response: "httpx.Response", is_for_all: bool) -> None:
        opened_at = time.time()
        for line in net.lines(response):
            if self._is_closed:
                return
            event = json.loads(line)
            self._alive_at = time.time()
            if event.get("event") == "open":
                opened_at = time.time()
                offset = opened_at - event["time"]
                self._clock_offset = offset if abs(offset) > 2 else 0  # the server counts whole seconds
                if is_for_all or opened_at - self._began > LATE_POLL:
                    is_scarce = backoff.are_requests_scarce(self._ntfy.home, self._ntfy.config)
                    self._late_poll_at = opened_at + (SILENCE if is_scarce else LATE_POLL)
                continue
            self._handle(event, forwards=is_for_all, is_live=time.time() - opened_at > 0.2)
            if is_for_all:
                sent_at = event["time"] + self._clock_offset
                self._note_heard(min(sent_at, opened_at) if self._late_poll_at else sent_at)

    def _keep_lease(self) -> None:
        """In a thread of its own, since the stream and a poll can each block for longer than it lasts.

        So this thread is also the one that is free to hang up.
        """
        while self._is_open_after(1):
            if self._holds_lease:
                self._coverage.renew_lease()
        self._hang_up()
        self._ntfy.close()

    def _keep_watch(self) -> None:
        retry_at = 0.0
        last_tick = time.time()
        while self._is_open_after(TICK):
            if time.time() - last_tick > SILENCE:  # the machine has slept, and no connection survives that
                self._hang_up()
            if time.monotonic() > retry_at and self._is_poll_due():
                has_worked = self._poll()
                retry_at = 0 if has_worked else time.monotonic() + random.uniform(1, 2)
            last_tick = time.time()

    def _is_poll_due(self) -> bool:
        now = time.time()
        if self._poll_wanted_at > self.heard_until:
            return True
        if self._response is not None and 0 < self._late_poll_at < now:
            return True
        return self._is_too_quiet(now)

    def _is_too_quiet(self, now: float) -> bool:
        if now - self._alive_at < SILENCE:
            return False
        progress = self._coverage.progress()
        if now - progress.heard_until < SILENCE or abs(now - progress.polled_at) < POLL_PAUSE:
            return False
        return bool(self._own_code) or subjects.has_recent(self._ntfy.home, RECENT)

    def _poll(self) -> bool:
        began = time.time()
        self._coverage.note_poll()
        try:
            events = self._ntfy.poll(self._coverage.replay_from())
        except PushFailed as failure:
            self._note_failure(failure)
            return False
        missed = [event for event in events if event.get("id") not in self._seen]
        has_missed_some = any(
            self._alive_at + 2 < each["time"] + self._clock_offset < began - 2 for each in missed
        )
        for event in missed:
            self._handle(event, forwards=True, is_live=False)
        if self._late_poll_at < began:
            self._late_poll_at = 0
        self._note_heard(began)
        self.heard_until = began
        self._wake()
        if has_missed_some:  # so the stream is dead
            self._hang_up()
        return True

    def _handle(self, event: Json, *, forwards: bool, is_live: bool) -> None:
        with self._in_order:
            if event["id"] in self._seen or self._is_closed:
                return
            try:
                self._dispatch(event, forwards, is_live)
            except (Problem, OSError) as error:
                log.failure(self._ntfy.home, "handling a message from the phone", error)
                return
            is_a_tap = event.get("topic") != self._ntfy.config.topic
            if forwards or not is_a_tap:  # or it may still have to be forwarded after a cut
                self._seen[event["id"]] = None
            if len(self._seen) > IDS_KEPT:
                del self._seen[next(iter(self._seen))]

    def _dispatch(self, event: Json, forwards: bool, is_live: bool) -> None:
        topic = self._ntfy.config.topic
        rounding = 1 if is_live else 0  # the server's whole second lies before the moment itself
        heard = messages.read(event, topic, self._machine, self._clock_offset + rounding)
        if isinstance(heard, NeighboursPush):
            neighbours.note_push(self._ntfy.home, topic, heard.code, heard.server_time)
        elif isinstance(heard, Text):
            incoming.handle_text(
                self._ntfy.home,
                self._ntfy.config.channel,
                heard,
                is_quiet=heard.typed_at < self._quiet_before,
                has_missed_nothing=forwards,
            )
            self._wake()
        elif isinstance(heard, Tap) and heard.owner == self._own_code:
            self._on_tap(heard)
        elif isinstance(heard, Tap):
            incoming.handle_tap(self._ntfy.home, self._ntfy.config.channel, heard)
            if forwards:
                incoming.forward_tap(self._ntfy.home, heard)

    def _note_heard(self, until: float) -> None:
        if not self._is_closed:  # or some of it has been skipped, and another process must hear that
            self._coverage.note_heard(until)

    def _note_failure(self, failure: PushFailed) -> None:
        if self._is_closed:
            return
        if not failure.may_pass:
            self.refusal = failure
        if str(failure) != self._complaint:
            log.note(self._ntfy.home, f"listening: {failure}")
        self._complaint = str(failure)

    def _hang_up(self) -> None:
        if response := self._response:
            net.hang_up(response)
