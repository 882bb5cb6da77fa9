"""The daemon's requests in our vocabulary, each with the results that answer it."""

import os
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple

from a4agent_cli.engines import forms, tools
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Answer, Change, Grant, Permission, Query, Question, Request
from a4agent_cli.records import Json

SHELL_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
SHELLS = ("sh", "bash", "zsh")
COMMAND_EXTRAS = ("networkApprovalContext", "additionalPermissions")


class Prompt(NamedTuple):
    what: Request
    result: Callable[[Answer], Json] | None = None  # None where only the terminal can answer


def understand(method: str, params: Json, changes: list[Json]) -> Prompt | None:
    """None if it asks nothing of a person. `changes` are a patch's, which its request does not repeat."""
    try:
        if method == "item/commandExecution/requestApproval":
            return _command(params)
        if method == "item/fileChange/requestApproval":
            return _patch(params, changes)
        if method == "item/permissions/requestApproval":
            return _permissions(params)
        if method == "item/tool/requestUserInput":
            return _question(params["questions"])
        if method == "mcpServer/elicitation/request":
            return _elicitation(params)
        if "approval" not in method.lower():
            return None
    except (LookupError, TypeError, AttributeError, ValueError):
        pass  # Codex waits all the same, so the user must be told
    return Prompt(tools.permission(method, None))


def _approval(what: Permission, *, approve: Json, deny: Json, always: Json | None = None) -> Prompt:
    results = {"approve": approve, "always": always or approve}
    return Prompt(what, lambda answer: results.get(answer.verdict, deny))


def _decision(what: Permission, always: Any) -> Prompt:
    lasting = {"decision": always} if always else None
    return _approval(what, approve={"decision": "accept"}, deny={"decision": "decline"}, always=lasting)


def _command(params: Json) -> Prompt:
    command = _script(text_at(params, "command"))
    arguments = {key: params[key] for key in COMMAND_EXTRAS if params.get(key)}
    if params.get("kind", "command") != "command":
        arguments["kind"] = params["kind"]
    if params.get("environmentId") not in (None, "local"):
        arguments["environment"] = params["environmentId"]
    if not (command or arguments):
        raise LookupError("it does not say what it is for")
    what = tools.permission("Bash", {"command": command, "description": params.get("reason"), **arguments})
    what = what._replace(folder=text_at(params, "cwd"))
    host = text_at(params.get("networkApprovalContext") or {}, "host")
    for decision in params.get("availableDecisions") or []:
        if grant := _grant(decision, host or command):
            return _decision(what._replace(grants=(grant,)), decision)
    return _decision(what, None)


def _script(command_line: str) -> str:
    """Without the system's shell around it. Any other program is the model's choice, and must be seen."""
    words = shlex.split(command_line)
    if len(words) != 3 or words[1] not in ("-c", "-lc"):
        return command_line
    folder, name = os.path.split(words[0])
    is_system_shell = folder in SHELL_FOLDERS and name in SHELLS
    return words[2] if is_system_shell or words[0] == os.environ.get("SHELL") else command_line


def _grant(decision: Any, subject: str) -> Grant | None:
    if decision == "acceptForSession":
        return Grant("rule", "session", subject)
    if isinstance(decision, dict) and "acceptWithExecpolicyAmendment" in decision:
        prefix = decision["acceptWithExecpolicyAmendment"]["execpolicy_amendment"]
        return Grant("rule", "everywhere", f"{shlex.join(prefix)} *")
    return None


def _patch(params: Json, changes: list[Json]) -> Prompt:
    what = tools.file_changes("apply_patch", list(map(_change, changes)), changes)
    paths = [path for each in what.changes for path in (each.path, each.moved_to) if path]
    grants = [Grant("rule", "session", f"edit {path}") for path in paths]
    if root := text_at(params, "grantRoot"):
        what = what._replace(arguments=f"grantRoot: {root}")
        grants.append(Grant("folder", "session", root))
    what = what._replace(reason=text_at(params, "reason"), grants=tuple(grants))
    return _decision(what, "acceptForSession")


def _change(change: Json) -> Change:
    """For a file that comes or goes, the `diff` is its content."""
    kind = change["kind"]
    if kind["type"] == "add":
        return Change(change["path"], _marked("+", change["diff"]), "write")
    if kind["type"] == "delete":
        return Change(change["path"], _marked("-", change["diff"]), "delete")
    return Change(change["path"], tools.hunks(change["diff"]), moved_to=text_at(kind, "move_path"))


def _marked(sign: str, content: str) -> str:
    return "\n".join(sign + line for line in content.splitlines())


def _permissions(params: Json) -> Prompt:
    wanted = {name: value for name, value in params["permissions"].items() if value}
    what = tools.permission("request_permissions", wanted)._replace(
        reason=text_at(params, "reason"),
        folder=text_at(params, "cwd"),
        grants=(Grant("rule", "session", "these permissions"),),
    )
    return _approval(
        what,
        approve={"permissions": wanted, "scope": "turn"},
        always={"permissions": wanted, "scope": "session"},
        deny={"permissions": {}, "scope": "turn"},
    )


def _question(queries: list[Json]) -> Prompt:
    what = tools.question(queries)
    ids = [query["id"] for query in queries]
    if any(query.get("isSecret") for query in queries):  # which must not be typed into a topic
        return Prompt(what)

    def result(answer: Answer) -> Json:
        choices = zip(ids, answer.choices, strict=True)
        return {"answers": {name: {"answers": [choice.joined()]} for name, choice in choices}}

    return Prompt(what, result)


def _elicitation(params: Json) -> Prompt:
    meta = params.get("_meta") or {}
    schema = params.get("requestedSchema") or {}
    if meta.get("codex_approval_kind") == "mcp_tool_call" and not schema.get("properties"):
        return _mcp_tool(params, meta)
    message = f"{params['serverName']}: {text_at(params, 'message', 'title')}"
    what = forms.question(message, schema) if params["mode"] == "form" else None
    if not what:
        return Prompt(Question((Query(message),)))

    def result(answer: Answer) -> Json:
        if answer.verdict != "answer":
            return {"action": "decline"}
        return {"action": "accept", "content": forms.content(schema, answer)}

    return Prompt(what, result)


def _mcp_tool(params: Json, meta: Json) -> Prompt:
    tool = f"mcp__{params['serverName']}__{text_at(meta, 'tool_name', 'tool_title')}"
    what = tools.permission(tool, meta.get("tool_params"))
    if "session" in (meta.get("persist") or ""):  # one scope, or a list of them
        what = what._replace(grants=(Grant("tool", "session", tool),))
    accept = {"action": "accept", "content": None}
    always = accept | {"_meta": {"persist": "session"}}
    return _approval(what, approve=accept, always=always, deny={"action": "decline"})
