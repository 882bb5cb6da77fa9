"""One event's way: the banner, the push, the wait. It knows no engine."""

from collections.abc import Callable

from a4agent_cli import policy
from a4agent_cli.events import Activity, Answer, Event, Finished, Message, Plan, Request, never
from a4agent_cli.relay import news
from a4agent_cli.relay.case import Case
from a4agent_cli.store import heartbeat, sessions
from a4agent_cli.store.home import Home


def relay(home: Home, event: Event, abandoned: Callable[[], bool] = never) -> Answer | None:
    """Tell the user, and return their answer if they give it to us. `abandoned`: has the engine gone?"""
    what = event.what
    turn = what.turn if isinstance(what, Finished) else ""
    if turn and not sessions.is_first_report(home, event.session, turn):
        return None
    event = event._replace(session=sessions.record(home, event))
    if not (isinstance(what, Activity) and what.closes):  # a headless run closes whether or not it was seen
        news.supersede(home, sessions.key(event.session), "the session moved on")
    if isinstance(what, Activity):
        return None

    case = Case(home, event, what)
    if isinstance(what, Finished):
        return _ending(case, what, abandoned)
    assert not isinstance(what, Message)
    return _request(case, what, abandoned)


def _request(case: Case, what: Request, abandoned: Callable[[], bool]) -> Answer | None:
    step = policy.for_request(case.config, case.prompt, case.idle(only_in_auto=True))
    if step == "leave" and isinstance(what, Plan) and what.ends_turn:  # endings are pushed in every mode
        step = policy.for_ending(case.config, "success", idle=None, has_daemon=False)
    if step in ("hold", "ask"):
        from a4agent_cli.relay.request import Wait

        return Wait(case, what, abandoned).run(step)
    case.show_banner()
    news.pass_on(case, step)
    return None


def _ending(case: Case, what: Finished, abandoned: Callable[[], bool]) -> Answer | None:
    case.show_banner()
    has_daemon = bool(heartbeat.daemon_pid(case.home))
    step = policy.for_ending(case.config, what.outcome, case.idle(only_in_auto=True), has_daemon)
    if case.event.takes_reply and case.event.can_stay and case.config.replies and case.config.pushes:
        from a4agent_cli.relay.reply import stay_for_reply

        return stay_for_reply(case, step, abandoned)
    news.pass_on(case, step)
    return None
