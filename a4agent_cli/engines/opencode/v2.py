"""OpenCode 2.x."""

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
from a4agent_cli.events import Answer, Change, Finished, Permission, Query, Question, Request, Session
from a4agent_cli.records import Json

KINDS: dict[str, Any] = {
    "server.connected": "connected",
    "session.execution.started": "started",
    "permission.asked": "asked",
    "form.created": "asked",
    "permission.replied": "settled",
    "form.replied": "settled",
    "form.cancelled": "settled",
    "session.execution.succeeded": "ended",
    "session.execution.failed": "ended",
    "session.execution.interrupted": "ended",
}


class V2(Api):
    # The filter spares us every token. The greeting always comes, and naming it gets a 400.
    EVENTS = "/api/event?" + "&".join(f"types={name}" for name in KINDS if KINDS[name] != "connected")

    def understand(self, event: Json) -> ServerEvent | None:
        if not (kind := KINDS.get(event["type"])):
            return None
        body = event["data"].get("form", event["data"])
        if kind == "ended":
            body = {**body, "outcome": event["type"].rpartition(".")[2]}
        return ServerEvent(kind, text_at(body, "sessionID"), "", text_at(body, "requestID", "id"), body)

    def under_way(self) -> list[ServerEvent]:
        server_events = []
        for session in self._get("active"):
            server_events.append(ServerEvent("started", session))
            with suppress(Problem):  # one session's fault must not silence the others
                requests = self._get(f"{session}/permission") + self._get(f"{session}/form")
                server_events += [ServerEvent("asked", session, "", body["id"], body) for body in requests]
        return server_events

    def session(self, session_id: str, directory: str) -> tuple[Session, str]:
        info = self._get(session_id)
        session = new_session(session_id, info["location"]["directory"], text_at(info, "title"), "")
        return session, text_at(info, "parentID")

    def request(self, asked: ServerEvent) -> tuple[Request, bool]:
        body = asked.body
        if "fields" not in body:
            return with_grants(self._permission(asked), body.get("save") or []), True
        if body.get("metadata", {}).get("kind") != "question":  # other forms have fields of other types
            return Question((Query(text_at(body, "title")),)), False
        queries = [
            {**field, "question": text_at(field, "description"), "multiple": field["type"] == "multiselect"}
            for field in body["fields"]
        ]
        return tools.question(queries), True

    def answer(self, asked: ServerEvent, answer: Answer) -> None:
        path = f"/api/session/{asked.session}"
        if "fields" not in asked.body:
            # A rejection without a message would end the turn.
            reason = {"message": tools.denial(answer)} if answer.verdict == "deny" else {}
            self.call(
                "POST", f"{path}/permission/{asked.request}/reply", {"decision": decision(answer), **reason}
            )
            return
        answers = {}
        for field, choice in zip(asked.body["fields"], answer.choices, strict=True):
            options = field.get("options") or []
            values = [each["value"] for each in options if each["label"] in choice.labels] or [choice.text]
            answers[field["key"]] = values if field["type"] == "multiselect" else values[0]
        self.call("POST", f"{path}/form/{asked.request}/reply", {"answer": answers})

    def ending(self, ended: ServerEvent) -> Finished:
        outcome = ended.body.get("outcome") or self._get(ended.session).get("outcome")
        last: Json = next(
            iter(self._get(f"{ended.session}/message", type="assistant", order="desc", limit=1)), {}
        )
        if outcome == "failed":
            return Finished("failed", text_at(ended.body.get("error") or last.get("error") or {}, "message"))
        return Finished(
            "success" if outcome == "succeeded" else "cancelled", joined_text(last.get("content"))
        )

    def prompt(self, session: Session, text: str) -> bool:
        try:
            self.call("POST", f"/api/session/{session.id}/prompt", {"text": text})
        except Gone:
            return False
        return True

    def _permission(self, asked: ServerEvent) -> Permission:
        action, source = asked.body["action"], asked.body.get("source") or {}
        resources = "\n".join(asked.body["resources"])
        if files := asked.body.get("metadata", {}).get("files"):
            diff = "\n".join(tools.hunks(file["patch"]) for file in files)
            return tools.file_changes(action, [Change(resources, diff)], files)
        if "messageID" not in source:
            if action == "shell":
                return Permission(action)
            return Permission(action, arguments=resources, exact_input=resources)
        # The resources are fragments, which can lack a `cd` or a redirection.
        content = self._get(f"{asked.session}/message/{source['messageID']}")["content"]
        call = next(item for item in content if item.get("id") == source["id"])
        shown = tools.permission(text_at(call, "name") or action, call["state"].get("input"))
        if shown.tool == action:
            return shown
        return with_resources(shown, action, resources)

    def _get(self, path: str, **query: Any) -> Any:
        return self.call("GET", f"/api/session/{path}", **query)["data"]
