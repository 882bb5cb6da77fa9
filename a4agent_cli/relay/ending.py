"""The end of a turn or task, or a script's own message."""

from collections.abc import Callable

from a4agent_cli import policy
from a4agent_cli.events import Answer, Event, Finished
from a4agent_cli.relay import delivery
from a4agent_cli.relay.context import EventContext
from a4agent_cli.store import heartbeat, sessions
from a4agent_cli.store.home import Home


def announce(
    home: Home, event: Event, record: sessions.Record, abandoned: Callable[[], bool]
) -> Answer | None:
    """Returns a reply, where the hook can stay behind for one."""
    context = EventContext(home, event, record)
    context.show_banner()
    step = _step(context)
    if not event.can_stay or sessions.is_overtaken(event, record):
        delivery.deliver(context, step)
        return None
    from a4agent_cli.relay.staying import stay

    return stay(home, event, record, abandoned, once_listening=lambda: delivery.deliver(context, step))


def _step(context: EventContext) -> policy.Step:
    what = context.event.what
    if not isinstance(what, Finished):
        return "tell" if context.config.pushes else "leave"
    has_daemon = bool(heartbeat.daemon_pid(context.home))
    return policy.for_ending(context.config, context.mode, what.outcome, context.idle_if_auto(), has_daemon)
