"""Steering an open session: stopping its turn, and giving it text."""

from contextlib import suppress
from typing import Literal

from a4agent_cli.engines.codex import app_server, cli, files, processes, rollout
from a4agent_cli.engines.codex.app_server import Connection, Refused, Unavailable
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session, State
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

IMPLEMENT = "Implement the plan."  # what the terminal sends for its Yes


class Unconfirmed(Unavailable):
    """Text was sent to the daemon, which may have taken it."""


def stop(home: Home, session: Session) -> Literal["stopped"]:
    if not processes.is_in_daemon(session.id):
        raise Problem("Codex can be stopped only where its daemon runs the session. Press Esc in this one.")
    if not interrupt(session.id):
        raise Problem("Codex is not working on anything in that session.")
    return "stopped"


def interrupt(thread: str) -> bool:
    """False if nothing was under way."""
    with app_server.connect(thread) as connection:
        had_goal = _pause_goal(connection)
        turn = _turn_under_way(connection)
        try:
            if turn:
                connection.call_on_thread("turn/interrupt", turnId=turn)
        except Unavailable:
            if _turn_under_way(connection):  # else it has just ended by itself
                raise
        return had_goal or bool(turn)


def _pause_goal(connection: Connection) -> bool:
    """As Esc does. An active goal could start its next round at any moment."""
    with suppress(Unavailable):  # goals can be switched off
        goal = connection.call_on_thread("thread/goal/get")["goal"]
        if goal and goal["status"] == "active":
            connection.call_on_thread("thread/goal/set", status="paused")
            return True
    return False


def send_reply(home: Home, session: Session, text: str) -> bool | Literal["queued"]:
    try:
        start_turn(session.id, text)
    except Unconfirmed:  # in the queue as well, it could arrive twice
        raise
    except Unavailable:
        return files.is_open(session.id) and _queue(session.id, text)
    return True


def _queue(thread: str, text: str) -> bool | Literal["queued"]:
    """Text that Codex would not act on is kept out of its queue, where it would wait to surprise somebody."""
    transcript = files.transcript_of(thread)
    last_event = rollout.last_turn_event(transcript)
    if last_event == rollout.TURN_ABORTED:
        raise Problem(
            "that turn was interrupted, so without its daemon Codex takes text only in its own window."
        )
    is_in_a_turn = last_event == rollout.TURN_START
    if is_in_a_turn and rollout.trigger(rollout.newest_turn(transcript)) == "exec":
        raise Problem("`codex exec` takes no text while it works. Send it again when that has ended.")
    cli.queue(thread, text)
    return "queued" if is_in_a_turn else True


def start_turn(thread: str, text: str) -> None:
    """If a turn is under way, the text joins that."""
    with app_server.connect(thread) as connection:
        try:
            connection.call_on_thread("turn/start", input=_message(text))
        except Refused:
            raise
        except Unavailable as error:
            raise Unconfirmed("Codex did not confirm the text, though it may still arrive.") from error


def steer(thread: str, text: str) -> None:
    """Add text to the turn under way, and never start one."""
    with app_server.connect(thread) as connection:
        turn = _turn_under_way(connection)
        connection.call_on_thread("turn/steer", expectedTurnId=turn, input=_message(text))


def implement_plan(thread: str) -> None:
    """Leaves Plan mode, and with it the reasoning effort that is set for planning."""
    with app_server.connect(thread) as connection:
        about = connection.call_on_thread("thread/read")["thread"]
        config = connection.call("config/read", cwd=about["cwd"])["config"]
        settings = {"model": about["model"], "reasoning_effort": config.get("model_reasoning_effort")}
        mode = {"mode": "default", "settings": settings}
        connection.call_on_thread("turn/start", input=_message(IMPLEMENT), collaborationMode=mode)


def state(home: Home, session: Session) -> State | None:
    """No hook tells that Codex was closed or killed, or that its daemon was restarted."""
    with suppress(Unavailable), app_server.connect(session.id, timeout=1) as connection:
        status = _status(connection)
        if status["type"] == "active":
            return "waiting" if status["activeFlags"] else "working"
        return "failed" if status["type"] == "systemError" else "done"
    is_ephemeral = bool(session.pid)  # which holds no lock
    return "done" if not is_ephemeral and files.has_closed(session.id) else None


def _status(connection: Connection) -> Json:
    return dict(connection.call_on_thread("thread/read")["thread"]["status"])


def _turn_under_way(connection: Connection) -> str:
    if _status(connection)["type"] != "active":
        return ""
    return str(connection.call_on_thread("thread/turns/list", limit=1)["data"][0]["id"])


def _message(text: str) -> list[Json]:
    return [{"type": "text", "text": text}]
