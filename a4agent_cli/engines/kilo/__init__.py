"""Kilo Code, a fork of OpenCode 1.x. Its sessions can be followed while its own daemon runs."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from a4agent_cli.engines.definition import Fault, Headless, Launch
from a4agent_cli.engines.opencode import headless, server
from a4agent_cli.engines.opencode.service import Service
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from a4agent_cli.store.files import read_json
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.engines.opencode.api import Api

START = "kilo daemon start"


def _connect(home: Home) -> "Api":
    if daemon := read_json(os.path.join(server.state_folder(), "kilo", "daemon.json")):
        from a4agent_cli.engines.kilo.api import Kilo

        with suppress(Problem, KeyError):  # a killed daemon leaves its file behind
            return server.first_that_answers(daemon["url"], (daemon["username"], daemon["password"]), Kilo)
    raise server.NotRunning("Kilo Code's daemon is not running")


def _diagnose(home: Home) -> Fault | None:
    try:
        with _connect(home):
            return None
    except server.NotRunning as problem:
        return Fault(f"{problem}, and plain `kilo` opens no port", START)


def _launch(prompt: str, session: Session | None) -> Launch:
    # In Kilo's daemon we would hear this run as well, and announce it a second time.
    return Launch(headless.arguments(session), prompt, variables=(("KILO_NO_DAEMON", "1"),))


ENGINE = Service("kilo", "Kilo Code", _connect).engine(
    headless=Headless(_launch, headless.read, reports_success=False),
    next_step=f"Run `{START}` before you open Kilo Code, and keep `a4agent daemon` running.",
    diagnose=_diagnose,
)
