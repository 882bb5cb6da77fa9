"""How each engine is joined."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from a4agent_cli import daemon, engines, other_programs
from a4agent_cli.doctor.finding import Finding, broken, ok, warning
from a4agent_cli.engines.protocol import Engine
from a4agent_cli.errors import Problem
from a4agent_cli.install import Entry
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
    installer = engine.installer(home)
    try:
        is_joined = any(entry.ours for entry in installer.entries())
        switch = is_joined and installer.switched_off()
    except Problem as problem:
        return EngineStatus(engine.id, engine.app, True, False, last_heard, str(problem))
    if not is_joined:
        step = _install(engine.id) if engine.is_found() else ""
    elif switch:
        step = f"Hooks are off: see {switch} in {installer.path}"
    elif engine.follower and not daemon.is_running(home):
        step = "a4agent daemon start"
    else:
        step = "" if last_heard else engine.next_step
    return EngineStatus(engine.id, engine.app, engine.is_found(), is_joined, last_heard, step)


def _examine(home: Home, engine: Engine) -> Finding:
    installer, install = engine.installer(home), _install(engine.id)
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
            engine.id, "its entries are incomplete, or for another installation or data folder", install
        )
    if engine.diagnose and (fault := engine.diagnose(home)):
        return broken(engine.id, *fault)
    events = {hook.event for hook in engine.hooks if hook.kind in ("permission", "stop")} | {"Notification"}
    for entry in (entry for entry in entries if not entry.ours and entry.event in events):
        if re.search(OTHER_NOTIFIERS, command := " ".join(entry.argv)):
            cause = f"another notifier runs on {entry.event} too: {headline(command, 80)}"
            return warning(engine.id, cause, f"To be told only once, remove it from {installer.path}")
    return ok(engine.id, "joined")


def _flaw(engine: Engine, ours: list[Entry]) -> str:
    for program in {tuple(entry.argv[: entry.argv.index("hook")]) for entry in ours if entry.argv}:
        try:
            other_programs.output_of(*program, "--version", timeout=30)
        except (Problem, OSError):
            return f"the hook's program does not run: {' '.join(program)}"
    for hook in engine.hooks:
        entries = [entry for entry in ours if entry.event == hook.event]
        if len(entries) > 1:
            return f"{hook.event} has our hook twice"
        for key in (key for key in hook.options if key.startswith("timeout")):
            if any(
                not isinstance(given := each.options.get(key), int | float) or given < hook.options[key]
                for each in entries
            ):
                return f"the {key} of {hook.event} is too short, so the engine would cut the hook off"
    return ""


def _install(engine_id: str) -> str:
    return f"a4agent install-hooks --engine {engine_id}"
