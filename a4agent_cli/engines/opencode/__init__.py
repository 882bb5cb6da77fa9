"""OpenCode. It has no hooks: the daemon follows its event stream and answers through its API."""

import os
import re

from a4agent_cli import other_programs
from a4agent_cli.engines import tools
from a4agent_cli.engines.protocol import Engine, Fault, Follower, Headless, Launch, Progress, Relay, text_at
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from a4agent_cli.install import Installer
from a4agent_cli.install.switch import Switch
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

REFUSED = "The user rejected permission to use this specific tool call."  # 1.x then gives up, with exit 0


def _folder() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "opencode")


def _installer(home: Home) -> Installer:
    return Switch(home, "hook.opencode")


def _follower(home: Home, relay: Relay) -> Follower:
    from a4agent_cli.engines.opencode.follower import Sessions

    return Sessions(home, relay)


def _send_reply(home: Home, session: Session, text: str) -> bool:
    from a4agent_cli.engines.opencode import server

    if not _installer(home).entries():  # nobody would follow the turn
        return False
    try:
        api = server.connect(home)
    except Problem:
        return False
    with api:
        return api.prompt(session, text)


def _diagnose(home: Home) -> Fault | None:
    from a4agent_cli.engines.opencode import server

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
    output = (
        other_programs.output_of(program, "--version", timeout=60) if (program := ENGINE.executable()) else ""
    )
    return int(version[1]) if (version := re.search(r"(\d+)\.\d+", output)) else 0


def _launch(prompt: str, session: Session | None) -> Launch:
    # On the shared service the daemon would see this run as well, and announce it a second time.
    alone = ["--standalone"] if _major_version() > 1 else []
    resume = ["--session", session.id] if session else []
    agent = ["--agent", session.permissions] if session and session.permissions else []
    return Launch(["run", "--format", "json", *alone, *resume, *agent], prompt)


def _read(line: Json) -> Progress:
    kind, part, session = line.get("type"), line.get("part", {}), text_at(line, "sessionID")
    if kind == "error":
        error = line["error"]
        message = (
            text_at(error, "message") or text_at(error.get("data", {}), "message") or text_at(error, "name")
        )
        return Progress(message, session=session, outcome="failed")
    if kind == "tool_use":
        call = tools.brief(part["tool"], part["state"].get("input"))
        if part["state"].get("error") == REFUSED:
            return Progress(
                f"It stopped at a permission that it can't ask for: {call}", "", session, "failed"
            )
        return Progress(activity=call, session=session)
    return Progress(text_at(part, "text") if kind == "text" else "", session=session)


ENGINE = Engine(
    "opencode",
    "OpenCode",
    program="opencode",
    folder=_folder,
    installer=_installer,
    follower=_follower,
    headless=Headless(_launch, _read, reports_success=False),
    send_reply=_send_reply,
    next_step="Keep `a4agent daemon` running. For 1.x, see `a4agent opencode connect --help`.",
    diagnose=_diagnose,
)
