"""Notices a "Yes" in Claude Code's own dialog, of which a waiting hook gets no signal."""

import os

from a4agent_cli.engines import transcript
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.store.files import Json


class Dialog:
    def __init__(self, payload: Json) -> None:
        self._payload = payload
        self._path = text_at(payload, "transcript_path")
        if agent := text_at(payload, "agent_id"):
            self._path = os.path.join(self._path.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")
        # Only what is appended from now on can settle it, or a repeated command would match its earlier call.
        self._tail = transcript.Tail(self._path)
        self._calls: list[str] | None = None  # the ids that may be ours, as the payload has none

    def is_answered(self) -> bool:
        if self._calls is None:
            rows = transcript.from_end(self._path, b'"tool_use"')
            self._calls = next(filter(None, map(self._matching_calls, rows)), [])
        is_answered = False
        for row in self._tail.new_rows(b"tool"):
            if fresh := [call for call in self._matching_calls(row) if call not in self._calls]:
                self._calls, is_answered = fresh, False  # rows are written late: that was an earlier call
            is_answered |= any(call in self._calls for call in _started_or_ended(row))
        return is_answered

    def _matching_calls(self, row: Json) -> list[str]:
        calls = (block for block in _blocks(row) if block.get("type") == "tool_use")
        return [
            call["id"]
            for call in calls
            if call["name"] == self._payload["tool_name"] and self._is_ours(call["input"])
        ]

    def _is_ours(self, written: Json) -> bool:
        """The hook's copy of the input may have more keys, and an absolute path for a relative one."""
        given = self._payload.get("tool_input") or {}
        if path := text_at(written, "file_path"):
            absolute = os.path.normpath(os.path.join(text_at(self._payload, "cwd"), os.path.expanduser(path)))
            return absolute == os.path.normpath(text_at(given, "file_path"))
        return all(
            given.get(key) == written[key] for key in written if key in ("command", "url") or key in given
        )


def _started_or_ended(row: Json) -> list[str]:
    return [row.get("toolUseId", ""), *(block.get("tool_use_id", "") for block in _blocks(row))]


def _blocks(row: Json) -> list[Json]:
    content = row["message"].get("content") if isinstance(row.get("message"), dict) else None
    return content if isinstance(content, list) else []
