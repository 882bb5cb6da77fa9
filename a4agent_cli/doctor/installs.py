"""How each engine is joined."""

import base64
import os
import re
import shutil
import sys
from collections.abc import Iterator
from typing import NamedTuple

from a4agent_cli import daemon, engines, other_programs
from a4agent_cli.doctor.finding import Finding, broken, ok, warning
from a4agent_cli.engines.definition import Engine
from a4agent_cli.errors import Problem
from a4agent_cli.install import Installer
from a4agent_cli.install.results import Entry
from a4agent_cli.notice.text import headline
from a4agent_cli.store import sessions
from a4agent_cli.store.home import Home

OTHER_NOTIFIERS = r"(?i)a4phone|ntfy|notif|pushover|telegram|\bbark\b|osascript|toast"


class EngineStatus(NamedTuple):
    id: str
    app: str
    found: bool
    joined: bool
    last_heard: float | None
    step: str  # what is left to the user


def statuses(home: Home) -> list[EngineStatus]:
    heard = sessions.last_heard(home)
    return [_status(home, engine, heard.get(engine.id)) for engine in engines.every()]


def examine(home: Home) -> Iterator[Finding]:
    relevant = [status for status in statuses(home) if status.found or status.joined]
    if not relevant:
        yield warning("engines", "none was found", "a4agent install-hooks --engine ENGINE")
    for status in relevant:
        try:
            yield _examine(home, engines.get(status.id))
        except (Problem, OSError) as problem:
            yield broken(status.id, str(problem), f"Mend that, then run: {_install(status.id)}")


def _status(home: Home, engine: Engine, last_heard: float | None) -> EngineStatus:
    try:
        installer = engine.installer(home)
        is_joined = any(entry.ours for entry in installer.entries())
        step = _step_when_joined(home, engine, installer, last_heard) if is_joined else ""
    except (Problem, OSError) as problem:
        return EngineStatus(engine.id, engine.app, True, False, last_heard, str(problem))
    is_found = engine.is_found()
    if is_found and not is_joined:
        step = _install(engine.id)
    return EngineStatus(engine.id, engine.app, is_found, is_joined, last_heard, step)


def _step_when_joined(home: Home, engine: Engine, installer: Installer, last_heard: float | None) -> str:
    if switch := installer.switched_off():
        return f"Hooks are off: see {switch} in {installer.path}"
    if installer.install(dry_run=True):
        return f"Update its hooks: {_install(engine.id)}"
    if engine.follower and not daemon.is_running(home):
        return "a4agent daemon start"
    return "" if last_heard else engine.next_step


def _examine(home: Home, engine: Engine) -> Finding:
    installer = engine.installer(home)
    install = _install(engine.id)
    entries = installer.entries()
    if not (ours := [entry for entry in entries if entry.ours]):
        return broken(engine.id, "found, but not joined", install)
    if cause := _flaw(engine, ours):
        return broken(engine.id, cause, install)
    if switch := installer.switched_off():
        return broken(
            engine.id, f"hooks are turned off by {switch}", f"Change or remove {switch} in {installer.path}"
        )
    if installer.install(dry_run=True):
        return broken(
            engine.id,
            "its entries are from an earlier version, incomplete, or for another installation",
            install,
        )
    if engine.diagnose and (fault := engine.diagnose(home)):
        return broken(engine.id, *fault)
    events = {hook.event for hook in engine.hooks if hook.kind in ("permission", "stop")} | {"Notification"}
    for entry in (entry for entry in entries if not entry.ours and entry.event in events):
        command = " ".join(entry.argv)
        if re.search(OTHER_NOTIFIERS, command):
            cause = f"another notifier runs on {entry.event} too: {headline(command, 80)}"
            return warning(engine.id, cause, f"To be told only once, remove it from {installer.path}")
    return ok(engine.id, "joined")


def _flaw(engine: Engine, ours: list[Entry]) -> str:
    by_program = {
        tuple(entry.argv[: entry.argv.index("hook")]): entry for entry in ours if "hook" in entry.argv
    }
    for program, entry in by_program.items():
        try:
            other_programs.output_of(*_version_command(program, entry), timeout=30)
        except (Problem, OSError):
            return f"the hook's program does not run: {' '.join(program)}"
    for hook in engine.hooks:
        installed = [entry for entry in ours if entry.event == hook.event and hook.kind in entry.argv]
        if len(installed) > 1:
            return f"{hook.event} has our hook twice"
        timeouts = (key for key in hook.options if key.startswith("timeout"))
        for key in timeouts:
            if installed and not _is_at_least(installed[0].options.get(key), hook.options[key]):
                return f"the {key} of {hook.event} is too short, so the engine would cut the hook off"
    return ""


def _is_at_least(value: object, least: float) -> bool:
    return isinstance(value, int | float) and value >= least


def _version_command(program: tuple[str, ...], entry: Entry) -> list[str]:
    """The entry as its engine would start it, but asking only for our version."""
    if not entry.line:
        return [*program, "--version"]
    before, _, after = entry.line.rpartition(" hook ")
    line = f"{before} --version hook {after}"
    if sys.platform != "win32":
        return ["/bin/sh", "-c", line]
    git = shutil.which("git")
    git_bash = git and shutil.which("bash", path=os.path.join(os.path.dirname(os.path.dirname(git)), "bin"))
    if git_bash and entry.shell == "bash":
        return [git_bash, "-c", line]
    encoded = base64.b64encode(line.encode("utf-16-le")).decode()
    return ["powershell", "-NoProfile", "-NonInteractive", "-EncodedCommand", encoded]


def _install(engine_id: str) -> str:
    return f"a4agent install-hooks --engine {engine_id}"
