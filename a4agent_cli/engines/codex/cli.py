"""Codex's command line: headless runs, replies, and asking whether it trusts our hooks."""

import json
from contextlib import suppress

from a4agent_cli import other_programs
from a4agent_cli.engines.codex import files
from a4agent_cli.engines.codex.app_server import CLIENT
from a4agent_cli.engines.codex.rollout import error_text
from a4agent_cli.engines.definition import Fault, Launch, Progress
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

TRUST_STEP = 'Restart Codex and choose "Trust all and continue", or review the hooks with /hooks.'
HOOKS_QUERY = (
    {"id": 1, "method": "initialize", "params": {"clientInfo": CLIENT}},
    {"method": "initialized"},
    {"id": 2, "method": "hooks/list", "params": {}},
)


def launch(prompt: str, session: Session | None) -> Launch:
    # A resumed session keeps its own sandbox, and its folder was accepted when it began.
    resume = ["--skip-git-repo-check", "resume", session.id] if session else []
    return Launch(["exec", "--json", *resume, "-"], prompt)


def read(line: Json) -> Progress:
    kind = line.get("type")
    item = line.get("item", {})
    if kind == "turn.completed":
        return Progress(outcome="success")
    if kind == "turn.failed":
        return Progress(error_text(line["error"]), outcome="failed")
    if kind == "item.completed" and item.get("type") == "agent_message":
        return Progress(item["text"])
    if kind == "item.started":
        return Progress(activity=text_at(item, "command", "tool", "type"))
    return Progress(session=text_at(line, "thread_id"))


def queue(thread: str, text: str) -> None:
    """Text for an open thread, which gets it once a turn has ended without being interrupted."""
    import shutil

    if not (codex := shutil.which("codex")):
        raise Problem("`codex` is not on PATH.")
    other_programs.output_of(codex, "queue", "--resume", "--thread", thread, f"--message={text}", timeout=60)


def diagnose(home: Home) -> Fault | None:
    from a4agent_cli.install.command import is_ours, split_line

    ours = [hook for hook in _listed_hooks() if is_ours(split_line(text_at(hook, "command"), "native"))]
    if not ours:
        return Fault(
            "Codex does not list the hooks, so it never runs them",
            "Upgrade Codex, and see that neither config.toml nor requirements.toml turns hooks off.",
        )
    if any(hook["trustStatus"] not in ("trusted", "managed") for hook in ours):
        return Fault("Codex does not trust the hooks yet, so it skips them", TRUST_STEP)
    if not all(hook["enabled"] for hook in ours):
        return Fault("some of the hooks are disabled in Codex", "Enable them with /hooks in Codex.")
    return None


def _listed_hooks() -> list[Json]:
    """Codex alone knows its trust hashes. Without the program, any record of trust has to do."""
    import shutil
    import subprocess
    import threading

    codex = shutil.which("codex")
    if not codex:
        status = "trusted" if b"trusted_hash" in files.config() else "untrusted"
        return [{"command": "a4agent hook", "trustStatus": status, "enabled": True}]
    with subprocess.Popen(
        [codex, "app-server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=files.FOLDER(),
    ) as server:
        assert server.stdin and server.stdout
        watchdog = threading.Timer(15, server.terminate)
        watchdog.start()
        try:
            with suppress(OSError, ValueError, LookupError):
                server.stdin.write(b"".join(json.dumps(each).encode() + b"\n" for each in HOOKS_QUERY))
                server.stdin.flush()
                for message in map(json.loads, server.stdout):
                    if message.get("id") == 2:
                        return list(message["result"]["data"][0]["hooks"])
        finally:
            watchdog.cancel()
    raise Problem("`codex app-server` did not list its hooks. Upgrade Codex.")
