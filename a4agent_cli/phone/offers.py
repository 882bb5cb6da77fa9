"""Buttons that no hook waits on: those of a notification, of `status`, and of "Which one?"."""

import time
from typing import Literal, NamedTuple

from a4agent_cli.phone.pushes import Button
from a4agent_cli.phone.routing import Target
from a4agent_cli.store.home import Home
from a4agent_cli.store.spool import RecordSpool


class Offer(NamedTuple):
    kind: Literal["notification", "status", "which"]
    topic: str
    created: float
    session: str = ""  # that a notification is about
    code: str = ""
    text: str = ""  # what was typed, kept until the user says which candidate it is for
    text_id: str = ""
    is_stop: bool = False
    candidates: tuple[Target, ...] = ()


def save(home: Home, secret: str, offer: Offer) -> None:
    _spool(home).put(_name(secret), offer)


def get(home: Home, secret: str) -> Offer | None:
    return _spool(home).get(_name(secret))


def remove(home: Home, secret: str) -> bool:
    return _spool(home).remove(_name(secret))


def discard_kept_text(home: Home, text_id: str) -> None:
    spool = _spool(home)
    for name, offer in spool.items():
        if offer.kind == "which" and offer.text_id == text_id:
            spool.remove(name)


def button(home: Home, secret: str, label: str, choice: str, *, clears: bool = True) -> Button:
    return Button(label, f"{home.machine_id()}:{secret}:{choice}", clears)


def status_button(home: Home, secret: str, topic: str, label: str) -> Button:
    save(home, secret, Offer("status", topic, time.time()))
    return button(home, secret, label, "status")


def _name(secret: str) -> str:
    """A tap's body comes from outside, so it is never used as a path."""
    return secret.encode(errors="replace").hex()[:64]


def _spool(home: Home) -> RecordSpool[Offer]:
    return RecordSpool(home, "offers", Offer, limit=300)
