"""OpenCode 1.x. Nearly every call needs the session's directory."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, TypeVar

from a4agent_cli.engines import tools
from a4agent_cli.engines.opencode.api import Api, Gone, ServerEvent, decision, tool_call
from a4agent_cli.engines.plans import read_plan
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
    "suggestion.shown": "suggested",  # only Kilo Code has these
}
CHANGE_KINDS: dict[str, Literal["write", "delete"]] = {"add": "write", "delete": "delete"}
LONGEST_STORING = 10

T = TypeVar("T")


class V1(Api):
    EVENTS = "/global/event"
    HEALTH = "/global/health"
    MAJOR_VERSION = 1

    def understand(self, event: Json) -> ServerEvent | None:
        name = event["payload"]["type"]
        body = event["payload"].get("properties", {})
        kind = KINDS.get(name)
        if name == "session.status":
            kind = "ended" if body["status"]["type"] == "idle" else "started"
        if not kind:
            return None
        request = text_at(body, "requestID", "id")
        return ServerEvent(kind, text_at(body, "sessionID"), text_at(event, "directory"), request, body)

    def under_way(self) -> list[ServerEvent]:
        server_events = []
        for directory in {session["directory"] for session in self.call("GET", "/experimental/session")}:
            with suppress(Problem):  # one project with a broken config must not silence the others
                server_events += self._under_way_in(directory)
        return server_events

    def busy(self, directory: str) -> list[str]:
        return list(self.call("GET", "/session/status", directory=directory))

    def session(self, session_id: str, directory: str) -> tuple[Session, str]:
        info = self.call("GET", f"/session/{session_id}", directory=directory)
        title = "" if info["title"].startswith("New session - ") else info["title"]
        session = Session(self.ENGINE_ID, self.APP, session_id, info["directory"], title)
        return session._replace(permissions=text_at(info, "agent")), text_at(info, "parentID")

    def request(self, asked: ServerEvent) -> tuple[Request, bool]:
        body = asked.body
        if plan_file := _plan_file(asked):
            text = self._read_plan(plan_file, asked.directory)
            return Plan(text), bool(text)
        if "questions" in body:
            return tools.question(body["questions"]), True
        return self._with_grants(self._permission(asked), body.get("always") or []), True

    def answer(self, asked: ServerEvent, answer: Answer) -> None:
        if "questions" not in asked.body:
            reason = {"message": tools.denial(answer)} if answer.verdict == "deny" else {}
            reply = {"reply": decision(answer), **reason}
            self.call("POST", f"/permission/{asked.request}/reply", reply, directory=asked.directory)
        elif _plan_file(asked):  # any answer but "No" would approve, so feedback follows as a prompt
            self._answer_question(asked, [["Yes" if answer.verdict == "approve" else "No"]])
            if answer.text:
                session, _ = self.session(asked.session, asked.directory)
                self.prompt(session, answer.text)
        else:
            self._answer_question(asked, [list(choice.labels) or [choice.text] for choice in answer.choices])

    def last_prompt(self, session_id: str, directory: str) -> str:
        for message in reversed(self._last_messages(session_id, directory, 5)):
            if message["info"]["role"] == "user":
                return joined_text([part for part in message["parts"] if not part.get("synthetic")])
        return ""

    def last_words(self, session_id: str, directory: str) -> str:
        return joined_text(self._last_message(session_id, directory)["parts"])

    def interrupt(self, session_id: str, directory: str) -> None:
        self.call("POST", f"/session/{session_id}/abort", directory=directory)

    def ending(self, ended: ServerEvent) -> Finished:
        message = self._last_message(ended.session, ended.directory)
        error = message["info"].get("error")
        if not error and self._is_final(message):  # any earlier error was overcome, as by compaction
            return Finished("success", joined_text(message["parts"]))
        error = error or ended.body.get("error")
        if error and error["name"] != "MessageAbortedError":
            return Finished("failed", text_at(error.get("data", {}), "message") or error["name"])
        # It goes idle after an abort or a bare rejection too, which leave the last message unfinished.
        return Finished("cancelled")

    def prompt(self, session: Session, text: str) -> bool:
        try:
            current, _ = self.session(session.id, session.cwd)
        except Gone:
            return False
        body: Json = {"parts": [{"type": "text", "text": text}]}
        if current.permissions:  # or a plan session would turn to build
            body["agent"] = current.permissions
        self.call("POST", f"/session/{session.id}/prompt_async", body, directory=session.cwd)
        return True

    def _under_way_in(self, directory: str) -> list[ServerEvent]:
        if not (busy := self.busy(directory)):
            return []
        server_events = [ServerEvent("started", session, directory) for session in busy]
        for path in ("/permission", "/question"):
            for body in self.call("GET", path, directory=directory):
                if body["sessionID"] in busy:  # it goes on listing the requests of a turn that was aborted
                    server_events.append(ServerEvent("asked", body["sessionID"], directory, body["id"], body))
        return server_events

    def _answer_question(self, asked: ServerEvent, answers: list[list[str]]) -> None:
        self.call("POST", f"/question/{asked.request}/reply", {"answers": answers}, directory=asked.directory)

    def _last_messages(self, session_id: str, directory: str, count: int) -> list[Json]:
        return list(self.call("GET", f"/session/{session_id}/message", limit=count, directory=directory))

    def _last_message(self, session_id: str, directory: str) -> Json:
        messages = self._last_messages(session_id, directory, 1)
        return messages[0] if messages else {"info": {}, "parts": []}

    def _is_final(self, message: Json) -> bool:
        return message["info"].get("finish") not in (None, "tool-calls")

    def _permission(self, asked: ServerEvent) -> Permission:
        name = asked.body["permission"]
        metadata = asked.body.get("metadata") or {}
        patterns = "\n".join(asked.body["patterns"])
        if "diff" in metadata:
            return tools.file_changes(name, changes(metadata), metadata)
        # The patterns are fragments, which can lack a redirection. The metadata lacks the folder.
        call = asked.body.get("tool")
        if call and (part := once_stored(lambda: self._started_call(asked, call))):
            return tool_call(name, patterns, part["tool"], part["state"].get("input"))
        if call or name == "bash":
            return Permission(name)  # what it would do is unknown, so there is nothing to approve
        return Permission(name, arguments=patterns, exact_input=patterns)

    def _started_call(self, asked: ServerEvent, call: Json) -> Json | None:
        """A call that is still pending has no input."""
        path = f"/session/{asked.session}/message/{call['messageID']}"
        parts: list[Json] = self.call("GET", path, directory=asked.directory)["parts"]
        for part in parts:
            if part.get("callID") == call["callID"] and part["state"]["status"] != "pending":
                return part
        return None

    def _read_plan(self, plan_file: str, directory: str) -> str:
        worktree = self.call("GET", "/path", directory=directory)["worktree"]
        return read_plan(os.path.join(worktree, plan_file))


def once_stored(look: Callable[[], T]) -> T:
    """The event of a tool can come before the server has stored the tool's call."""
    deadline = time.monotonic() + LONGEST_STORING
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return found


def changes(metadata: Json) -> list[Change]:
    """A patch lists its files. An edit or a write has just one."""
    if "files" not in metadata:
        return [Change(metadata["filepath"], tools.hunks(metadata["diff"]))]
    return [
        Change(
            file["filePath"],
            tools.hunks(file["patch"]),
            CHANGE_KINDS.get(file["type"], "edit"),
            text_at(file, "movePath"),
        )
        for file in metadata["files"]
    ]


def _plan_file(asked: ServerEvent) -> str:
    """Leaving plan mode is asked as a question."""
    first = (asked.body.get("questions") or [{}])[0]
    if first.get("header") != "Build Agent" or first.get("custom") is not False:
        return ""
    found = re.match(r"Plan at (.+\.md) is complete", first["question"])
    return found[1] if found else ""
