"""Reads ntfy's events: a tap, a typed text, or another machine's push."""

import re
from typing import NamedTuple

from a4agent_cli.phone.pushes import SEQUENCE_LENGTH, TAG
from a4agent_cli.records import Json

ANDROID = ("android", "安卓", "アンドロイド", "안드로이드", "ஆண்ட்ராய்டு")  # as the app's translations spell it


class Tap(NamedTuple):
    """A button's body is `owner:secret:choice`. The owner is a request's code or a machine's id."""

    id: str
    body: str
    tapped_at: float  # by the local clock

    @property
    def owner(self) -> str:
        return self.body.partition(":")[0]


class Text(NamedTuple):
    id: str
    body: str
    typed_at: float  # by the local clock
    server_time: int  # in whole seconds. This alone tells what came first
    is_attachment: bool = False


class NeighboursPush(NamedTuple):
    code: str
    server_time: int


def read(event: Json, topic: str, machine: str, clock_offset: float) -> Tap | Text | NeighboursPush | None:
    if event.get("event") != "message":
        return None
    body = event.get("message", "")
    local_time = event["time"] + clock_offset
    if event["topic"] != topic:
        return Tap(event["id"], body, local_time)

    tags = event.get("tags", [])
    if TAG in tags:
        sequence = event.get("sequence_id", "")
        is_neighbours = len(sequence) == SEQUENCE_LENGTH and not sequence.startswith(machine)
        has_a_subject = len(tags) > 1
        return NeighboursPush(tags[1], event["time"]) if is_neighbours and has_a_subject else None
    # People type bare text; a title or tags mark another program's message.
    if tags or event.get("title") or _is_the_apps_test(body, event.get("priority", 3)):
        return None
    return Text(event["id"], body, local_time, event["time"], "attachment" in event)


def _is_the_apps_test(body: str, priority: int) -> bool:
    """In every language, the Android app's test names the app, and has no number but its priority."""
    names_the_app = "ntfy" in body.lower() and any(word in body.lower() for word in ANDROID)
    return names_the_app and re.findall(r"\d+", body) == [str(priority)]
