"""One request in the data folder: `a4agent pending` shows it, and other processes answer it by mail."""

from collections.abc import Callable
from contextlib import suppress

from a4agent_cli.pending import Action, PendingRequest, Result, Submission
from a4agent_cli.phone.routing import command_in
from a4agent_cli.store import mail
from a4agent_cli.store.mail import Letter
from a4agent_cli.store.tickets import HeldTicket

VERDICTS: dict[str, Action] = {"approve": "approve", "always": "always", "deny": "deny"}


class MailChannel:
    def __init__(
        self, held: HeldTicket, pending: PendingRequest, for_phone: Callable[[Letter], Submission | None]
    ) -> None:
        """`for_phone` reads the letters that only the phone's channel understands."""
        self._held = held
        self._pending = pending
        self._for_phone = for_phone
        self._awaits_receipt = ""

    def show(self) -> None:
        pending = self._pending
        labels = [option.label for option in pending.query.options] if pending.query else []
        self._held.update(
            detail=pending.detail().text(),
            grants=pending.notice.grants(),
            step=pending.step,
            command_labels=tuple(label.casefold() for label in labels if command_in(label)),
        )

    def poll(self) -> Submission | None:
        while letter := mail.take(self._held.home, self._held.ticket.id):
            self._awaits_receipt = letter.sender
            if submission := self._read(letter):
                return submission
        return None

    def send_receipt(self, result: Result) -> None:
        """Tell `a4agent answer` what came of its letter."""
        is_waiting_for_more = not (result.answer or result.refusal)
        next_question = self._pending.detail().text() if is_waiting_for_more else ""
        with suppress(OSError):
            mail.post(
                self._held.home,
                self._awaits_receipt,
                Letter("receipt", text=next_question, refusal=result.refusal),
            )

    def _read(self, letter: Letter) -> Submission | None:
        if letter.kind == "stop":
            return Submission("typed", "stop")
        if letter.kind == "text":
            return Submission(
                "a4agent answer" if letter.sender else "typed", "text", letter.text, letter.step
            )
        if letter.kind == "verdict" and letter.verdict in VERDICTS:
            # `a4agent pending` cuts nothing that the detail has.
            return Submission("a4agent answer", VERDICTS[letter.verdict], seen_in_full=True)
        return self._for_phone(letter)
