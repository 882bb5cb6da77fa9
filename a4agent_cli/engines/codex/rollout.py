"""What Codex tells only in its transcript."""

import json
import os
import re
import time
from contextlib import suppress

from a4agent_cli.engines import transcript
from a4agent_cli.engines.protocol import folder_at, joined_text, text_at
from a4agent_cli.records import Json

FOLDER = folder_at("~/.codex", "CODEX_HOME")
LONGEST_RETRYING = 900


def first_message(path: str) -> str:
    for row in transcript.from_start(path, b'"UserMessage"'):
        if (item := row["payload"].get("item", {})).get("type") == "UserMessage":
            return joined_text(item["content"])
    return ""


def plan(path: str, turn: str) -> str:
    """The plan that this turn proposed, if it did."""
    for row in transcript.from_end(path, b'"event_msg"'):
        event = row["payload"]
        if event.get("turn_id", turn) != turn or event.get("type") == "task_started":
            break
        if (item := event.get("item", {})).get("type") in ("Plan", "CommandExecution", "UserMessage"):
            return text_at(item, "text") if item["type"] == "Plan" else ""
    return ""


def reviews_itself(path: str) -> bool:
    """Whether an automatic reviewer settles approvals, which Codex asks hooks about all the same."""
    for row in transcript.from_end(path, b'"turn_context"'):
        if row.get("type") == "turn_context":
            return row["payload"].get("approvals_reviewer") not in (None, "user")
    with suppress(OSError), open(os.path.join(FOLDER(), "config.toml"), "rb") as file:
        top_level = re.split(rb"(?m)^\s*\[", file.read())[0]
        return bool(re.search(rb"""(?m)^[^#\n]*approvals_reviewer\s*=\s*["']auto_review""", top_level))
    return False


def await_error(path: str, turn: str) -> str:
    """Wait for the turn to end, and return its error. Empty if it went on after all."""
    tail, deadline = transcript.Tail(path), time.monotonic() + LONGEST_RETRYING
    rows = transcript.from_end(path, b'"event_msg"')  # it may be over already
    while os.path.exists(path) and time.monotonic() < deadline:
        for event in (row["payload"] for row in rows):
            if event.get("turn_id") == turn and event.get("type") in ("task_complete", "turn_aborted"):
                return error_text(event.get("error") or {})
            if event.get("turn_id") == turn and event.get("type") == "task_started":
                break
        time.sleep(0.2)
        rows = tail.new_rows(b'"event_msg"')
    return ""


def error_text(error: Json) -> str:
    """For a refused request, Codex's message is the provider's whole JSON body."""
    message = text_at(error, "message")
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(message)["error"]["message"])
    return message
