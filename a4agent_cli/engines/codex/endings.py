"""When a turn is really over. Where the hook can't know yet, a detached process watches the transcript."""

import json
from contextlib import suppress

from a4agent_cli.engines.codex import files, locks, processes, rollout
from a4agent_cli.engines.codex.origin import Origin
from a4agent_cli.engines.protocol import Relay, text_at
from a4agent_cli.events import Activity, Event, Finished, Plan
from a4agent_cli.records import Json
from a4agent_cli.store.files import Locked
from a4agent_cli.store.home import Home

NEXT_ROUND = 10.0  # seconds in which an active goal starts its next turn, if it is going to


def needs_watching(origin: Origin) -> bool:
    """Whether the work may go on after this Stop, or its plan can be answered."""
    has_other_hook = files.has_other_stop_hook()
    if not (has_other_hook or files.has_active_goal(origin.root) or _has_open_plan(origin)):
        return False
    runner = processes.hook_runner()
    is_exec = processes.is_exec(runner)
    if is_exec and not has_other_hook:  # it exits after one turn, goal or not
        return False
    if is_exec and processes.ends_with_its_host(runner):  # as a watcher would, so every Stop has to be told
        return False
    # A transcript that we can't read would never tell of the end.
    return rollout.newest_turn(origin.transcript).get("turn_id") == origin.turn


def _has_open_plan(origin: Origin) -> bool:
    return processes.is_in_daemon(origin.root) and bool(rollout.plan(origin.transcript, origin.turn))


def at_stop(origin: Origin, payload: Json) -> Event | None:
    """The ending of a Stop that needs no watching."""
    last_message = text_at(payload, "last_assistant_message")
    if plan := rollout.plan(origin.transcript, origin.turn):
        return origin.event(Plan(plan, ends_turn=True), prompt="notify-only")
    if origin.transcript:
        return origin.event(Finished("success", last_message))
    if not origin.runner and _is_json(last_message):  # a title or the like, for Codex itself
        return None
    was_sent_back = payload.get("stop_hook_active")  # so the turn has been reported, but too early
    return origin.event(Finished("success", last_message, turn="" if was_sent_back else origin.turn))


def at_interrupt(origin: Origin) -> Event | None:
    if not origin.transcript:
        return origin.event(Finished("cancelled", turn=origin.turn))
    if rollout.is_unprompted_round(origin.transcript) and processes.is_exec(processes.hook_runner()):
        return None  # its own turn is done, and it drops the goal's next round as it exits
    return origin.event(Finished("cancelled"))


def watch_stop(home: Home, origin: Origin, relay: Relay, *, is_exec: bool) -> None:
    """Another hook may send the model back to work, and each round of a goal ends with a Stop."""
    with suppress(Locked), locks.holding(home, origin.turn):
        turn = rollout.Turn(origin.transcript, origin.root, origin.turn)
        end = turn.await_end()
        ending = _ending(origin, end, text_at(end, "last_agent_message"))
        if not ending:
            return
        plan = rollout.plan(origin.transcript, origin.turn)
        may_go_on = ending.outcome == "success" and not plan and files.has_active_goal(origin.root)
        if not is_exec and turn.await_next(NEXT_ROUND if may_go_on else 0) in ("goal", "user"):
            return  # that turn will have an ending of its own
        if plan:
            from a4agent_cli.engines.codex import plans

            plans.review(home, origin, turn, Plan(plan, ends_turn=True), relay)
        else:
            relay(origin.event(ending))


def watch_review(origin: Origin, relay: Relay) -> None:
    """/review runs in a thread of its own, which fires a hook for its prompt but none for its end."""
    turn = rollout.newest_turn(origin.transcript).get("root_turn_id", origin.turn)
    origin = origin._replace(transcript=files.transcript_of(origin.root), turn=turn)
    review = rollout.Turn(origin.transcript, origin.root, turn)
    relay(origin.event(Activity(starts_turn=True)))
    end = review.await_end()
    if ending := _ending(origin, end, rollout.last_words(origin.transcript)):
        relay(origin.event(ending))


def await_failure(origin: Origin, attempt_error: str) -> Event | None:
    """No Stop follows a turn that dies on an API error, but a failed attempt may still be retried."""
    if origin.transcript:
        end = rollout.Turn(origin.transcript, origin.root, origin.turn).await_end()
        error = rollout.error_text(end.get("error") or {})
    else:  # if the retry worked, the run has reported this turn by the time that it exits
        processes.await_exit(origin.runner)
        error = rollout.error_text({"message": attempt_error})
    return origin.event(Finished("failed", error, turn=origin.turn)) if error else None


def _ending(origin: Origin, end: Json, last_message: str) -> Finished | None:
    """None for a turn that was interrupted, which has a hook of its own."""
    if end.get("type") != rollout.TURN_COMPLETE:
        return None
    if error := rollout.error_text(end.get("error") or {}):
        return Finished("failed", error, turn=origin.turn)
    return Finished("success", last_message, turn=origin.turn)


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict | list)
    return False
