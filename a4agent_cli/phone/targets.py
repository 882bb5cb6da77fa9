"""Gathers what routing needs to know from the data folder."""

import time

from a4agent_cli import notice
from a4agent_cli.events import LONGEST_WAIT
from a4agent_cli.phone import outbox, subjects, typed_stop
from a4agent_cli.phone.pushes import TAG
from a4agent_cli.phone.routing import State, Target
from a4agent_cli.phone.subjects import Subject
from a4agent_cli.store import codes, neighbours, sessions, tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home
from a4agent_cli.store.tickets import Ticket


def routing_state(home: Home, config: Config) -> State:
    being_pushed = _sessions_with_an_ending_on_its_way(home)  # first, as these turn into subjects
    waiting = [ticket for ticket in tickets.requests(home) if ticket.channel == config.channel]
    waiting_codes = {ticket.code for ticket in waiting}
    recent = [
        each for each in subjects.on_topic(home, config.topic) if time.time() - each.pushed_at < LONGEST_WAIT
    ]
    past = [each for each in recent if each.kind != "ending" and each.code not in waiting_codes]
    endings = {each.session: each.pushed_at for each in recent if each.kind == "ending"}
    known_sessions = _sessions(home, endings, being_pushed)
    others = _active_neighbours(home, config)
    stop = typed_stop.read(home)
    return State(
        targets=(*map(_waiting_request, waiting), *known_sessions, *map(_past_request, past)),
        replies=config.replies,
        last_ending=subjects.last_ending(home),
        neighbours_pushed_at=others.pushed_at,
        neighbours_codes=others.codes,
        stop_typed_at=stop.server_time,
        working_at_stop=stop.sessions,
    )


def sender(home: Home, config: Config) -> str:
    """The title of a push in our own words. It names the machine where several share the topic."""
    return f"{TAG} @ {notice.host()}" if _active_neighbours(home, config).pushed_at else TAG


def _active_neighbours(home: Home, config: Config) -> neighbours.Neighbours:
    known = neighbours.on_topic(home, config.topic)
    return known if time.time() - known.pushed_at < LONGEST_WAIT else neighbours.Neighbours()


def _waiting_request(ticket: Ticket) -> Target:
    return Target(
        "request",
        ticket.code,
        ticket.session,
        ticket.entry.title,
        ticket=ticket.id,
        step=ticket.step,
        command_labels=ticket.command_labels,
        pushed_at=ticket.pushed_at,
        is_being_pushed=bool(ticket.asked_at and not ticket.pushed_at),
    )


def _past_request(subject: Subject) -> Target:
    is_open_at_the_desk = subject.kind == "notify-only" and bool(subject.pushes)
    return Target(
        "request",
        subject.code,
        subject.session,
        pushed_at=subject.pushed_at,
        ended_at=time.time() if is_open_at_the_desk else subject.ended_at,
        was_answered_by_phone=subject.was_answered_by_phone,
    )


def _sessions_with_an_ending_on_its_way(home: Home) -> set[str]:
    """On a bad link, it may be on the phone long before the server confirms that."""
    endings = (entry for _, entry in outbox.entries(home).items() if entry.kind == "ending")
    return {entry.session for entry in endings if entry.failing_since or not entry.is_deferred}


def _sessions(home: Home, endings: dict[str, int], being_pushed: set[str]) -> list[Target]:
    records = {sessions.key(record.session): record for record in sessions.distinct(home)}
    working = {key for key, record in records.items() if record.is_in_a_turn and record.is_live()}
    its_codes = codes.of_sessions(home) | codes.for_sessions(home, working)
    return [
        Target(
            "session",
            its_codes[key],
            key,
            notice.session_title(record.session),
            pushed_at=endings.get(key, 0),
            is_being_pushed=key in being_pushed,
            is_recent=key in working or time.time() - record.heard_at < LONGEST_WAIT,
            working_since=(record.turn_began or record.heard_at) if key in working else 0,
        )
        for key, record in records.items()
        if key in its_codes
    ]
