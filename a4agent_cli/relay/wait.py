"""The wait for an answer. The first one wins: phone, terminal or `a4agent answer`."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from a4agent_cli import policy
from a4agent_cli.errors import Problem, PushFailed, QuotaLow
from a4agent_cli.events import Answer, Permission, Plan
from a4agent_cli.pending import PendingRequest, Submission
from a4agent_cli.phone import outbox, quota
from a4agent_cli.relay import delivery, orphans
from a4agent_cli.relay.context import EventContext
from a4agent_cli.relay.deferred_signals import DeferredSignals
from a4agent_cli.relay.delivery.attempt import report_failure
from a4agent_cli.relay.mail_channel import MailChannel
from a4agent_cli.store import codes, grants, heartbeat, sessions, tickets
from a4agent_cli.store.mail import Letter

if TYPE_CHECKING:
    from a4agent_cli.phone.channel import PhoneChannel

TICK = 0.2
PRESENCE_INTERVAL = 0.35
SUSPENDED = 3  # seconds between two ticks, which mean that the machine has slept
LAST_POLL_PATIENCE = 14  # seconds past the deadline for the server to confirm that no tap came
LAST_POLL_PATIENCE_AFTER_SLEEP = 120
RESULTS = {
    "approve": "approved",
    "always": "always approved",
    "deny": "denied",
    "answer": "answered",
    "stop": "stopped",
}
LEFT = "left to the terminal"


class End(NamedTuple):
    result: str
    source: str = ""
    why: str = ""
    answer: Answer | None = None
    then: policy.Step | None = None  # set when the request lives on in the terminal
    failure: Problem | None = None  # what kept it from the phone


TIMED_OUT = End("timed out")


def wait_for_answer(context: EventContext, step: policy.Step, abandoned: Callable[[], bool]) -> Answer | None:
    """Raises PushFailed if the request never reached the phone."""
    with DeferredSignals() as signals:
        return _wait_and_conclude(context, step, abandoned, signals)


def _wait_and_conclude(
    context: EventContext, step: policy.Step, abandoned: Callable[[], bool], signals: DeferredSignals
) -> Answer | None:
    gives_way_to_input = context.prompt == "hidden" and context.mode == "auto"
    context.show_banner(waiting=True, hint=context.say("prompt_is_hidden") if gives_way_to_input else "")
    end = End("withdrawn", why="the engine ended the hook")  # if its signal comes first
    try:
        context.about = context.about._replace(code=codes.for_request(context.home))
        with tickets.hold(context.home, _ticket(context)) as held:
            end = Wait(context, held, abandoned, signals).run(step)
    except Exception as error:
        end = End(LEFT, why=context.notice.line(str(error), 300), failure=Problem())
        if isinstance(error, OSError) and not context.event.force_phone:  # a full disk, say
            end = end._replace(then="tell")
        raise
    finally:
        _conclude(context, end)
    if end.failure:
        raise end.failure
    if end.result == LEFT and context.event.force_phone:  # there is no terminal to leave it to
        raise Problem(f"The wait ended early: {end.why}.")
    return end.answer


class Wait:
    def __init__(
        self,
        context: EventContext,
        held: tickets.HeldTicket,
        abandoned: Callable[[], bool],
        signals: DeferredSignals,
    ) -> None:
        self._context = context
        self._held = held
        self._abandoned = abandoned
        self._signals = signals
        self._pending = PendingRequest(context.event, context.notice)
        self._mail = MailChannel(held, self._pending, self._read_for_phone)
        self._phone: PhoneChannel | None = None
        self._idle = policy.Idle()
        self._idle_at = 0.0
        self._ticked_at = time.time()
        self._woke_at = 0.0
        self._overdue_since = 0.0
        self._has_reported_failure = False
        self._has_told_of_quota = False

    def run(self, step: policy.Step) -> End:
        end = None
        try:
            self._mail.show()
            if step == "ask":
                self._ring()
            while not end:
                end = (
                    self._answered(TICK)
                    or self._over()
                    or self._policy()
                    or self._failed()
                    or self._deadline()
                )
            return end
        finally:
            if self._phone:
                by_phone = bool(end and end.source == "phone")
                self._phone.withdraw(has_timed_out=end == TIMED_OUT, was_answered_by_phone=by_phone)

    def _ring(self) -> None:
        from a4agent_cli.phone.channel import PhoneChannel

        self._phone = PhoneChannel(self._context.config, self._held, self._pending)
        if not heartbeat.daemon_pid(self._context.home):
            with suppress(OSError):
                orphans.sweep(self._context.home)

    def _answered(self, timeout: float) -> End | None:
        """Deal with all that has come, in order, waiting up to `timeout` for the first of it."""
        while submission := self._next_submission(timeout):
            if end := self._submit(submission):
                return end
            timeout = 0
        return None

    def _next_submission(self, timeout: float) -> Submission | None:
        with self._signals.allowed():
            if submission := self._mail.poll():
                return submission
            if self._phone:
                return self._phone.poll(timeout) or self._mail.poll()
            time.sleep(timeout)
            return None

    def _read_for_phone(self, letter: Letter) -> Submission | None:
        if self._phone and letter.kind == "more":
            self._phone.send_more()
        if self._phone and letter.kind == "tap":
            return self._phone.read_tap(letter.message_id, letter.text)
        return None

    def _submit(self, submission: Submission) -> End | None:
        context = self._context
        step_before = self._pending.step
        result = self._pending.submit(submission)
        if submission.source == "a4agent answer":
            self._mail.send_receipt(result)
        elif result.refusal:
            outbox.hint(context.home, context.config, context.say(result.refusal))

        if self._pending.step != step_before:
            self._overdue_since = 0  # each question gets its own time
            self._mail.show()
            if self._phone:
                self._phone.show()
        if not result.answer:
            return None
        source = "phone" if submission.source in ("tap", "typed") else submission.source
        if submission.action == "session" and isinstance(context.event.what, Permission):
            with suppress(OSError):
                grants.add(context.home, context.config, context.event, context.notice.summary)
            return End("approved for the session", source, answer=result.answer)
        return End(RESULTS[result.answer.verdict], source, answer=result.answer)

    def _over(self) -> End | None:
        context = self._context
        if self._abandoned():
            return End("withdrawn", why="the engine has gone")
        record = sessions.get(context.home, context.session_key)
        outcome = record.outcome if record and record.heard_at > context.began else ""
        # A turn can end while a hidden prompt or a background subagent's is still open.
        ends_with_turn = context.event.prompt == "visible" and not context.event.is_from_subagent
        is_turn_over = outcome == "cancelled" or (outcome and ends_with_turn)
        return End("settled", "terminal") if is_turn_over or context.event.settled() else None

    def _policy(self) -> End | None:
        context = self._context
        channel = context.config.channel
        context.reload_config()
        if context.config.channel != channel:
            return End(LEFT, why="the topic or server changed")
        is_asked = self._phone is not None
        presence_matters = context.prompt == "hidden" or not is_asked
        if presence_matters and time.time() - self._idle_at > PRESENCE_INTERVAL:
            self._idle = context.idle()
            self._idle_at = time.time()

        waited = self._idle_at - context.began
        step = policy.for_request(context.config, context.mode, context.prompt, self._idle, waited, is_asked)
        if step == "leave":
            return End(LEFT, why=context.why_silent())
        if step in ("defer", "tell"):
            return End(LEFT, why="you came back" if step == "defer" else "", then=step)
        if step == "ask" and not is_asked:
            self._ring()
        return None

    def _failed(self) -> End | None:
        """A passing failure is tried again, for as long as that keeps nobody waiting."""
        context = self._context
        phone = self._phone
        if not phone:
            return None
        failure = phone.failure
        if failure:
            self._report(failure)
            if not failure.may_pass:
                return End("", failure=failure)
        patience = policy.network_patience(context.config, context.prompt, self._idle)
        if phone.pushed_at or time.time() - phone.asked_at < patience:
            return None
        return self._never_arrived()._replace(then=None if self._has_told_of_quota else "tell")

    def _report(self, failure: PushFailed) -> None:
        context = self._context
        if not self._has_reported_failure:
            self._has_reported_failure = True
            report_failure(context.home, context.config, context.about, failure)
        if isinstance(failure, QuotaLow) and not self._has_told_of_quota:
            self._has_told_of_quota = True
            delivery.deliver(
                context, "tell", closing=context.say("quota_spent", time=quota.renewal()), hands_over=True
            )

    def _never_arrived(self) -> End:
        assert self._phone
        failure = self._phone.failure or PushFailed(f"can't reach {self._context.config.server}: timed out")
        self._report(failure)
        return End("", failure=failure)

    def _deadline(self) -> End | None:
        context = self._context
        phone = self._phone
        now = time.time()
        if now - self._ticked_at > SUSPENDED:
            self._woke_at = now
        self._ticked_at = now

        is_plan = isinstance(context.event.what, Plan)
        patience = policy.patience(context.config, context.prompt, self._idle, is_plan)
        if context.event.has_own_timeout:
            patience = context.event.max_wait
        ran_out = bool(phone and phone.pushed_at and now - phone.pushed_at >= patience)
        if not ran_out and now - context.began < context.event.max_wait:
            return self._unsent_for(patience)
        if not phone:
            return TIMED_OUT
        if not phone.pushed_at:
            return self._never_arrived()
        return self._after_last_poll(phone, may_approve=ran_out and is_plan)

    def _unsent_for(self, patience: float) -> End | None:
        """A timeout that the user has set bounds the tries too, though it leaves them a slow link's time."""
        phone = self._phone
        if phone and not phone.pushed_at and time.time() - phone.asked_at > max(patience, LAST_POLL_PATIENCE):
            return self._never_arrived()._replace(then="tell")
        return None

    def _after_last_poll(self, phone: "PhoneChannel", *, may_approve: bool) -> End | None:
        """A tap made in time counts, so silence is believed only once the server confirms it."""
        context = self._context
        if not self._overdue_since:
            self._overdue_since = time.time()
            phone.listener.confirm_silence()
        if phone.listener.heard_until < self._overdue_since:
            has_slept = time.time() - self._woke_at < LAST_POLL_PATIENCE_AFTER_SLEEP
            longest = LAST_POLL_PATIENCE_AFTER_SLEEP if has_slept else LAST_POLL_PATIENCE
            patience = min(longest, policy.network_patience(context.config, context.prompt, self._idle))
            return TIMED_OUT if time.time() - max(self._overdue_since, self._woke_at) > patience else None

        step = self._pending.step
        end = self._answered(timeout=0)
        if end or self._pending.step != step:
            return end
        if may_approve and context.config.plan_on_timeout == "approve" and phone.is_silent():
            silence = Submission("hook.plan_on_timeout", "approve", seen_in_full=phone.is_shown_in_full)
            if answer := self._pending.submit(silence).answer:
                return End("approved", silence.source, answer=answer)
        return TIMED_OUT


def _ticket(context: EventContext) -> tickets.Ticket:
    return tickets.Ticket(
        "request",
        session=context.session_key,
        takes_stop=context.event.takes_stop,
        code=context.about.code,
        entry=context.about,
        banner=context.banner_id,
        channel=context.config.channel,
    )


def _conclude(context: EventContext, end: End) -> None:
    if end == TIMED_OUT or end.failure:
        context.show_banner()  # the request stands, but nobody will withdraw its banner
    else:
        context.withdraw_banner()
    if end.result:  # a failed push is in the history already
        context.record(end.result, source=end.source, why=end.why, answer=_in_brief(context, end.answer))
    if end.then:
        delivery.deliver(context, end.then, hands_over=True)
    if end.answer or end.result in ("settled", "withdrawn"):
        is_stopped = end.answer is not None and end.answer.verdict == "stop"
        sessions.set_state(context.home, context.session_record, "done" if is_stopped else "working")
        if sessions.take_notice(context.home, context.session_key):
            delivery.supersede(context.home, context.session_key, "it was answered")


def _in_brief(context: EventContext, answer: Answer | None) -> str:
    if not answer:
        return ""
    return context.notice.line(answer.text or " / ".join(choice.joined() for choice in answer.choices), 300)
