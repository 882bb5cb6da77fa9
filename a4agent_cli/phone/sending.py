"""One try at sending an outbox entry. Whether and when to try again is for relay/delivery/."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from a4agent_cli.errors import Problem, PushFailed, QuotaLow
from a4agent_cli.events import LONGEST_WAIT
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import backoff, layout, offers, outbox, quota, subjects, withdrawals
from a4agent_cli.phone.layout import Layout
from a4agent_cli.phone.outbox import Entry
from a4agent_cli.phone.pushes import NORMAL, SILENT, URGENT, Button, Push, new_secret, numbered
from a4agent_cli.phone.transmission import Transmission
from a4agent_cli.store import codes, heartbeat, sessions, tickets
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.phone.ntfy import Ntfy


LEAST_FOR_WITHDRAWING = 5  # messages; the last few are for a request and its tap


def send(ntfy: "Ntfy", entry: Entry, transmission: Transmission) -> None:
    home = ntfy.home
    config = ntfy.config
    if entry.kind in ("response", "expiry"):
        pushes = list(entry.pushes)
    elif entry.kind == "more":
        pushes = _more(ntfy, entry, transmission)
    else:
        pushes = numbered(_notification(home, config, entry), entry.sequence)
        if not (transmission.sent or transmission.is_unconfirmed):
            require_quota(ntfy, len(pushes), spares_reserve=entry.kind == "ending")
        if entry.code and entry.full_text:  # now, since More may be tapped before the push is confirmed
            subjects.save_full_text(home, entry.code, subjects.FullText(entry.heading, entry.full_text))
    transmission.send_all(ntfy, pushes)

    if entry.code and entry.kind in ("ending", "notify-only", "message", "response"):
        _remember(home, config, entry, pushes, transmission.arrived_at)


def prepared(home: Home, entry: Entry) -> Entry:
    """With its buttons' secret and its code. On a full disk, it goes without a code."""
    entry = entry._replace(secret=entry.secret or new_secret())
    with suppress(OSError, Problem):
        if entry.kind == "ending" and not entry.code:
            return entry._replace(code=codes.for_session(home, entry.session))
        if entry.kind in ("notify-only", "message") and not entry.code:
            return entry._replace(code=codes.for_request(home))
    return entry


def withdraw(ntfy: "Ntfy", withdrawal: withdrawals.Withdrawal) -> None:
    """Or decide that it is not worth a message."""
    if withdrawal.server != ntfy.config.server or time.time() - withdrawal.due > LONGEST_WAIT:
        return
    if withdrawal.is_optional and backoff.are_requests_scarce(ntfy.home, ntfy.config):
        return
    today = quota.current(ntfy)
    is_affordable = today.is_ample if withdrawal.is_optional else today.has(LEAST_FOR_WITHDRAWING)
    if is_affordable:
        ntfy.withdraw(withdrawal.topic, withdrawal.sequence)
        quota.spend(ntfy.home, ntfy.config, 1)


def require_quota(ntfy: "Ntfy", messages: int, *, spares_reserve: bool = False) -> None:
    """Raise unless that many can be spent. The buttons that are on the phone already keep one each."""
    today = quota.current(ntfy)
    _warn_once(ntfy.home, ntfy.config, today)
    awaited_taps = (
        sum(bool(ticket.pushed_at) for ticket in tickets.requests(ntfy.home)) if today.is_low else 0
    )
    if not today.has(messages + awaited_taps):
        raise QuotaLow(f"today's messages are used up until {quota.renewal()}", status=429)
    if spares_reserve and today.is_low:
        raise QuotaLow(
            f"only {today.left} of today's messages are left, and those are kept for requests", status=429
        )


def _warn_once(home: Home, config: Config, today: quota.Quota) -> None:
    warnings = quota.warnings(home)
    date = f"phone-{quota.today()}"
    if not today.is_low:
        warnings.remove(date)  # on another address, there may be cause to warn again
        return
    with suppress(OSError):
        # With fewer, the warning would take the place of a request, which then says it itself.
        if today.has(3) and warnings.claim(date):
            outbox.hint(
                home, config, Words(config.language)("quota_low", left=today.left, time=quota.renewal())
            )


def _notification(home: Home, config: Config, entry: Entry) -> list[Push]:
    say = Words(config.language)
    its_layout = Layout(config, entry.heading, entry.code, invites_text=_invites_a_reply(config, entry))
    if entry.kind == "message":
        return [its_layout.cut(entry.detail, NORMAL)]
    if entry.kind == "ending":
        return [_ending(home, config, entry, its_layout)]
    closing = entry.closing or say(
        "come_back_late" if entry.is_deferred or entry.failing_since else "come_back"
    )
    pushes = _notify_only(entry, its_layout, closing, ())
    if pushes[-1].is_cut and _offer_buttons(home, config, entry):
        return _notify_only(entry, its_layout, closing, (_more_button(home, entry, say),))
    return pushes


def _invites_a_reply(config: Config, entry: Entry) -> bool:
    is_plain_command = entry.about.engine == "task"  # so no agent is there to read one
    return entry.kind == "ending" and config.replies and not is_plain_command


def _notify_only(entry: Entry, its_layout: Layout, closing: str, buttons: tuple[Button, ...]) -> list[Push]:
    in_full = its_layout.in_full(entry.detail, closing, buttons) if entry.detail.style == "plan" else []
    return in_full or [its_layout.cut(entry.detail, URGENT, closing, buttons)]


def _ending(home: Home, config: Config, entry: Entry, its_layout: Layout) -> Push:
    say = Words(config.language)
    buttons: tuple[Button, ...] = ()
    if _invites_a_reply(config, entry):
        buttons += (offers.button(home, entry.secret, say("go_ahead"), "go"),)
    if config.phone == "ios":
        buttons += (offers.button(home, entry.secret, say("status"), "status", clears=False),)
    if its_layout.cut(entry.detail, NORMAL, buttons=buttons).is_cut:
        buttons = (_more_button(home, entry, say), *buttons)
    has_buttons = buttons and _offer_buttons(home, config, entry)
    return its_layout.cut(entry.detail, NORMAL, buttons=buttons if has_buttons else ())


def _more_button(home: Home, entry: Entry, say: Words) -> Button:
    return offers.button(home, entry.secret, say("more"), "more", clears=False)


def _offer_buttons(home: Home, config: Config, entry: Entry) -> bool:
    """Returns whether they would work. They need the daemon, since no hook may be there to hear them."""
    if not (entry.secret and entry.code and heartbeat.daemon_pid(home)):
        return False
    with suppress(OSError):
        offers.save(
            home,
            entry.secret,
            offers.Offer("notification", config.topic, entry.created, entry.session, entry.code),
        )
        return True
    return False


def _more(ntfy: "Ntfy", entry: Entry, transmission: Transmission) -> list[Push]:
    """The pushes of a full text; none if it has gone out as a file."""
    its_layout = Layout(ntfy.config, entry.heading, entry.code)
    whole = its_layout.push(entry.full_text, SILENT)._replace(code="")
    if layout.spare_bytes(ntfy.config, whole) >= 0:
        return numbered([whole], entry.sequence)

    # A file can be fetched without a login, so a closed server gets none.
    if not (ntfy.config.token or transmission.sent):
        cover = its_layout.push(Words(ntfy.config.language)("in_the_file"), SILENT)
        text = (
            f"{entry.code} · {entry.heading.title}\n\n{entry.full_text}\n"  # the heading makes it plain text
        )
        try:
            ntfy.upload(cover._replace(sequence=entry.sequence), f"{entry.code}.txt", text)
        except PushFailed as failure:
            failure.may_have_arrived = False
            if failure.status not in (400, 413):  # it takes no files, or none of this size
                raise
        else:
            return []
    return numbered([part._replace(code="") for part in its_layout.parts(entry.full_text)], entry.sequence)


def _remember(home: Home, config: Config, entry: Entry, pushes: list[Push], pushed_at: int) -> None:
    if entry.kind == "message":  # nothing can be answered to it
        subjects.save(home, subjects.Subject("request", entry.code, entry.session, config.topic, pushed_at))
        return
    is_request = entry.kind == "notify-only"
    showing = () if config.phone == "ios" else tuple(push.sequence for push in pushes)  # it can't withdraw
    if is_request:
        sessions.note_notice(home, entry.session)
    else:
        withdrawals.add_outdated(home, entry.session, "ending")
    kind: Literal["notify-only", "ending"] = "notify-only" if is_request else "ending"
    subjects.save(
        home, subjects.Subject(kind, entry.code, entry.session, config.topic, pushed_at, pushes=showing)
    )
