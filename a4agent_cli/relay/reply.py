"""A stop hook that stays behind, to bring a reply from the phone into its open session."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from a4agent_cli import policy
from a4agent_cli.events import Activity, Answer, Event
from a4agent_cli.phone import typed
from a4agent_cli.relay import news
from a4agent_cli.relay.case import Case
from a4agent_cli.store import heartbeat, sessions, waiting

TICK = 0.2


def stay_for_reply(case: Case, step: policy.Step, abandoned: Callable[[], bool]) -> Answer | None:
    ended, channel, line = sessions.state(case.home, case.session), case.config.channel, None
    with waiting.ticket(case.home, listens_for=case.session), ExitStack() as stack:
        news.pass_on(case, step)
        while time.time() - case.began < case.event.max_wait and not abandoned():
            case.reload()
            is_wanted = case.config.replies and case.config.pushes and case.config.channel == channel
            if not is_wanted or sessions.state(case.home, case.session) != ended:
                break
            if reply := typed.take_reply(case.home, case.config, case.session):
                # Busy from this moment, or the daemon would resume it with the next reply.
                sessions.record(case.home, Event(case.event.session, Activity()))
                news.record_reply(case.home, case.event.session, reply)
                return Answer("reply", reply)
            # Streams are scarce, so an idle session has one only where no daemon listens for it.
            if not (line or heartbeat.daemon_pid(case.home)):
                from a4agent_cli.phone.listener import Listener

                line = stack.enter_context(closing(Listener(case.home, case.config, since="all")))
            if line:
                typed.route_next(line, TICK)
            else:
                time.sleep(TICK)
    return None
