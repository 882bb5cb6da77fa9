"""Records outlive the version that wrote them."""

import json
import random

import pytest

from a4agent_cli import records
from a4agent_cli.desktop.queue import Banner
from a4agent_cli.phone.offers import Offer
from a4agent_cli.phone.outbox import Entry
from a4agent_cli.phone.pushes import Button, Push
from a4agent_cli.phone.subjects import Subject
from a4agent_cli.store import history, sessions
from a4agent_cli.store.locations import Location
from a4agent_cli.store.mail import Letter
from a4agent_cli.store.tickets import Ticket

KINDS = (Ticket, Letter, history.Entry, Entry, sessions.Record, Location, Banner, Offer, Subject)
VALUES = (None, True, 0, 1.5, "", "text", [], [1, "a", None], [[]], {}, {"later": 1})


def test_a_record_comes_back_as_it_was_whatever_has_been_added():
    push = Push("title", "message", 4, "sequence", buttons=(Button("Approve", "body"),))
    entry = Entry("response", 1.5, "sequence", pushes=(push,), location=Location(ancestors=(1, 2)))
    stored = json.loads(json.dumps(records.encode(entry)))
    stored["later"] = stored["pushes"][0]["later"] = stored["location"]["later"] = {"a": 1}
    assert records.decode(Entry, stored) == entry


@pytest.mark.parametrize("kind", KINDS)
def test_any_object_gives_a_record_that_can_be_stored_again(kind):
    rng = random.Random(kind.__name__)
    for _ in range(200):
        record = records.decode(
            kind, {name: rng.choice(VALUES) for name in kind._fields if rng.random() < 0.7}
        )
        assert records.decode(kind, json.loads(json.dumps(records.encode(record)))) == record
        assert None not in record
