"""A request: answered by a grant, left to the terminal, or waited on."""

import os
from collections.abc import Callable

from a4agent_cli import policy
from a4agent_cli.events import Answer, Event, Permission, Plan
from a4agent_cli.relay.context import EventContext
from a4agent_cli.store import sessions
from a4agent_cli.store.home import Home


def ask(home: Home, event: Event, record: sessions.Record, abandoned: Callable[[], bool]) -> Answer | None:
    context = EventContext(home, event, record)
    if answer := _answer_by_grant(context):
        return answer

    step = policy.for_request(context.config, context.mode, context.prompt, context.idle_if_auto())
    if step in ("hold", "ask"):
        from a4agent_cli.relay.wait import wait_for_answer

        return wait_for_answer(context, step, abandoned)

    if (
        step == "leave" and isinstance(event.what, Plan) and event.what.ends_turn
    ):  # endings go out in every mode
        step = policy.for_ending(context.config, context.mode, "success", policy.Idle(), has_daemon=False)
    context.show_banner()
    if step == "leave":
        context.record("not pushed", why=context.why_silent())
        return None
    from a4agent_cli.relay import delivery

    delivery.deliver(context, step)
    return None


def _answer_by_grant(context: EventContext) -> Answer | None:
    home = context.home
    event = context.event
    if not os.path.isdir(home.file("grants")):  # none has ever been given
        return None
    from a4agent_cli.store import grants

    if context.mode == "home" or not context.config.pushes:
        grants.revoke(home, context.session_key)  # for a config that was edited by hand
        return None
    can_be_answered = isinstance(event.what, Permission) and event.prompt != "notify-only"
    if not (can_be_answered and grants.covers(home, context.config, event)):
        return None
    from a4agent_cli.pending import PendingRequest, Submission

    # A grant is given only for a call that was shown in full, and covers that call alone.
    submission = Submission("Approve for session", "approve", seen_in_full=True)
    answer = PendingRequest(event, context.notice).submit(submission).answer
    if answer:
        context.record("approved", source=submission.source)
        sessions.set_state(home, context.session_record, "working")
    return answer
