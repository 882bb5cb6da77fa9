"""Holds a4agent up at a chosen point, so that a test can settle the order in a race."""

import sys
from contextlib import contextmanager
from unittest import mock

PROGRAM = """
import os, pkgutil, runpy, signal, time
owner = pkgutil.resolve_name("a4agent_cli.{owner}")
function = owner.{name}

def paused(*args, **keywords):
    while not os.path.exists({gate!r}):
        time.sleep(0.02)
    {then}
    return function(*args, **keywords)

owner.{name} = paused
runpy.run_module("a4agent_cli", run_name="__main__")
"""


@contextmanager
def pausing_at(box, function, then="pass"):
    """What is started inside this waits on entering `function`. Yields the call that lets it go on."""
    owner, _, name = function.rpartition(".")
    gate = box.root / "go on"
    source = PROGRAM.format(owner=owner, name=name, gate=str(gate), then=then)
    with mock.patch.object(box, "program", [sys.executable, "-c", source]):
        yield gate.touch
