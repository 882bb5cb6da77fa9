"""The wait for an answer. The first one wins: phone, terminal or `a4agent answer`."""

import time
from collections.abc import Callable
from typing import NamedTuple

from a4agent_cli import policy
from a4agent_cli.errors import PushFailed
from a4agent_cli.events import Answer, Plan, Request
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


TIMED_OUT = End("timed out")
LET_GO = "left to the terminal"


class Wait:
    _phone: Conversation

    def __init__(self, case: Case, what: Request, abandoned: Callable[[], bool]) -> None:
        self._case, self._what, self._abandoned = case, what, abandoned
        self._idle: float | None = None
        self._idle_at = 0.0

    def run(self, step: policy.Step) -> Answer | None:
        case = self._case
        lets_go = case.prompt == "hidden" and case.config.mode == "auto"
        case.show_banner(waiting=True, hint=case.say("prompt_is_hidden") if lets_go else "")
        try:
            end = self._converse(step)
        except Exception as error:
            case.show_banner()  # the request stands, but nobody will withdraw its banner
            if not isinstance(error, PushFailed):  # which is in the history already
                case.record(LET_GO, why=headline(str(error), 300))
            raise
        except BaseException:  # the engine's signal
            self._conclude(End("withdrawn", why="the engine ended the hook"))
            raise
        self._conclude(end)
        return end.answer

    def _converse(self, step: policy.Step) -> End:
        case = self._case
        code = case.entry["code"] = codes.for_request(case.home)
        asks = asks_for(case.config, case.notice, self._what, code)
        with waiting.ticket(case.home, code=code, entry=case.entry, banner=case.id) as ticket:
            self._phone, end = Conversation(case.config, ticket, asks), None
            try:
                return (end := self._wait(step))
            except PushFailed as failure:
                news.report_failure(case.home, case.config, case.entry, failure)
                if failure.may_pass and not case.event.is_headless:
                    outbox.add(case.home, news.notice_of(case))
                raise
            finally:
                del ticket.fields["banner"]  # that is for us to withdraw, not for a sweep
                self._phone.end(timed_out=end == TIMED_OUT)

    def _wait(self, step: policy.Step) -> End:
        if step == "ask":
            self._ring()
        while True:
            for check in (self._answered, self._engine_gone, self._settled, self._policy, self._deadline):
                if end := check():
                    return end

    def _conclude(self, end: End) -> None:
        case = self._case
        if end == TIMED_OUT:
            case.show_banner()
        else:
            case.withdraw_banner()
        case.record(end.result, source=end.source, why=end.why, answer=_in_brief(end.answer))
        if end.then:
            news.pass_on(case, end.then)

    def _ring(self) -> None:
        self._phone.ring(self._case.config)
        news.sweep_in_passing(self._case.home)

    def _answered(self, timeout: float = TICK) -> End | None:
        if given := self._phone.listen(timeout):
            return End(RESULTS[given.answer.verdict], given.source, answer=given.answer)
        return None

    def _engine_gone(self) -> End | None:
        return End("withdrawn", why="the engine has gone") if self._abandoned() else None

    def _settled(self) -> End | None:
        case = self._case
        state = sessions.state(case.home, case.session)
        outcome = state.outcome if state and state.heard_at > case.began else ""
        # A turn can end while a hidden prompt is still open, as with a background subagent.
        is_over = outcome == "cancelled" or (outcome and case.event.prompt == "visible")
        return End("settled", "terminal") if is_over or case.event.settled() else None

    def _policy(self) -> End | None:
        case, asked = self._case, self._phone.asked_at is not None
        case.reload()
        if case.config.channel != self._phone.channel:
            return End(LET_GO, why="the topic or server changed")
        if time.time() - self._idle_at > PRESENCE_INTERVAL and (case.prompt == "hidden" or not asked):
            self._idle, self._idle_at = case.idle(), time.time()
        step = policy.for_request(case.config, case.prompt, self._idle, self._idle_at - case.began, asked)
        if step == "leave":
            return End(LET_GO, why=case.why_silent())
        if step in ("defer", "tell"):
            return End(LET_GO, why="you came back" if step == "defer" else "", then=step)
        if step == "ask" and not asked:
            self._ring()
        return None

    def _deadline(self) -> End | None:
        case, asked_at, is_plan = self._case, self._phone.asked_at, isinstance(self._what, Plan)
        patience = policy.patience(case.config, case.prompt, self._idle, is_plan)
        ran_out = asked_at is not None and time.time() - asked_at >= patience
        if not ran_out and time.time() - case.began < case.event.max_wait:
            return None
        if asked_at is not None:
            self._phone.catch_up()
            if (end := self._answered(timeout=0)) or self._phone.asked_at != asked_at:
                return end  # or a further question has just got its own time
        if ran_out and is_plan and case.config.plan_on_timeout == "approve" and self._phone.is_silent:
            return End("approved", "hook.plan_on_timeout", answer=Answer("approve"))
        return TIMED_OUT


def _in_brief(answer: Answer | None) -> str:
    if not answer:
        return ""
    return headline(answer.text or " / ".join(choice.joined() for choice in answer.choices), 300)
