"""What the tests of several engines say in the same words."""

import time
from contextlib import suppress

import psutil
import pytest

from tests.support.waiting import until

QUIET = 2  # seconds in which something that must not happen would have happened


def on(*kinds):
    """Run the test once with each of these engines as its `agent`."""
    return pytest.mark.parametrize("kind", kinds)


def heading(push):
    """The three lines: what the session is about, the kind of event without its gist, and the app."""
    kind_and_gist, app = push["message"].splitlines()[:2]
    return [push["title"], kind_and_gist.partition(" · ")[0], app]


def kinds_pushed(phone):
    """The kind of every push, once a second report of the same event has had time to arrive."""
    time.sleep(QUIET)
    return [heading(push)[1] for push in phone.pushes() if push["title"] != "a4agent"]


def gets_withdrawn(phone, push):
    until(lambda: push not in phone.showing(), f"the withdrawal of {push}")


def hooks_end(box):
    until(lambda: not any(map(_is_hook, box.processes())), "every hook to end")


def _is_hook(process):
    with suppress(psutil.NoSuchProcess):
        return "hook" in process.cmdline()
