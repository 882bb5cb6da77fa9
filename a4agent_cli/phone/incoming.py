"""Deals with what comes from the phone. Every listening process hears it, and the first does the work."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from a4agent_cli.errors import PushFailed
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import messages, offers, outbox, replies, routing, subjects, targets, typed_stop, which
from a4agent_cli.phone.coverage import LOOK_BACK
from a4agent_cli.phone.messages import Tap, Text
from a4agent_cli.phone.routing import RECENT, AskWhich, Command, Deliver, Refusal, Target
from a4agent_cli.store import config as settings
from a4agent_cli.store import mail, neighbours, sessions, tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.files import lock, read_json, write_json
from a4agent_cli.store.home import MACHINE_ID_LENGTH, Home
from a4agent_cli.store.mail import Letter

FILE = "routed.json"
IDS_KEPT = 1000
SEARCH_PATIENCE = 8
SEARCH_MARGIN = 20
CACHE_LIFETIME = 12 * 3600


def handle_text(
    home: Home, channel: tuple[str, str], text: Text, *, is_quiet: bool, has_missed_nothing: bool
) -> None:
    """`is_quiet` leaves a refusal unsaid. `has_missed_nothing`: the last hour has been heard up to it."""
    with _once(home, text.id) as is_first:
        config = settings.load(home)
        if not is_first or config.channel != channel:
            return
        _search_for_neighbours(home, config, text, has_missed_nothing)
        if routing.is_stop(text.body):
            typed_stop.note(home, text.server_time)
        if routing.command_in(text.body) == "stop":  # only the engines know for sure who is working
            letter = Letter(
                "text",
                message_id=text.id,
                text=text.body,
                typed_at=text.typed_at,
                server_time=text.server_time,
            )
            _post_command(home, config, letter)
        else:
            route_text(home, config, text, is_quiet=is_quiet)


def route_text(home: Home, config: Config, text: Text, *, is_quiet: bool = False) -> None:
    route = routing.route(text, targets.routing_state(home, config))
    if mail.is_taken(home, text.id):  # whoever routed it first ended before noting that
        return
    is_old = time.time() - text.typed_at > RECENT
    if isinstance(route, Deliver):
        route = _deliver(home, config, route, text)
    elif is_old and isinstance(route, Command | AskWhich):
        route = Refusal("too_old")
    elif isinstance(route, Command):
        route = _run(home, config, route)
    elif isinstance(route, AskWhich):
        which.ask(home, config, route, text)
    is_worth_saying = not is_quiet and (config.replies or not is_old)
    if isinstance(route, Refusal) and is_worth_saying:
        _refuse(home, config, route)


def handle_tap(home: Home, channel: tuple[str, str], tap: Tap) -> None:
    """A tap on a button that no hook waits on."""
    owner, _, rest = tap.body.partition(":")
    secret, _, choice = rest.partition(":")
    if len(owner) != MACHINE_ID_LENGTH:
        return
    with _once(home, tap.id) as is_first:
        config = settings.load(home)
        if not is_first or config.channel != channel:
            return
        if owner != home.machine_id():
            _, _, text_id = choice.partition(".")
            offers.discard_kept_text(home, text_id)  # the user has given it to another machine
            return
        refusal = None
        if time.time() - tap.tapped_at <= RECENT:
            refusal = _take_offer(home, config, tap, secret, choice)
        elif choice not in ("status", "more") and offers.get(home, secret):
            refusal = Refusal("too_old")  # the tap cleared its push, so it looks delivered
        if refusal:
            _refuse(home, config, refusal)


def forward_tap(home: Home, tap: Tap) -> None:
    """Pass a tap on to the request that it is for, whose own connection may be down."""
    for ticket in tickets.requests(home):
        if ticket.code == tap.owner:
            mail.post(home, ticket.id, Letter("tap", message_id=tap.id, text=tap.body[:100]))


def has_handled_any_since(home: Home, moment: float) -> bool:
    """Has the user typed anything, whichever process heard it?"""
    with suppress(FileNotFoundError):
        return os.path.getmtime(home.file(FILE)) >= moment
    return False


@contextmanager
def _once(home: Home, message_id: str) -> Iterator[bool]:
    """Yields whether the message is new. It is noted afterwards, so being killed can't lose it."""
    path = home.file(FILE)
    if message_id in read_json(path).get("ids", []):
        yield False
        return
    with lock(path + ".lock", timeout=SEARCH_PATIENCE + 2):
        handled = read_json(path).get("ids", [])
        yield message_id not in handled
        if message_id not in handled:
            write_json(path, {"ids": [*handled, message_id][-IDS_KEPT:]})


def _search_for_neighbours(home: Home, config: Config, text: Text, has_missed_nothing: bool) -> None:
    """Another machine may have pushed before we began to listen."""
    from a4agent_cli.phone.ntfy import Ntfy

    searched_until = neighbours.on_topic(home, config.topic).searched_until
    unsearched = text.typed_at - searched_until
    if unsearched < routing.READING_TIME:
        return
    if has_missed_nothing and time.time() - searched_until < LOOK_BACK:
        neighbours.note_search(home, config.topic, text.typed_at)
        return
    began = time.time()
    try:
        with Ntfy(home, config, patience=SEARCH_PATIENCE) as ntfy:
            events = ntfy.poll(max(searched_until - SEARCH_MARGIN, began - CACHE_LIFETIME))
    except PushFailed:
        return  # what the streams have shown so far has to do
    machine = home.machine_id()
    for event in events:
        heard = messages.read(event, config.topic, machine, clock_offset=0)
        if isinstance(heard, messages.NeighboursPush):
            neighbours.note_push(home, config.topic, heard.code, heard.server_time)
    neighbours.note_search(home, config.topic, began)


def _deliver(home: Home, config: Config, route: Deliver, text: Text) -> Refusal | None:
    target = route.target
    if target.kind == "request":
        if target.ticket not in (ticket.id for ticket in tickets.requests(home)):
            return Refusal("gone", target.code)
        mail.post(home, target.ticket, Letter("text", id=text.id, text=route.text, step=target.step))
        return None
    letter = Letter("reply", id=text.id, text=route.text, typed_at=text.typed_at, topic=config.topic)
    refusal = replies.post(home, config, target.session, letter)
    return Refusal(refusal) if refusal else None


def _run(home: Home, config: Config, command: Command) -> Refusal | None:
    target = command.target
    if command.name == "help":
        outbox.hint(home, config, Words(config.language)("help_text"))
    elif command.name == "status":
        _post_command(home, config, Letter("status"))
    elif target and command.name == "stop":
        _post_command(home, config, Letter("stop", session=target.session))
    elif target and target.ticket:
        mail.post(home, target.ticket, Letter("more"))
    elif target and (full_text := subjects.full_text(home, target.code)):
        outbox.send_more(home, config, target.code, full_text)
    else:
        return Refusal("nothing_more")
    return None


def _post_command(home: Home, config: Config, letter: Letter) -> None:
    """Commands that need the engines are run by the daemon, or by the background process."""
    mail.post(home, mail.COMMANDS, letter._replace(topic=config.topic))
    outbox.start_worker(home)


def _take_offer(home: Home, config: Config, tap: Tap, secret: str, choice: str) -> Refusal | None:
    offer = offers.get(home, secret)
    if not offer or offer.topic != config.topic:
        return Refusal("too_late")
    if choice == "status":
        return _run(home, config, Command("status"))
    if offer.kind == "which":
        return _take_pick(home, config, offer, secret, choice.partition(".")[0])

    session = sessions.get(home, offer.session)
    if not session or max(session.turn_began, session.ended_at) > offer.created:
        return Refusal("too_late")
    target = Target("session", offer.code, offer.session)
    if choice == "more":
        return _run(home, config, Command("more", target))
    reply_id = secret  # so that a double tap makes one reply
    if choice != "go" or mail.is_taken(home, reply_id):
        return Refusal("too_late")
    words = Words(config.language)("go_ahead")
    return _deliver(home, config, Deliver(target, words), Text(reply_id, words, tap.tapped_at + 1, 0))


def _take_pick(home: Home, config: Config, offer: offers.Offer, secret: str, index: str) -> Refusal | None:
    by_index = {str(number): target for number, target in enumerate(offer.candidates)}
    if index not in by_index or time.time() - offer.created > RECENT:
        return Refusal("too_late")
    target = by_index[index]
    if offer.is_stop:
        refusal = _run(home, config, Command("stop", target))
    else:
        text = Text(offer.text_id, offer.text, offer.created, 0)
        refusal = _deliver(home, config, Deliver(target, offer.text), text)
    if not refusal:  # otherwise the text is kept for another of the buttons
        offers.remove(home, secret)
    return refusal


def _refuse(home: Home, config: Config, refusal: Refusal) -> None:
    outbox.hint(home, config, Words(config.language)(refusal.reason, code=refusal.code))
