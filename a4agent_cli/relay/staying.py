"""A hook that stays behind, to bring a reply or a stop from the phone into its open session."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from a4agent_cli.events import Activity, Answer, Event
from a4agent_cli.store import config as settings
from a4agent_cli.store import heartbeat, mail, sessions, tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

TICK = 0.2


def stay(
    home: Home,
    event: Event,
    record: sessions.Record,
    abandoned: Callable[[], bool],
    once_listening: Callable[[], None] = lambda: None,
) -> Answer | None:
    config = settings.load(home)
    if not _is_wanted(config, event):
        once_listening()
        return None
    key = sessions.key(event.session)
    ticket = tickets.Ticket(
        "staying",
        id=record.staying_hook,
        session=key,
        takes_stop=event.takes_stop,
        takes_reply=event.takes_reply,
    )
    with ExitStack() as stack:
        try:
            held = stack.enter_context(tickets.hold(home, ticket))
        finally:
            once_listening()  # on a full disk we can't stay, but the ending must still go out
        is_connected = False
        while time.time() - held.ticket.since < event.max_wait and not abandoned():
            # A stop is the only letter that such a ticket gets, and no later hook would find it.
            if mail.take(home, held.ticket.id):
                return Answer("stop")
            latest = settings.load(home)
            current = sessions.get(home, key)
            is_replaced = not current or current.staying_hook != record.staying_hook
            if is_replaced or latest.channel != config.channel or not _is_wanted(latest, event):
                break
            if answer := _take_reply(home, latest, event):
                return answer
            # Streams are scarce, so a session has one only where no daemon listens for it.
            if not (is_connected or heartbeat.daemon_pid(home)):
                from a4agent_cli.phone.listener import Listener

                stack.enter_context(closing(Listener(home, latest)))
                is_connected = True
            time.sleep(TICK)
    return None


def _is_wanted(config: Config, event: Event) -> bool:
    return config.pushes and (event.takes_stop or (event.takes_reply and config.replies))


def _take_reply(home: Home, config: Config, event: Event) -> Answer | None:
    key = sessions.key(event.session)
    if not (event.takes_reply and mail.has_letters(home, key)):
        return None
    from a4agent_cli.phone import replies

    text = replies.take(home, config, key)
    if not text:
        return None
    # Working from this moment, or the daemon would resume it with the next reply.
    sessions.note_event(home, Event(event.session, Activity(starts_turn=True)), None)
    replies.record(home, event.session, text)
    return Answer("reply", text)
