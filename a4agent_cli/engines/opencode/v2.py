"""OpenCode 2.x."""

from contextlib import suppress
from typing import Any, Literal

from a4agent_cli.engines import tools
from a4agent_cli.engines.opencode.api import Api, Gone, ServerEvent, decision, tool_call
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
CHANGE_KINDS: dict[str, Literal["write", "delete"]] = {"added": "write", "deleted": "delete"}


class V2(Api):
    # The filter spares us every token. The greeting always comes, and naming it gets a 400.
    EVENTS = "/api/event?" + "&".join(f"types={name}" for name in KINDS if KINDS[name] != "connected")
    HEALTH = "/api/info"
    MAJOR_VERSION = 2

    def understand(self, event: Json) -> ServerEvent | None:
        if not (kind := KINDS.get(event["type"])):
            return None
        body = event["data"].get("form", event["data"])
        if kind == "ended":
            body = {**body, "outcome": event["type"].rpartition(".")[2]}
        return ServerEvent(kind, text_at(body, "sessionID"), "", text_at(body, "requestID", "id"), body)

    def under_way(self) -> list[ServerEvent]:
        server_events = []
        for session in self.busy(""):
            server_events.append(ServerEvent("started", session))
            with suppress(Problem):  # one session's fault must not silence the others
                requests = self._get(f"{session}/permission") + self._get(f"{session}/form")
                server_events += [ServerEvent("asked", session, "", body["id"], body) for body in requests]
        return server_events

    def busy(self, directory: str) -> list[str]:
        return list(self._get("active"))

    def session(self, session_id: str, directory: str) -> tuple[Session, str]:
        info = self._get(session_id)
        session = Session(self.ENGINE_ID, self.APP, session_id, info["location"]["directory"])
        return session._replace(title=text_at(info, "title")), text_at(info, "parentID")

    def request(self, asked: ServerEvent) -> tuple[Request, bool]:
        body = asked.body
        if "fields" not in body:
            return self._with_grants(self._permission(asked), body.get("save") or []), True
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
            reply = {"decision": decision(answer), **reason}
            self.call("POST", f"{path}/permission/{asked.request}/reply", reply)
            return
        answers = {}
        for field, choice in zip(asked.body["fields"], answer.choices, strict=True):
            options = field.get("options") or []
            values = [each["value"] for each in options if each["label"] in choice.labels] or [choice.text]
            answers[field["key"]] = values if field["type"] == "multiselect" else values[0]
        self.call("POST", f"{path}/form/{asked.request}/reply", {"answer": answers})

    def last_prompt(self, session_id: str, directory: str) -> str:
        return text_at(self._last_message(session_id, "user"), "text")

    def last_words(self, session_id: str, directory: str) -> str:
        return joined_text(self._last_message(session_id).get("content"))

    def interrupt(self, session_id: str, directory: str) -> None:
        self.call("POST", f"/api/session/{session_id}/interrupt")

    def ending(self, ended: ServerEvent) -> Finished:
        outcome = ended.body.get("outcome") or self._get(ended.session).get("outcome")
        last = self._last_message(ended.session)
        if outcome == "failed":
            error = ended.body.get("error") or last.get("error") or {}
            return Finished("failed", text_at(error, "message"))
        text = joined_text(last.get("content"))
        return Finished("success" if outcome == "succeeded" else "cancelled", text)

    def prompt(self, session: Session, text: str) -> bool:
        try:
            self.call("POST", f"/api/session/{session.id}/prompt", {"text": text})
        except Gone:
            return False
        return True

    def _last_message(self, session_id: str, role: str = "assistant") -> Json:
        messages: list[Json] = self._get(f"{session_id}/message", type=role, order="desc", limit=1)
        return messages[0] if messages else {}

    def _permission(self, asked: ServerEvent) -> Permission:
        action = asked.body["action"]
        source = asked.body.get("source") or {}
        resources = "\n".join(asked.body["resources"])
        if files := asked.body.get("metadata", {}).get("files"):
            return tools.file_changes(action, changes(files, asked.body["resources"]), files)
        if "messageID" not in source:
            if action == "shell":
                return Permission(action)
            return Permission(action, arguments=resources, exact_input=resources)
        # The resources are fragments, which can lack a `cd` or a redirection.
        content = self._get(f"{asked.session}/message/{source['messageID']}")["content"]
        call = next(item for item in content if item.get("id") == source["id"])
        return tool_call(action, resources, text_at(call, "name") or action, call["state"].get("input"))

    def _get(self, path: str, **query: Any) -> Any:
        return self.call("GET", f"/api/session/{path}", **query)["data"]


def changes(files: list[Json], resources: list[str]) -> list[Change]:
    """A moved file is listed by its new name. Its old one is among the resources, and heads its patch."""
    names = {file["file"] for file in files}
    unlisted = [resource for resource in resources if resource not in names]
    found = []
    for file in files:
        change = Change(file["file"], tools.hunks(file["patch"]), CHANGE_KINDS.get(file["status"], "edit"))
        header = file["patch"].partition("\n")[0].replace("\\", "/")
        if old_names := [each for each in unlisted if header.endswith((f"/{each}", f" {each}"))]:
            old_name = max(old_names, key=len)
            unlisted.remove(old_name)
            change = change._replace(path=old_name, moved_to=change.path)
        found.append(change)
    return found + [Change(resource) for resource in unlisted]
