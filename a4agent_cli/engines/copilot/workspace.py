"""What Copilot tells only in a session's own folder: its name, and the events so far."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from a4agent_cli.engines import engine_process, resuming, transcript
from a4agent_cli.engines.protocol import folder_at, text_at
from a4agent_cli.events import Session
from a4agent_cli.records import Json

APP = "Copilot CLI"
FOLDER = folder_at("~/.copilot", "COPILOT_HOME")
RESTRICTING = (
    *("--deny-tool", "--deny-url", "--available-tools", "--excluded-tools", "--agent", "--plan"),
    *("--disable-mcp-server", "--disable-builtin-mcps", "--disallow-temp-dir", "--secret-env-vars"),
)
LONGEST_WRITING = 2
LONGEST_RETRYING = 900
TURN_GOES_ON_OR_ENDS = ("session.error", "assistant.message", "user.message", "abort", "session.shutdown")


class Workspace:
    def __init__(self, payload: Json) -> None:
        self._payload = payload
        self._id = str(payload["sessionId"])
        self._folder = text_at(payload, "workspace") or os.path.join(FOLDER(), "session-state", self._id)
        self._events = os.path.join(self._folder, "events.jsonl")

    def exists(self) -> bool:
        return os.path.isdir(self._folder)

    def session(self, pid: int) -> Session:
        prompts = (typed(row) for row in transcript.from_start(self._events, b'"user.message"'))
        flags = engine_process.flags(pid)  # none once it has exited, when earlier events have told
        return Session(
            "copilot",
            APP,
            self._id,
            text_at(self._payload, "cwd"),
            title=next(filter(None, prompts), ""),
            name=self._name(),
            restricted_by=resuming.restriction(flags, RESTRICTING) if flags else "",
            pid=pid,
        )

    def catch_up(self, hook_time: float) -> None:
        """Events are written a tenth of a second late. The start of a hook is one of them."""
        deadline = time.monotonic() + LONGEST_WRITING
        while self.exists() and time.monotonic() < deadline:
            newest = next(transcript.from_end(self._events, b'"timestamp"'), None)
            if newest and time_of(newest) >= hook_time:
                return
            time.sleep(0.02)

    def last_words(self) -> str:
        """Of this turn."""
        for row in self._main_agents(b'.message"', "assistant.message", "user.message"):
            if row["type"] == "user.message":
                break
            if text := text_at(row["data"], "content"):
                return text
        return ""

    def was_aborted(self) -> bool:
        latest: Json = next(self._main_agents(b'"type"', "abort", "user.message"), {})
        return latest.get("type") == "abort"

    def open_permission(self) -> Json | None:
        """The latest request's event, unless it is settled. A headless run refuses it at once."""
        settled = set()
        for row in self._latest(b'"permission.', "permission.requested", "permission.completed"):
            if row["type"] == "permission.requested":
                return None if row["data"]["requestId"] in settled else row
            settled.add(row["data"]["requestId"])
        raise LookupError("no request is on record")

    def await_error(self, failed_at: float) -> Json | None:
        """The event of the turn's failure. None if the call that failed is tried again with success."""
        deadline = time.monotonic() + LONGEST_RETRYING
        while os.path.exists(self._events) and time.monotonic() < deadline:
            outcome = None
            for row in self._main_agents(b'"type"', *TURN_GOES_ON_OR_ENDS):
                if time_of(row) < failed_at:
                    break
                outcome = row
            if outcome:
                return outcome if outcome["type"] == "session.error" else None
            time.sleep(0.3)
        return None

    def _latest(self, needle: bytes, *types: str) -> Iterator[Json]:
        return (row for row in transcript.from_end(self._events, needle) if row.get("type") in types)

    def _main_agents(self, needle: bytes, *types: str) -> Iterator[Json]:
        return (row for row in self._latest(needle, *types) if "agentId" not in row)

    def _name(self) -> str:
        with suppress(OSError, ValueError), open(os.path.join(self._folder, "workspace.yaml"), "rb") as file:
            text = file.read()
            if b"\nuser_named: true" in text:
                import yaml

                with suppress(yaml.YAMLError):
                    return text_at(yaml.load(text, yaml.BaseLoader), "name")
        return ""


def typed(event: Json) -> str:
    """The text of a user's message, unless a skill or another agent wrote it."""
    data = event.get("data", {})
    is_injected = "agentId" in event or data.get("source") not in (None, "user")
    return text_at(data, "content") if event.get("type") == "user.message" and not is_injected else ""


def time_of(event: Json) -> float:
    from datetime import datetime

    return datetime.fromisoformat(event["timestamp"].replace("Z", "+00:00")).timestamp()
