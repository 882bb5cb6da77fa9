"""OpenCode 1.x. Nearly every call needs the session's directory."""

import os
import re
from contextlib import suppress
from typing import Any

from a4agent_cli.engines import tools
from a4agent_cli.engines.opencode.api import (
    Api,
    Gone,
    ServerEvent,
    decision,
    new_session,
    with_grants,
    with_resources,
)
from a4agent_cli.engines.protocol import joined_text, text_at
from a4agent_cli.errors import Problem
from a4agent_cli.events import Answer, Change, Finished, Permission, Plan, Request, Session
from a4agent_cli.records import Json

KINDS: dict[str, Any] = {
    "server.connected": "connected",
    "permission.asked": "asked",
    "question.asked": "asked",
    "permission.replied": "settled",
    "question.replied": "settled",
    "question.rejected": "settled",
    "session.error": "error",
}


class V1(Api):
    EVENTS = "/global/event"

    def understand(self, event: Json) -> ServerEvent | None:
        name, body = event["payload"]["type"], event["payload"].get("properties", {})
        kind = KINDS.get(name)
        if name == "session.status":
            kind = "ended" if body["status"]["type"] == "idle" else "started"
        if not kind:
            return None
        return ServerEvent(
            kind,
            text_at(body, "sessionID"),
            text_at(event, "directory"),
            text_at(body, "requestID", "id"),
            body,
        )

    def under_way(self) -> list[ServerEvent]:
        server_events = []
        for directory in {session["directory"] for session in self.call("GET", "/experimental/session")}:
            with suppress(Problem):  # one project with a broken config must not silence the others
                busy = self.call("GET", "/session/status", directory=directory)
                server_events += [ServerEvent("started", session, directory) for session in busy]
                for path in ("/permission", "/question") if busy else ():
                    # It goes on listing the requests of a turn that was aborted.
                    listed = (
                        body
                        for body in self.call("GET", path, directory=directory)
                        if body["sessionID"] in busy
                    )
                    server_events += [
                        ServerEvent("asked", body["sessionID"], directory, body["id"], body)
                        for body in listed
                    ]
        return server_events

    def session(self, session_id: str, directory: str) -> tuple[Session, str]:
        info = self.call("GET", f"/session/{session_id}", directory=directory)
        title = "" if info["title"].startswith("New session - ") else info["title"]
        return new_session(session_id, info["directory"], title, text_at(info, "agent")), text_at(
            info, "parentID"
        )

    def request(self, asked: ServerEvent) -> tuple[Request, bool]:
        body = asked.body
        if plan_file := _plan_file(asked):
            text = self._read_plan(plan_file, asked.directory)
            return Plan(text), bool(text)
        if "questions" in body:
            return tools.question(body["questions"]), True
        return with_grants(self._permission(asked), body.get("always") or []), True

    def answer(self, asked: ServerEvent, answer: Answer) -> None:
        if "questions" not in asked.body:
            reason = {"message": tools.denial(answer)} if answer.verdict == "deny" else {}
            reply = {"reply": decision(answer), **reason}
            self.call("POST", f"/permission/{asked.request}/reply", reply, directory=asked.directory)
            return
        answers = [list(choice.labels) or [choice.text] for choice in answer.choices]
        if _plan_file(asked):  # any answer but "No" would approve, so feedback follows as a prompt
            answers = [["Yes" if answer.verdict == "approve" else "No"]]
        self.call("POST", f"/question/{asked.request}/reply", {"answers": answers}, directory=asked.directory)
        if answer.text:
            self.prompt(self.session(asked.session, asked.directory)[0], answer.text)

    def ending(self, ended: ServerEvent) -> Finished:
        messages = self.call("GET", f"/session/{ended.session}/message", limit=1, directory=ended.directory)
        info, parts = (messages[0]["info"], messages[0]["parts"]) if messages else ({}, [])
        if not info.get("error") and info.get("finish") not in (None, "tool-calls"):
            return Finished("success", joined_text(parts))  # any earlier error was overcome, as by compaction
        error = info.get("error") or ended.body.get("error")
        if error and error["name"] != "MessageAbortedError":
            return Finished("failed", text_at(error.get("data", {}), "message") or error["name"])
        # It goes idle after an abort or a bare rejection too, which leave the last message unfinished.
        return Finished("cancelled")

    def prompt(self, session: Session, text: str) -> bool:
        try:
            agent = self.session(session.id, session.cwd)[
                0
            ].permissions  # or a plan session would turn to build
        except Gone:
            return False
        body = {"parts": [{"type": "text", "text": text}], **({"agent": agent} if agent else {})}
        self.call("POST", f"/session/{session.id}/prompt_async", body, directory=session.cwd)
        return True

    def _permission(self, asked: ServerEvent) -> Permission:
        name, metadata = asked.body["permission"], asked.body.get("metadata") or {}
        patterns = "\n".join(asked.body["patterns"])
        if "diff" in metadata:
            return tools.file_changes(name, [Change(patterns, tools.hunks(metadata["diff"]))], metadata)
        if name == "bash":  # the patterns are fragments, which can lack a redirection
            return tools.permission(name, metadata if "command" in metadata else None)
        if not (call := asked.body.get("tool")):
            return Permission(name, arguments=patterns, exact_input=patterns)
        message = self.call(
            "GET", f"/session/{asked.session}/message/{call['messageID']}", directory=asked.directory
        )
        part = next(part for part in message["parts"] if part.get("callID") == call["callID"])
        shown = tools.permission(part["tool"], part["state"].get("input"))
        return with_resources(shown, name, patterns)

    def _read_plan(self, plan_file: str, directory: str) -> str:
        worktree = self.call("GET", "/path", directory=directory)["worktree"]
        with (
            suppress(OSError),
            open(os.path.join(worktree, plan_file), encoding="utf-8", errors="replace") as file,
        ):
            return file.read(1_000_000)
        return ""


def _plan_file(asked: ServerEvent) -> str:
    """Leaving plan mode is asked as a question."""
    first = (asked.body.get("questions") or [{}])[0]
    is_built_in = first.get("header") == "Build Agent" and first.get("custom") is False
    return (
        found[1]
        if is_built_in and (found := re.match(r"Plan at (.+\.md) is complete", first["question"]))
        else ""
    )
