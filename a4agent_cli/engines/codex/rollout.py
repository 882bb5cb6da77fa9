"""What Codex tells only in its transcript."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from a4agent_cli.engines import transcript
from a4agent_cli.engines.codex import files
from a4agent_cli.engines.protocol import joined_text, text_at
from a4agent_cli.records import Json

EVENTS = b'"event_msg"'
TURN_START = "task_started"
TURN_COMPLETE = "task_complete"
TURN_ABORTED = "turn_aborted"
TURN_ENDS = (TURN_COMPLETE, TURN_ABORTED)
REVIEW = {"subagent": "review"}
POLL_INTERVAL = 0.2
LONGEST_RETRYING = 900
EDITOR_CONTEXT = r"(?ms)\A.*^## My request(?: for Codex)?:"  # open files and the like, ahead of the prompt
CODEX_PROMPTS = (  # what /init and "clear context and implement" send in the user's name
    "Generate a file named AGENTS.md",
    "A previous agent produced the plan below",
)


def typed_part(prompt: str) -> str:
    if prompt.startswith(CODEX_PROMPTS):
        return ""
    return re.sub(EDITOR_CONTEXT, "", prompt).strip()


def first_message(path: str, thread: str) -> str:
    """The first thing that the user typed: a message, or the objective of a goal."""
    for event in _payloads(transcript.from_start(path, EVENTS)):
        if event.get("type") == "thread_goal_updated":
            return text_at(event["goal"], "objective")
        item = event.get("item", {})
        is_own_message = item.get("type") == "UserMessage" and event.get("thread_id", thread) == thread
        if is_own_message and (typed := typed_part(joined_text(item["content"]))):
            return typed
    return ""


def first_prompt_time(path: str) -> float:
    for start in _payloads(transcript.from_start(path, b'"task_started"')):
        if start.get("type") == TURN_START and trigger(start) != "goal":
            return float(start.get("started_at") or 0)
    return 0


def last_words(path: str) -> str:
    """What the agent said last in the newest turn."""
    for event in _payloads(transcript.from_end(path, EVENTS)):
        if event.get("type") == TURN_START:
            break
        item = event.get("item", {})
        if item.get("type") == "AgentMessage":
            return joined_text(item["content"])
    return ""


def source(path: str) -> object:
    """What started the thread, such as "cli", "exec" or REVIEW."""
    return next(_payloads(transcript.from_start(path, b"")), {}).get("source")


def newest_turn(path: str) -> Json:
    """The event that started it."""
    starts = _payloads(transcript.from_end(path, b'"task_started"'))
    return next((start for start in starts if start.get("type") == TURN_START), {})


def last_turn_event(path: str) -> str:
    """TURN_START while a turn is under way, else how the newest one ended. Empty if there was none."""
    kinds = (text_at(event, "type") for event in _payloads(transcript.from_end(path, EVENTS)))
    return next((kind for kind in kinds if kind in (TURN_START, *TURN_ENDS)), "")


def is_unprompted_round(path: str) -> bool:
    """Whether a goal began the newest turn, and nobody has added a message to it."""
    for event in _payloads(transcript.from_end(path, EVENTS)):
        if event.get("type") == TURN_START:
            return trigger(event) == "goal"
        if event.get("item", {}).get("type") == "UserMessage":
            break
    return False


def plan(path: str, turn: str) -> str:
    """The plan that this turn proposed, if it did."""
    for event in _payloads(transcript.from_end(path, EVENTS)):
        if event.get("turn_id", turn) != turn or event.get("type") == TURN_START:
            break
        item = event.get("item", {})
        if item.get("type") == "Plan":
            return text_at(item, "text")
        if item.get("type") in ("CommandExecution", "UserMessage"):
            break
    return ""


def working_folder(path: str, command: str) -> str:
    """The hook is not told where a command would run. Empty too for one that a script calls."""
    for call in _payloads(transcript.from_end(path, b'"response_item"')):
        if call.get("type") == "function_call":
            with suppress(ValueError, LookupError, TypeError):
                arguments = json.loads(call["arguments"])
                if arguments["cmd"] == command:
                    return text_at(arguments, "workdir")
        elif call.get("type") in ("custom_tool_call", "message"):
            break
    return ""


def reviews_itself(path: str) -> bool:
    """Whether an automatic reviewer settles approvals, which Codex asks hooks about all the same."""
    for row in transcript.from_end(path, b'"turn_context"'):
        if row.get("type") == "turn_context":
            return row["payload"].get("approvals_reviewer") not in (None, "user")
    return files.has_automatic_reviewer()


class Turn:
    """Watches the transcript for the end of one turn, and for the start of the next."""

    def __init__(self, path: str, thread: str, turn: str) -> None:
        self._path = path
        self._thread = thread
        self._was_open = files.is_open(thread)
        self._id = turn
        self._tail = transcript.Tail(path)
        self._end: Json = {}
        self._next: Json = {}
        self._catch_up()

    def await_end(self) -> Json:
        """The event that ended it. Empty if Codex was killed first."""
        deadline = time.monotonic() + LONGEST_RETRYING
        while not (self._end or self._next) and os.path.exists(self._path):
            can_tell = self._was_open or time.monotonic() > deadline  # not every Codex locks its threads
            is_last_look = can_tell and not files.is_open(self._thread)
            time.sleep(POLL_INTERVAL)
            self._read_on()
            if is_last_look:
                break
        return self._end

    def await_next(self, patience: float) -> str:
        """What set off the next turn, such as "user" or "goal". Empty if none begins in time."""
        deadline = time.monotonic() + patience
        while not self.has_next() and time.monotonic() < deadline:
            time.sleep(POLL_INTERVAL)
        return trigger(self._next)

    def has_next(self) -> bool:
        self._read_on()
        return bool(self._next)

    def _catch_up(self) -> None:
        """The turn may be over already."""
        following: Json = {}
        for event in _payloads(self._tail.earlier_rows(EVENTS)):
            is_start = event.get("type") == TURN_START
            if self._ends_it(event):
                self._end = event
            if self._end or (is_start and event.get("turn_id") == self._id):
                self._next = following
                return
            if is_start:
                following = event

    def _read_on(self) -> None:
        for event in _payloads(self._tail.new_rows(EVENTS)):
            if self._ends_it(event):
                self._end = event
            elif event.get("type") == TURN_START and (self._end or trigger(event)):  # not a reviewer's
                self._next = self._next or event

    def _ends_it(self, event: Json) -> bool:
        return event.get("type") in TURN_ENDS and event.get("turn_id") == self._id


def error_text(error: Json) -> str:
    """For a refused request, Codex's message is the provider's whole JSON body."""
    message = text_at(error, "message")
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(message)["error"]["message"])
    return message


def trigger(start: Json) -> str:
    """What set a turn off, such as "user", "goal" or "exec"."""
    return text_at(start.get("turn_attribution") or {}, "turn_trigger")


def _payloads(rows: Iterator[Json]) -> Iterator[Json]:
    return (row["payload"] for row in rows if isinstance(row.get("payload"), dict))
