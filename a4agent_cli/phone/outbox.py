"""What is still to be pushed. The daemon works it off, or else a background process."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple

from a4agent_cli import this_process
from a4agent_cli.notice import Detail, Heading
from a4agent_cli.phone.pushes import Push, new_sequence, numbered
from a4agent_cli.store import heartbeat, history, migrations, sessions
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location
from a4agent_cli.store.spool import RecordSpool

if TYPE_CHECKING:
    from a4agent_cli.phone.subjects import FullText

SUPERSEDABLE = "-latest"


class Entry(NamedTuple):
    # An ending, a notify-only request and a script's message are laid out when they are sent.
    # `more` has a full text, and a response, such as a hint, has its pushes ready.
    # So has an expiry, which takes the place of a request that has timed out.
    kind: Literal["ending", "notify-only", "message", "more", "response", "expiry"]
    created: float
    sequence: str  # the same on every try
    session: str = ""
    code: str = ""
    heading: Heading = Heading("", "", "", "")
    detail: Detail = Detail("ending")
    full_text: str = ""
    closing: str = ""  # in place of "come back"
    secret: str = ""  # of its buttons
    pushes: tuple[Push, ...] = ()
    topic: str = ""  # if it is for that topic alone
    about: history.Entry = history.NO_ENTRY
    location: Location = Location()
    is_deferred: bool = False  # until the user leaves
    failing_since: float = 0
    sent: int = 0  # as in Transmission
    is_unconfirmed: bool = False

    @property
    def age(self) -> float:
        return time.time() - self.created


def sequence(home: Home) -> str:
    return new_sequence(home.machine_id())


def add(home: Home, entry: Entry) -> None:
    # An ending that is on its way stays true whatever the session does next.
    is_supersedable = entry.kind == "notify-only" or entry.is_deferred
    entries(home).add(entry, suffix=f"-{entry.session}{SUPERSEDABLE}" if is_supersedable else "")
    if is_supersedable:
        sessions.note_notice(home, entry.session)
    start_worker(home)


def respond(home: Home, config: Config, *pushes: Push, code: str = "", session: str = "") -> None:
    """Queue pushes in our own words. With a code and a session, they invite a reply as an ending does."""
    its_sequence = sequence(home)
    ready = tuple(numbered(list(pushes), its_sequence))
    add(home, Entry("response", time.time(), its_sequence, session, code, pushes=ready, topic=config.topic))


def send_more(home: Home, config: Config, code: str, full_text: "FullText") -> None:
    entry = Entry(
        "more", time.time(), sequence(home), code=code, heading=full_text.heading, full_text=full_text.text
    )
    add(home, entry._replace(topic=config.topic))


def hint(home: Home, config: Config, text: str) -> None:
    """Say something in passing. If that fails, nothing else should."""
    from a4agent_cli.phone import layout

    with suppress(OSError):
        respond(home, config, layout.plain(config, text))


def supersede(home: Home, session: str) -> list[Entry]:
    """Drop, and return, what was kept for a session that has moved on or been looked at."""
    spool = entries(home)
    return [entry for name, entry in spool.items(suffix=f"-{session}{SUPERSEDABLE}") if spool.remove(name)]


def has_entry_of(home: Home, session: str) -> bool:
    return any(entry.session == session for _, entry in entries(home).items())


def start_worker(home: Home) -> None:
    """So that no agent has to wait for the network where no daemon runs."""
    if not heartbeat.daemon_pid(home):
        this_process.start_background_worker(home.path)


def entries(home: Home) -> RecordSpool[Entry]:
    return RecordSpool(home, "outbox", Entry, limit=100, migrate=migrations.outbox_entry)
