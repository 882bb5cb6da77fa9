"""A stop hook that stays behind, to bring a reply from the phone into its open session."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from a4agent_cli import policy
from a4agent_cli.errors import PushFailed
from a4agent_cli.events import Answer
from a4agent_cli.phone import typed
from a4agent_cli.relay import news
from a4agent_cli.relay.case import Case
from a4agent_cli.store import pulse, sessions, waiting

TICK = 0.2


def stay_for_reply(case: Case, step: policy.Step, abandoned: Callable[[], bool]) -> Answer | None:
    ended = sessions.state(case.home, case.session)
    with waiting.ticket(case.home, listens_for=case.session), ExitStack() as connections:
        # Streams are scarce, so with a daemon there is none for each idle session.
        pause = time.sleep if pulse.daemon_pid(case.home) else _listen(case, connections)
        news.pass_on(case, step)
        channel = case.config.channel
        while time.time() - case.began < case.event.cap and not abandoned():
            case.reload()
            if sessions.state(case.home, case.session) != ended or case.config.channel != channel:
                break
            if not (case.config.replies and case.config.pushes):
                break
            if reply := typed.take_reply(case.home, case.config, case.session):
                news.record_reply(case.home, case.event.session, reply)
                return Answer("reply", reply)
            pause(TICK)
    return None


def _listen(case: Case, connections: ExitStack) -> Callable[[float], None]:
    from a4agent_cli.phone.listener import Listener
    from a4agent_cli.phone.ntfy import Ntfy

    ntfy = connections.enter_context(Ntfy(case.home, case.config))
    listener = Listener(ntfy)
    connections.callback(listener.close)
    with suppress(PushFailed):  # it keeps trying
        listener.wait_until_open()
    return lambda seconds: typed.route_next(ntfy, listener, seconds)
