"""One request's dealings with the phone: ask, listen, take the first answer, and clear up."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from a4agent_cli.errors import Problem, PushFailed
from a4agent_cli.events import Answer, Choice
from a4agent_cli.phone import typed
from a4agent_cli.phone.asks import Ask, Hint
from a4agent_cli.phone.heard import Text
from a4agent_cli.phone.pushes import SILENT, Push
from a4agent_cli.store import config as settings
from a4agent_cli.store import heartbeat, log, waiting

if TYPE_CHECKING:
    from a4agent_cli.phone.listener import Listener

RETRY_PAUSE = 3


class Given(NamedTuple):
    answer: Answer
    source: str


class Conversation:
    _line: "Listener"

    def __init__(self, config: settings.Config, ticket: waiting.Ticket, asks: list[Ask]) -> None:
        self.channel, self._can_withdraw = config.channel, config.phone != "ios"  # its app shows a blank
        self._home, self._ticket, self._asks = ticket.home, ticket, asks
        self.asked_at: float | None = None  # when the phone was given the current ask
        self.is_silent = True  # nobody has typed anything since
        self._choices: list[Choice] = []
        self._unsent: list[Push] = []
        self._retry_at = 0.0
        self._showing: list[str] = []  # the sequence ids of pushes that must not outlive their ask
        self._record()

    @property
    def _ask(self) -> Ask:
        return self._asks[len(self._choices)]

    def ring(self, config: settings.Config) -> None:
        """Subscribe, then publish. If that fails, what may have arrived is left to a sweep."""
        from a4agent_cli.phone.listener import Listener

        self._line = Listener(self._home, config)
        try:
            self._line.wait_until_open()
            self._queue_ask()
            self._send()
        except PushFailed:
            self._line.close()
            self.asked_at = None
            raise

    def listen(self, timeout: float) -> Given | None:
        """Deal with all that has come, in order, waiting up to `timeout` for the first of it."""
        while not (given := self._read_mail()):
            if self.asked_at is None:
                time.sleep(timeout)
                return None
            self._send_further_ask()
            if not (heard := self._line.next(timeout)):
                return None
            if isinstance(heard, Text):
                self._route(heard)  # it comes back as mail if it is ours
            elif answer := self._tapped(heard.body):
                return Given(answer, "phone")
            timeout = 0
        return given

    def catch_up(self) -> None:
        """Before giving up: silence counts only if the server confirms it."""
        self.is_silent &= self._line.catch_up()

    def end(self, *, timed_out: bool = False) -> None:
        """Take off the phone whatever is no longer true. The rest stays on the ticket, for a sweep."""
        if self.asked_at is None:
            return
        with suppress(Problem, OSError):
            if self._showing:
                self._record(closed=True)
            if timed_out:
                main = max(self._ask.pushes, key=lambda push: push.priority).sequence
                line = self._ask.layout.push(self._ask.say("expired"), SILENT)
                self._line.ntfy.publish(line._replace(sequence=main, code=""))
                self._showing.remove(main)
            if not heartbeat.daemon_pid(self._home):  # which would do it without holding the agent up
                self._withdraw(list(self._showing))
        self._ticket.fields["pushes"] = self._withdrawable()
        self._line.close()

    def _route(self, text: Text) -> None:
        self.is_silent = False
        try:
            typed.route(self._line.ntfy, text)
        except (Problem, OSError) as error:
            log.failure(self._home, "routing a text", error)

    def _read_mail(self) -> Given | None:
        """Text that was routed here from the phone, or what `a4agent answer` was given."""
        while letter := waiting.take(self._home, self._ticket.id):
            if letter.get("follows") and letter["follows"] not in self._own_sequences():
                continue  # typed under an earlier question of this request
            meaning = Answer(letter["verdict"]) if "verdict" in letter else self._ask.typed(letter["text"])
            sender, is_hint = letter.get("sender"), isinstance(meaning, Hint)
            answer = None if sender and is_hint else self._advance(meaning)
            if sender:
                receipt = {"is_taken": not is_hint, "next": "" if answer else self._ask.detail.text()}
                waiting.post(self._home, sender, receipt)
            if answer:
                return Given(answer, "a4agent answer" if sender else "phone")
        return None

    def _tapped(self, body: str) -> Answer | None:
        meaning = self._ask.tapped(body)
        if meaning is None or settings.load(self._home).channel != self.channel:
            return None
        if isinstance(meaning, Answer):  # the tap has cleared its own push, and parts do no harm
            done = [
                push.sequence for push in self._ask.pushes if push.is_cleared_by(body) or not push.buttons
            ]
            self._showing = [sequence for sequence in self._showing if sequence not in done]
        return self._advance(meaning)

    def _advance(self, meaning: Answer | Hint) -> Answer | None:
        """Returns the whole answer once the last ask has its own."""
        if isinstance(meaning, Hint):
            self._line.ntfy.hint(meaning)
        elif len(self._choices) + 1 == len(self._asks):
            return meaning._replace(choices=(*self._choices, *meaning.choices))
        else:
            self._choices += meaning.choices
            if self.asked_at is None:
                self._record()
            else:
                self._queue_ask()
        return None

    def _queue_ask(self) -> None:
        self._unsent, self._retry_at, self.asked_at = list(self._ask.pushes), 0, time.time()
        self._showing += self._own_sequences()
        self._record(asked=True)  # before sending, so that a hook killed in between leaves no dead buttons

    def _send(self) -> None:
        while self._unsent:
            self._line.publish(self._unsent[0])
            del self._unsent[0]

    def _send_further_ask(self) -> None:
        """A failure is tried again, since giving up would lose the answers so far."""
        if not self._unsent or time.monotonic() < self._retry_at:
            return
        try:
            self._send()
            self._withdraw([sequence for sequence in self._showing if sequence not in self._own_sequences()])
        except PushFailed as failure:
            if not failure.may_pass:
                raise
            self._retry_at = time.monotonic() + RETRY_PAUSE

    def _withdraw(self, sequences: list[str]) -> None:
        for sequence in sequences if self._can_withdraw else ():
            self._line.ntfy.withdraw(self.channel[1], sequence)
            self._showing.remove(sequence)

    def _record(self, **fields: object) -> None:
        detail = self._ask.detail
        shown = {"detail": detail.text(), "is_whole": detail.is_whole, "grants": self._ask.grants}
        self._ticket.update(**shown, channel=self.channel, pushes=self._withdrawable(), **fields)

    def _withdrawable(self) -> list[str]:
        return self._showing if self._can_withdraw else []

    def _own_sequences(self) -> list[str]:
        return [push.sequence for push in self._ask.pushes]
