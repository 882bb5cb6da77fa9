"""OpenCode. It has no hooks: the daemon follows its event stream and answers through its API."""

import re

from a4agent_cli import other_programs
from a4agent_cli.engines.definition import Fault, Headless, Launch
from a4agent_cli.engines.opencode import headless, server
from a4agent_cli.engines.opencode.service import Service
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from a4agent_cli.store.home import Home


def _diagnose(home: Home) -> Fault | None:
    try:
        with server.connect(home):
            return None
    except server.NotRunning:
        if _major_version() != 1:
            return None  # the service starts with the next `opencode`
        serve = "opencode serve --port 4096  # then: a4agent opencode connect http://127.0.0.1:4096"
        return Fault("OpenCode 1.x opens no port by itself", serve)
    except Problem as problem:
        return Fault(str(problem), "a4agent opencode connect URL --password-stdin")


def _major_version() -> int:
    if not (program := ENGINE.executable()):
        return 0
    version = re.search(r"(\d+)\.\d+", other_programs.output_of(program, "--version", timeout=60))
    return int(version[1]) if version else 0


def _launch(prompt: str, session: Session | None) -> Launch:
    # On the shared service the daemon would see this run as well, and announce it a second time.
    alone = ["--standalone"] if _major_version() > 1 else []
    return Launch([*headless.arguments(session), *alone], prompt)


ENGINE = Service("opencode", "OpenCode", server.connect, server.saved).engine(
    headless=Headless(_launch, headless.read, reports_success=False),
    next_step="Keep `a4agent daemon` running. For 1.x, see `a4agent opencode connect --help`.",
    diagnose=_diagnose,
)
