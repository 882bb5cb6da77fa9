"""One event's way: the banner, the push, the wait. It knows no engine.

Some engines call a hook after every tool, so this module imports only what noting that takes.
"""

from collections.abc import Callable

from a4agent_cli.events import Activity, Answer, Event, Finished, Message, never
from a4agent_cli.store import sessions
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location


def relay(home: Home, event: Event, abandoned: Callable[[], bool] = never) -> Answer | None:
    """Tell the user, and return their answer if they give it to us. `abandoned`: has the engine gone?"""
    what = event.what
    key = sessions.key(event.session)
    earlier = sessions.get(home, key)
    if _is_a_repeat(home, event, earlier):
        return None
    if isinstance(what, Activity) and what.starts_turn:
        sessions.lift_stop(home, key)
    elif earlier and _must_stop(home, event):
        sessions.set_state(home, earlier, "done")  # no ending follows a halt
        return Answer("stop")

    record = sessions.note_event(home, _with_masked_titles(event, earlier), _locate(event, earlier))
    event = event._replace(session=record.session)
    is_current = not sessions.is_overtaken(event, record)
    if earlier and is_current:
        _drop_what_is_outdated(home, event, earlier)

    if isinstance(what, Finished | Message):
        from a4agent_cli.relay.ending import announce

        return announce(home, event, record, abandoned)
    if not isinstance(what, Activity):
        from a4agent_cli.relay.request import ask

        return ask(home, event, record, abandoned)
    if event.can_stay and is_current:
        from a4agent_cli.relay.staying import stay

        return stay(home, event, record, abandoned)
    return None


def _is_a_repeat(home: Home, event: Event, earlier: sessions.Record | None) -> bool:
    what = event.what
    if isinstance(what, Finished) and what.turn:
        return not sessions.is_first_report(home, event.session, what.turn)
    if not (event.may_be_known and earlier):
        return False
    from a4agent_cli.store import tickets

    if earlier.state == "waiting" or 0 < event.happened_at < earlier.heard_at:
        return True
    key = sessions.key(event.session)
    return any(ticket.session == key for ticket in tickets.requests(home))


def _must_stop(home: Home, event: Event) -> bool:
    is_at_a_step = event.takes_stop and not isinstance(event.what, Finished)
    return is_at_a_step and sessions.is_stop_requested(home, sessions.key(event.session))


def _with_masked_titles(event: Event, earlier: sessions.Record | None) -> Event:
    """Before they are stored: the daemon shows them later, and lacks the secrets of our environment."""
    known = earlier.session if earlier else event.session._replace(title="", name="")
    session = sessions.completed(event, known)
    if (session.title, session.name) == (known.title, known.name):
        return event
    from a4agent_cli.notice.session_text import with_masked_titles

    return event._replace(session=with_masked_titles(session))


def _locate(event: Event, earlier: sessions.Record | None) -> Location | None:
    """None where it has not changed, and is not worth a look."""
    pid = event.session.pid
    is_same_process = earlier is not None and 0 < pid == earlier.session.pid
    if isinstance(event.what, Activity):
        is_unchanged = not event.what.starts_turn and (is_same_process or not pid)
    else:
        is_unchanged = is_same_process and not event.terminal_pid
    if is_unchanged:
        return None
    from a4agent_cli.desktop import presence

    return presence.locate(event.terminal_pid)


def _drop_what_is_outdated(home: Home, event: Event, earlier: sessions.Record) -> None:
    key = sessions.key(event.session)
    closes = isinstance(event.what, Activity) and event.what.closes
    if closes:
        from a4agent_cli.store import grants

        grants.revoke(home, key)
    # A headless run closes whether or not its ending was seen.
    has_moved_on = earlier.state == "waiting" or not closes
    if has_moved_on and sessions.take_notice(home, key):
        from a4agent_cli.relay import delivery

        delivery.supersede(home, key, "the session moved on")
