"""One request's dealings with the phone: ask, listen, take the first answer, and clear up."""

import time
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NamedTuple

from a4agent_cli.errors import Problem
from a4agent_cli.events import Answer, Choice
from a4agent_cli.phone import typed
from a4agent_cli.phone.asks import Ask, Hint
from a4agent_cli.phone.heard import Text
from a4agent_cli.phone.pushes import SILENT
from a4agent_cli.store import config as settings
from a4agent_cli.store import log, waiting

if TYPE_CHECKING:
    from a4agent_cli.phone.listener import Listener
    from a4agent_cli.phone.ntfy import Ntfy


class Given(NamedTuple):
    answer: Answer
    source: str


class Conversation:
    _ntfy: "Ntfy"
    _listener: "Listener"

    def __init__(self, config: settings.Config, ticket: waiting.Ticket, asks: list[Ask]) -> None:
        self.config, self._ticket, self._asks = config, ticket, asks
        self.asked_at: float | None = None  # when the current ask reached the server
        self.is_silent = True  # nobody has typed anything since
        self._choices: list[Choice] = []
        self._push_ids: list[str] = []
        self._showing: list[str] = []  # sequence ids
        self._stale: list[str] = []
        self._is_reachable = True
        self._connections = ExitStack()
        self._record()

    @property
    def _ask(self) -> Ask:
        return self._asks[len(self._choices)]

    def ring(self) -> None:
        from a4agent_cli.phone.listener import Listener
        from a4agent_cli.phone.ntfy import Ntfy

        self._ntfy = self._connections.enter_context(Ntfy(self._ticket.home, self.config))
        self._listener = Listener(self._ntfy)
        self._connections.callback(self._listener.close)
        self._listener.wait_until_open()
        self._publish()

    def listen(self, timeout: float) -> Given | None:
        """Deal with all that has come, in order, waiting up to `timeout` for the first of it."""
        while not (given := self._read_mail()):
            if self.asked_at is None:
                time.sleep(timeout)
                return None
            if not (heard := self._listener.next(timeout)):
                return None
            if isinstance(heard, Text):
                self._route(heard)  # it comes back as mail if it is ours
            elif answer := self._tapped(heard.body):
                return Given(answer, "phone")
            timeout = 0
        return given

    def catch_up(self) -> None:
        """Before giving up: silence counts only if the server confirms it."""
        self.is_silent &= self._listener.catch_up()

    def end(self, *, timed_out: bool = False) -> None:
        """Take off the phone whatever is no longer true. What can't be taken now stays on the ticket."""
        with self._connections, suppress(Problem, OSError):
            if not self._is_reachable:
                return
            if timed_out and self._showing:
                line = self._ask.layout.push(self._ask.say("expired"), SILENT)
                self._ntfy.publish(line._replace(sequence=self._main_sequence(), code=""))
                self._showing.remove(self._main_sequence())
            self._stale, self._showing = self._stale + self._showing, []
            self._withdraw_stale()

    def give_up(self) -> None:
        """After a failure, leave the withdrawals to a later sweep rather than hold the agent up."""
        self._is_reachable = False

    def _route(self, text: Text) -> None:
        self.is_silent = False
        try:
            typed.route(self._ntfy, text)
        except (Problem, OSError) as error:
            log.failure(self._ticket.home, "routing a text", error)

    def _read_mail(self) -> Given | None:
        """Text that was routed here from the phone, or what `a4agent answer` was given."""
        while letter := waiting.take(self._ticket.home, self._ticket.id):
            if letter.get("follows") and letter["follows"] not in self._push_ids:
                continue  # typed under an earlier question of this request
            meaning = Answer(letter["verdict"]) if "verdict" in letter else self._ask.typed(letter["text"])
            is_local, is_hint = letter["source"] != "phone", isinstance(meaning, Hint)
            if not (is_local and is_hint) and (answer := self._advance(meaning)):
                return Given(answer, letter["source"])
            if is_local:  # its sender is watching the ticket
                self._ticket.update(read_at=time.time(), was_hint=is_hint)
        return None

    def _tapped(self, body: str) -> Answer | None:
        meaning = self._ask.tapped(body)
        if meaning is None or settings.load(self._ticket.home).channel != self.config.channel:
            return None
        if isinstance(meaning, Answer):  # the tap has cleared its own push, and parts do no harm
            with_buttons = (push for push in self._ask.pushes if push.buttons)
            self._showing = [push.sequence for push in with_buttons if not push.is_cleared_by(body)]
        return self._advance(meaning)

    def _advance(self, meaning: Answer | Hint) -> Answer | None:
        """Returns the whole answer once the last ask has its own."""
        if isinstance(meaning, Hint):
            self._ntfy.hint(meaning)
            return None
        if len(self._choices) + 1 == len(self._asks):
            return meaning._replace(choices=(*self._choices, *meaning.choices))
        self._choices += meaning.choices
        self._stale, self._showing = self._stale + self._showing, []
        self._record()
        if self.asked_at is not None:
            self._publish()
            with suppress(Problem):
                self._withdraw_stale()
        return None

    def _publish(self) -> None:
        self._showing = [push.sequence for push in self._ask.pushes]
        self._record(asked=True)  # first, so that a hook killed in between leaves no dead buttons
        self._push_ids = [self._ntfy.publish(push) for push in self._ask.pushes]
        self.asked_at = time.time()

    def _withdraw_stale(self) -> None:
        try:
            while self._stale and self.config.phone != "ios":
                self._ntfy.withdraw(self.config.topic, self._stale[-1])
                self._stale.pop()
        finally:
            self._ticket.fields["pushes"] = self._withdrawable()

    def _record(self, **fields: object) -> None:
        detail = self._ask.detail
        shown = {"detail": detail.text(), "is_whole": detail.is_whole, "grants": self._ask.grants}
        self._ticket.update(**shown, channel=self.config.channel, pushes=self._withdrawable(), **fields)

    def _withdrawable(self) -> list[str]:
        return [] if self.config.phone == "ios" else self._stale + self._showing  # its app would show a blank

    def _main_sequence(self) -> str:
        return max(self._ask.pushes, key=lambda push: push.priority).sequence
