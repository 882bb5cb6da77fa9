"""One request on the phone: push it until it arrives, hear its taps, and take it off again."""

import queue
import random
import threading
import time
from contextlib import suppress

from a4agent_cli.errors import PushFailed, QuotaLow
from a4agent_cli.notice.words import Words
from a4agent_cli.pending import PendingRequest, Submission
from a4agent_cli.phone import backoff, incoming, outbox, sending, subjects, withdrawals
from a4agent_cli.phone.buttons import RequestPushes
from a4agent_cli.phone.layout import Layout
from a4agent_cli.phone.listener import Listener
from a4agent_cli.phone.messages import Tap
from a4agent_cli.phone.ntfy import STEP_TIMEOUT, Ntfy
from a4agent_cli.phone.pushes import SILENT, numbered
from a4agent_cli.phone.transmission import Transmission
from a4agent_cli.store import config as settings
from a4agent_cli.store import mail
from a4agent_cli.store.config import Config
from a4agent_cli.store.mail import Letter
from a4agent_cli.store.tickets import HeldTicket

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 8.0
QUOTA_PAUSE = 30.0
CACHE_DELAY = 1.5  # before a server that batches its writes can tell whether a push has arrived


class StepSender:
    """Sends the pushes of one step in a thread, with back-off, until they have arrived or it is cancelled."""

    def __init__(self, ntfy: Ntfy, shown: RequestPushes, wake: "queue.SimpleQueue[Tap | None]") -> None:
        self.shown = shown
        self.pushes = numbered(shown.pushes, outbox.sequence(ntfy.home))
        self.began = time.time()
        self.transmission = Transmission(self.began)
        self.confirmed_at = 0.0
        self.failure: PushFailed | None = None
        self.cancelled = threading.Event()
        self._ntfy = ntfy
        self._wake = wake

    def start(self) -> None:
        threading.Thread(target=self._keep_trying, daemon=True).start()

    def _keep_trying(self) -> None:
        pause = FIRST_PAUSE
        while not self.cancelled.is_set():
            if backoff.must_give_way(self._ntfy.home, self._ntfy.config, self.began):
                self.cancelled.wait(FIRST_PAUSE)
                continue
            try:
                self._try()
            except PushFailed as failure:
                self.failure = failure
                self._wake.put(None)
                if not failure.may_pass:
                    return
                self.cancelled.wait(self._pause_after(failure, pause))
                pause = min(pause * 2, LONGEST_PAUSE)
            else:
                self.failure = None
                self.confirmed_at = time.time()
                self._wake.put(None)
                return

    def _pause_after(self, failure: PushFailed, usual: float) -> float:
        if isinstance(failure, QuotaLow):
            return QUOTA_PAUSE
        if failure.status == 429:  # the back-off that all processes share sets the pace
            return FIRST_PAUSE
        least = CACHE_DELAY if self.transmission.is_unconfirmed else 0
        return max(usual * random.uniform(0.5, 1), least)

    def _try(self) -> None:
        transmission = self.transmission
        if not (transmission.sent or transmission.is_unconfirmed):
            sending.require_quota(self._ntfy, len(self.pushes) + 1)  # with the tap
        while transmission.sent < len(self.pushes) and not self.cancelled.is_set():
            transmission.send_next(self._ntfy, self.pushes)


class PhoneChannel:
    """Making one rings the phone."""

    def __init__(self, config: Config, held: HeldTicket, pending: PendingRequest) -> None:
        self._config = config
        self._home = held.home
        self._held = held
        self._pending = pending
        self._say = Words(config.language)
        self._layout = Layout(config, pending.notice.heading, held.ticket.code, invites_text=True)
        self._taps: queue.SimpleQueue[Tap | None] = queue.SimpleQueue()  # None only wakes `poll`
        self._tap_ids: set[str] = set()
        self._last_tap = ""
        self._ntfy = Ntfy(self._home, config)
        self._sender = self._start_sending()
        self.listener = Listener(
            self._home,
            config,
            own_code=held.ticket.code,
            on_tap=self._taps.put,
            wake=lambda: self._taps.put(None),
        )

    @property
    def asked_at(self) -> float:
        """When we began to push the open step."""
        return self._sender.began

    @property
    def pushed_at(self) -> float:
        """When it had arrived; 0 until then."""
        return self._sender.confirmed_at

    @property
    def failure(self) -> PushFailed | None:
        return self.listener.refusal or self._sender.failure

    @property
    def is_shown_in_full(self) -> bool:
        return bool(self.pushed_at) and self._sender.shown.is_shown_in_full

    def is_silent(self) -> bool:
        """Is it certain that nobody has touched the phone since it rang?"""
        if self._tap_ids or incoming.has_handled_any_since(self._home, self.asked_at):
            return False
        # A server that has not kept our own push would not have kept a tap made during a cut either.
        with suppress(PushFailed), Ntfy(self._home, self._config, patience=STEP_TIMEOUT) as ntfy:
            return self._sender.transmission.has_arrived(ntfy, self._sender.pushes[0])
        return False

    def show(self) -> None:
        """Replace the pushes of the step that has been answered by those of the next."""
        self._take_down()
        self._sender = self._start_sending()

    def poll(self, timeout: float) -> Submission | None:
        try:
            tap = self._taps.get(timeout=timeout)
        except queue.Empty:
            tap = None
        self._note_arrival()
        if tap:  # as mail, it keeps its place behind any text that was routed here before it
            if not mail.has_letters(self._home, self._held.ticket.id):
                return self.read_tap(tap.id, tap.body)
            mail.post(self._home, self._held.ticket.id, Letter("tap", text=tap.body, message_id=tap.id))
        return None

    def read_tap(self, tap_id: str, body: str) -> Submission | None:
        """A tap may come both by our own stream and from another process."""
        if tap_id in self._tap_ids or settings.load(self._home).channel != self._config.channel:
            return None
        self._tap_ids.add(tap_id)
        if self._sender.shown.is_more(body):
            self.send_more()
        if submission := self._sender.shown.submission(body):
            self._last_tap = body
        return submission

    def send_more(self) -> None:
        notice = self._pending.notice
        outbox.send_more(
            self._home,
            self._config,
            self._held.ticket.code,
            subjects.FullText(notice.heading, notice.full_text()),
        )

    def withdraw(self, *, has_timed_out: bool, was_answered_by_phone: bool) -> None:
        self.listener.close()
        with suppress(OSError):
            self._remember(was_answered_by_phone)
            if has_timed_out and self.pushed_at:
                self._replace_by_a_silent_line()
            else:
                self._take_down()
        self._sender.cancelled.set()
        self._ntfy.close()

    def _start_sending(self) -> StepSender:
        shown = RequestPushes(self._pending, self._layout, self._held.ticket.code, self._say)
        sender = StepSender(self._ntfy, shown, self._taps)
        sequences = () if self._config.phone == "ios" else tuple(push.sequence for push in sender.pushes)
        # Noted first, so that a hook killed in between leaves no dead buttons.
        self._held.update(asked_at=sender.began, pushed_at=0, pushes=sequences, step=self._pending.step)
        sender.start()
        return sender

    def _note_arrival(self) -> None:
        if self.pushed_at and not self._held.ticket.pushed_at:
            with suppress(OSError):
                self._held.update(pushed_at=self._sender.transmission.arrived_at)

    def _take_down(self, keep: str = "") -> None:
        sender = self._sender
        sender.cancelled.set()
        if self._config.phone == "ios":  # its app would show a blank row
            return
        is_in_flight = sender.transmission.is_unconfirmed
        out = sender.pushes[: sender.transmission.sent + is_in_flight]
        left = [push for push in out if push.sequence != keep and not push.is_cleared_by(self._last_tap)]
        with_buttons = [push.sequence for push in left if push.buttons]
        parts = [push.sequence for push in left if not push.buttons]
        withdrawals.add(self._home, self._config.channel, with_buttons, parts, is_in_flight=is_in_flight)

    def _replace_by_a_silent_line(self) -> None:
        ringing = max(self._sender.pushes, key=lambda push: push.priority).sequence
        words = self._say("expired_for_good" if self._pending.event.force_phone else "expired")
        line = self._layout.push(words, SILENT)._replace(sequence=ringing, code="")
        outbox.add(
            self._home,
            outbox.Entry("expiry", time.time(), ringing, pushes=(line,), topic=self._config.topic),
        )
        self._take_down(keep=ringing)

    def _remember(self, was_answered_by_phone: bool) -> None:
        ticket = self._held.ticket
        if self._sender.transmission.sent or was_answered_by_phone:
            pushed_at = self._sender.transmission.arrived_at or int(self.asked_at)
            subject = subjects.Subject(
                "request",
                ticket.code,
                ticket.session,
                self._config.topic,
                pushed_at,
                time.time(),
                was_answered_by_phone,
            )
            subjects.save(self._home, subject)
