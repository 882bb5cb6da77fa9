"""The wait for an answer. The first one wins: phone, terminal or `a4agent answer`."""

import time
from collections.abc import Callable
from typing import NamedTuple

from a4agent_cli import notice, policy
from a4agent_cli.errors import Problem, PushFailed
from a4agent_cli.events import Answer, Permission, Plan, Request
from a4agent_cli.notice.text import headline
from a4agent_cli.phone import outbox
from a4agent_cli.phone.asks import asks_for
from a4agent_cli.phone.conversation import Conversation
from a4agent_cli.relay import news
from a4agent_cli.relay.case import Case
from a4agent_cli.store import codes, sessions, waiting

TICK = 0.2
PRESENCE_INTERVAL = 0.35
RESULTS = {"approve": "approved", "always": "always approved", "deny": "denied", "answer": "answered"}


class End(NamedTuple):
    result: str
    source: str = ""
    why: str = ""
    answer: Answer | None = None
    then: policy.Step | None = None  # set when the request lives on in the terminal


class Wait:
    _ticket: waiting.Ticket
    _phone: Conversation

    def __init__(self, case: Case, what: Request, abandoned: Callable[[], bool]) -> None:
        self._case, self._what, self._abandoned = case, what, abandoned
        self._idle: float | None = None
        self._idle_at = 0.0

    def run(self, step: policy.Step) -> Answer | None:
        case = self._case
        lets_go = case.prompt == "holding" and case.config.mode == "auto"
        case.show_banner(waiting=True, hint=case.say("holding") if lets_go else "")
        try:
            end = self._converse(step)
        except (Problem, OSError):
            case.show_banner()  # the request stands, but nobody will withdraw its banner
            raise
        except BaseException:  # the engine's signal
            case.withdraw_banner()
            case.record("withdrawn", why="the engine ended the hook")
            raise
        if end.result == "timed out":
            case.show_banner()
        else:
            case.withdraw_banner()
        given = (
            " / ".join([end.answer.text, *(each.joined() for each in end.answer.choices)])
            if end.answer
            else ""
        )
        notes = {"source": end.source, "why": end.why, "answer": headline(given.strip(" /"), 300)}
        case.record(end.result, code=self._ticket.fields["code"], **{k: v for k, v in notes.items() if v})
        if end.then:
            news.pass_on(case, end.then)
        return end.answer

    def _converse(self, step: policy.Step) -> End:
        case, what = self._case, self._what
        code = codes.for_request(case.home)
        asks = asks_for(case.config, case.heading, what, code)
        grants = notice.grants(what.grants, case.say) if isinstance(what, Permission) and what.grants else ""
        with waiting.ticket(
            case.home, code=code, entry=case.entry, banner=case.id, grants=grants
        ) as self._ticket:
            self._phone = Conversation(case.config, self._ticket, asks)
            end = None
            try:
                end = self._wait(step)
                return end
            except PushFailed as failure:
                news.report_failure(case.home, case.config, case.entry, failure)
                self._phone.give_up()
                if failure.may_pass:
                    outbox.add(case.home, news.notice_of(case))
                raise
            finally:
                del self._ticket.fields["banner"]
                self._phone.end(timed_out=bool(end and end.result == "timed out"))

    def _wait(self, step: policy.Step) -> End:
        checks = (self._engine_gone, self._answered_in_terminal, self._mail, self._policy, self._deadline)
        if step == "ask":
            self._ring()
        while True:
            if answer := self._phone.listen(TICK):
                return _answered(answer, "phone")
            for check in checks:
                if end := check():
                    return end

    def _ring(self) -> None:
        self._phone.ring()
        news.sweep_in_passing(self._case.home)

    def _engine_gone(self) -> End | None:
        return End("withdrawn", why="the engine has gone") if self._abandoned() else None

    def _answered_in_terminal(self) -> End | None:
        case = self._case
        state = sessions.state(case.home, case.session)
        outcome = state.outcome if state and state.heard_at > case.began else ""
        # A turn can end while a hidden prompt is still open, as with a background subagent.
        is_over = outcome == "cancelled" or (outcome and case.event.prompt == "racing")
        return End("settled", "terminal") if is_over or case.event.settled() else None

    def _mail(self) -> End | None:
        while letter := waiting.take(self._case.home, self._ticket.id):
            if answer := self._phone.read(letter):
                return _answered(answer, letter["source"])
        return None

    def _policy(self) -> End | None:
        case, asked = self._case, self._phone.asked_at is not None
        case.reload()
        if case.config.channel != self._phone.config.channel:
            return End("left to the terminal", why="the topic or server changed")
        if time.time() - self._idle_at > PRESENCE_INTERVAL and (case.prompt == "holding" or not asked):
            self._idle, self._idle_at = case.idle(), time.time()
        step = policy.for_request(case.config, case.prompt, self._idle, self._idle_at - case.began, asked)
        if step == "leave":
            return End(
                "left to the terminal", why="the mode is home" if case.config.pushes else "pushes are off"
            )
        if step in ("defer", "tell"):
            return End("left to the terminal", why="you came back" if step == "defer" else "", then=step)
        if step == "ask" and not asked:
            self._ring()
        return None

    def _deadline(self) -> End | None:
        case, asked_at, is_plan = self._case, self._phone.asked_at, isinstance(self._what, Plan)
        patience = policy.patience(case.config, case.prompt, self._idle, is_plan)
        ran_out = asked_at is not None and time.time() - asked_at >= patience
        if not ran_out and time.time() - case.began < case.event.cap:
            return None
        if asked_at is not None:
            self._phone.catch_up()
            if answer := self._phone.listen(0):
                return _answered(answer, "phone")
            if (end := self._mail()) or self._phone.asked_at != asked_at:
                return end
        if ran_out and is_plan and case.config.plan_on_timeout == "approve" and self._phone.is_silent:
            return _answered(Answer("approve"), "hook.plan_on_timeout")
        return End("timed out")


def _answered(answer: Answer, source: str) -> End:
    return End(RESULTS[answer.verdict], source, answer=answer)
