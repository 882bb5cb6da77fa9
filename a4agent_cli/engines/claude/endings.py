"""Tells the real end of a turn from a Stop after which it goes on.

A goal, a blocking Stop hook of the user's or a wake-up each start another round, with a Stop of its own.
"""

import os
import time

from a4agent_cli import this_process
from a4agent_cli.engines import messages, transcript
from a4agent_cli.engines.claude import status
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Session
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool

QUICK_TICK = 0.02
SLOW_TICK = 0.5
LONGEST_ROUND_START = 900  # seconds: the user's Stop hooks get ten minutes, and then the model thinks
LONGEST_ROUND_START_IN_A_SCRIPT = 60  # which may be waiting for us
LONGEST_SLEEP = 3700  # a loop sleeps for an hour at most; a later wake-up is a matter of its own
WAKE_UP_GRACE = 180  # for the schedule's jitter, and the model's first words


def await_real_end(session: Session, payload: Json, *, is_script: bool) -> str | None:
    """From a background hook. Returns a name for the ending, or None once a later Stop is due.

    In doubt the turn is over: one Done too many is better than none.
    """
    began = time.time()
    engine_has_gone = this_process.watch_parent()
    path = text_at(payload, "transcript_path")
    tail = transcript.Tail(path)
    can_see_wake_up = not is_script and os.path.exists(path)
    wake_up = _next_wake_up(payload) if can_see_wake_up else 0
    patience = LONGEST_ROUND_START_IN_A_SCRIPT if is_script else LONGEST_ROUND_START
    deadline = wake_up + WAKE_UP_GRACE if wake_up else began + patience

    def has_gone_on() -> bool:
        return any(_is_reply_since(began, row) for row in tail.new_rows(b'"assistant"'))

    while time.time() < deadline and not engine_has_gone():
        if has_gone_on():
            return None
        waited = time.time() - began
        current = status.read(session)
        is_working = current is not None and current.name == "busy"  # a dialog may open after the turn
        if not (is_working or wake_up):
            time.sleep(min(waited, transcript.LAG))  # in case it is a later round that has just ended
            return None if has_gone_on() else _name(payload, current)
        time.sleep(QUICK_TICK if waited < 1 else SLOW_TICK)
    return ""


def keep_for_exit(home: Home, payload: Json) -> None:
    """`claude -p` waits for its Stop hooks, so only its exit shows which Stop was the last."""
    _spool(home).put(_key(payload), {"at": time.time(), "payload": payload})


def last_stop(home: Home, exit_payload: Json) -> Json | None:
    """The payload of the Stop or StopFailure that ended this `claude -p`; None if it was cut short."""
    kept = _spool(home).get(_key(exit_payload))
    _spool(home).remove(_key(exit_payload))
    newest = messages.newest_reply(text_at(exit_payload, "transcript_path"))
    if kept and not _is_reply_since(kept["at"], newest):
        return dict(kept["payload"])
    if newest.get("isApiErrorMessage"):  # it ends the StopFailure hook almost as soon as it has started it
        return exit_payload | {"hook_event_name": "StopFailure", "error": messages.text_of(newest)}
    return None


def _next_wake_up(payload: Json) -> float:
    """When the agent will go on by itself; 0 if not soon. What recurs has no end to wait for."""
    one_time = (each for each in payload.get("session_crons") or [] if not each.get("recurring"))
    moments = (each.get("next_fire_at", 0) / 1000 for each in one_time)
    now = time.time()
    return min((each for each in moments if now - WAKE_UP_GRACE < each < now + LONGEST_SLEEP), default=0)


def _is_reply_since(moment: float, row: Json) -> bool:
    return row.get("type") == "assistant" and transcript.written_at(row) > moment


def _name(payload: Json, current: status.Status | None) -> str:
    """The same for the hooks of two rounds that came too fast to be told apart."""
    prompt = text_at(payload, "prompt_id")
    return f"{current.changed_at}-{prompt}" if prompt and current and current.changed_at else ""


def _key(payload: Json) -> str:
    return "".join(filter(str.isalnum, payload["session_id"]))[:80]


def _spool(home: Home) -> Spool:
    return Spool(home, "last-stops", limit=50)
