"""Notices that nobody waits on: endings, and requests that are left to the terminal."""

import time
from contextlib import suppress
from typing import Literal

from a4agent_cli import policy
from a4agent_cli.desktop import queue
from a4agent_cli.errors import Problem, PushFailed, QuotaLow
from a4agent_cli.events import Finished, Session
from a4agent_cli.notice.text import headline
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import outbox
from a4agent_cli.relay.case import Case
from a4agent_cli.store import config as settings
from a4agent_cli.store import heartbeat, history, log, waiting
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import Spool


def pass_on(case: Case, step: policy.Step) -> None:
    """Carry out `leave`, `defer` or `tell`."""
    has_daemon, is_ending = bool(heartbeat.daemon_pid(case.home)), isinstance(case.what, Finished)
    if step == "leave":
        case.record("not pushed", why=case.why_silent())
    elif case.event.is_headless and not is_ending:
        case.record("not pushed", why="nobody was asked, so the headless run refused it")
    elif has_daemon:  # which spares the agent the time on the network
        outbox.add(case.home, notice_of(case)._replace(is_deferred=step == "defer"))
    elif step == "defer":
        case.record("not pushed", why="you were at the desk")
    else:
        told = notice_of(case)
        if try_to_send(case.home, case.config, told) == "retry":
            outbox.add(case.home, told)
            return
    if step == "tell" or is_ending:
        sweep_in_passing(case.home)


def notice_of(case: Case) -> outbox.Notice:
    detail = case.notice.detail()
    return outbox.Notice(case.session, case.heading, detail, case.entry, case.location, time.time(), case.id)


def try_to_send(
    home: Home, config: settings.Config, told: outbox.Notice, *, is_retry: bool = False
) -> Literal["sent", "retry", "refused"]:
    from a4agent_cli.phone import telling

    try:
        code = telling.tell(home, config, told)
    except Problem as failure:
        is_final = isinstance(failure, PushFailed) and not failure.may_pass
        if is_final or not is_retry:
            report_failure(home, config, told.entry, failure)
        return "refused" if is_final else "retry"
    history.add(home, {**told.entry, "result": "pushed", "code": code})
    return "sent"


def report_failure(home: Home, config: settings.Config, entry: dict[str, str], failure: Problem) -> None:
    log.failure(home, "pushing", failure)
    history.add(home, {**entry, "result": "push failed", "why": str(failure)})
    today = time.strftime("%Y-%m-%d", time.gmtime())
    if isinstance(failure, QuotaLow) and Spool(home, "quota-warnings", limit=3).claim(today):
        say, expires = Words(config.language), time.time() + 3600
        queue.show(home, queue.Banner("quota", say("quota_title"), say("quota"), "ntfy", expires=expires))


def record_reply(home: Home, session: Session, reply: str) -> None:
    about = {
        "engine": session.engine,
        "app": session.app,
        "title": headline(session.title, 100),
        "kind": "reply",
    }
    history.add(home, {**about, "summary": headline(reply, 300), "result": "delivered", "source": "phone"})


def supersede(home: Home, session: str, why: str) -> None:
    for dropped in outbox.supersede(home, session):
        history.add(home, {**dropped.entry, "result": "not pushed", "why": why})


def sweep(home: Home) -> None:
    """Clear up after waiters that were killed, or that could not reach the server at their end."""
    for ghost in waiting.ghosts(home):
        if "banner" in ghost.fields:
            queue.withdraw(home, ghost.fields.pop("banner"))
            history.add(home, {**ghost.fields["entry"], "result": "withdrawn", "why": "its hook was killed"})
        if ghost.fields.get("pushes"):
            from a4agent_cli.phone import telling

            telling.withdraw(home, settings.load(home), ghost)


def sweep_in_passing(home: Home) -> None:
    """With no daemon, the next hook has to."""
    if not heartbeat.daemon_pid(home):
        with suppress(Problem, OSError):
            sweep(home)
