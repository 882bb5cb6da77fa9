"""`status` and `stop` from the phone, which need the engines."""

import time

from a4agent_cli import engines, session_list
from a4agent_cli.errors import Problem
from a4agent_cli.notice import session_title
from a4agent_cli.notice.session_text import line_about
from a4agent_cli.notice.text import headline
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import incoming, layout, offers, outbox, targets
from a4agent_cli.phone.messages import Text
from a4agent_cli.phone.pushes import new_secret
from a4agent_cli.store import codes, history, log, mail, running, sessions, tickets
from a4agent_cli.store import config as settings
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

STATUS_TITLE = 60
HOOK_START = 10  # seconds that a busy machine may need from a hook's event to its ticket


def run_next(home: Home) -> bool:
    """Returns whether there was one."""
    letter = mail.take(home, mail.COMMANDS)
    if not letter:
        return False
    config = settings.load(home)
    if letter.topic != config.topic:
        return True
    if letter.kind == "status":
        _status(home, config)
    elif letter.kind == "stop":
        _stop(home, config, letter.session)
    else:
        session_list.rows(home)  # which corrects the states that routing goes by
        incoming.route_text(
            home, config, Text(letter.message_id, letter.text, letter.typed_at, letter.server_time)
        )
    return True


def _status(home: Home, config: Config) -> None:
    say = Words(config.language)
    lines = _status_lines(home, say)
    refresh = (offers.status_button(home, new_secret(), config.topic, say("refresh")),)
    push = layout.plain(config, say("no_sessions"), refresh, title=targets.sender(home, config))
    for shown in range(len(lines), 0, -1):  # as many as fit, and the most urgent are first
        left_out = [say("more_sessions", count=len(lines) - shown)] if shown < len(lines) else []
        push = push._replace(message="\n".join([*lines[:shown], *left_out]))
        if layout.spare_bytes(config, push) >= 0:
            break
    outbox.respond(home, config, push)


def _status_lines(home: Home, say: Words) -> list[str]:
    live = [row for row in session_list.rows(home) if row.is_live]
    its_codes = session_list.codes_of(home, live)
    titles = session_list.titles_of(live)
    lines = [
        _status_line(ticket.code, say("state_waiting"), ticket.since, ticket.entry.summary)
        for ticket in tickets.requests(home)
        if ticket.entry.engine == sessions.SCRIPT
    ]
    for row in live:
        state = " ".join([say(f"state_{row.state}"), *(f"({code})" for code in row.request_codes)])
        lines.append(_status_line(its_codes[row.key], state, row.since, titles[row.key]))
    return lines


def _status_line(code: str, state: str, since: float, title: str) -> str:
    return f"{code} · {state} · {session_list.age(time.time() - since)} · {headline(title, STATUS_TITLE)}"


def _stop(home: Home, config: Config, key: str) -> None:
    say = Words(config.language)
    record = sessions.get(home, key)
    if not record:
        outbox.hint(home, config, say("nothing_working"))
        return
    code = codes.for_session(home, key)
    title = session_title(record.session)
    about = history.Entry(record.session.engine, record.session.app, title, "", "stop", "", code)
    in_a_turn = [row.key for row in session_list.rows(home) if row.state in ("working", "waiting")]
    if key not in in_a_turn:
        outbox.hint(home, config, say("not_working", code=code, title=title))
        return
    try:
        outcome = _end_turn(home, record)
    except (Problem, OSError) as problem:
        log.failure(home, "stopping a turn", problem)
        why = line_about(record.session, str(problem), 300)
        history.add(home, about, "not stopped", source="phone", why=why)
        outbox.hint(home, config, say("not_stopped", code=code, title=title, why=why))
        return
    history.add(home, about, "stopped" if outcome == "stopped" else "stop requested", source="phone")
    # It carries the session's code, so that "use make instead" can follow it.
    push = layout.plain(config, say(outcome, code=code, title=title), title=targets.sender(home, config))
    outbox.respond(home, config, push._replace(code=code), code=code, session=key)


def _end_turn(home: Home, record: sessions.Record) -> str:
    """Returns what happened, by its name in ANSWER_WORDS."""
    session = record.session
    key = sessions.key(session)
    if session.task and running.request_stop(home, session.task):
        return "stopped"
    stop = engines.get(session.engine).stop if session.engine in engines.IDS else None
    if not stop:
        _await_staying_hook(home, record)
    takers = [ticket for ticket in tickets.live(home) if ticket.session == key and ticket.takes_stop]
    if not (takers or stop):
        raise Problem(f"{session.app} has no way to be stopped from outside.")

    outcome = "stopped"
    try:
        if stop and stop(home, session) == "requested":
            sessions.request_stop(home, key)
            outcome = "stopped" if takers else "stopping"
    except Problem:
        if not takers:
            raise
    for ticket in takers:
        mail.post(home, ticket.id, mail.Letter("stop"))
    return outcome


def _await_staying_hook(home: Home, record: sessions.Record) -> None:
    """A session names that hook a moment before the hook has its ticket."""
    key = sessions.key(record.session)
    deadline = min(record.heard_at, time.time()) + HOOK_START
    while time.time() < deadline:
        latest = sessions.get(home, key)
        if not (latest and latest.staying_hook) or latest.staying_hook in tickets.ids(home):
            return
        time.sleep(0.05)
