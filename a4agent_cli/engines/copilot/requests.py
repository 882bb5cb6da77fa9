"""Copilot's requests in our vocabulary, and our answers in its own."""

from a4agent_cli.engines import forms, tools
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Answer, Change, Grant, Permission, Plan, Query, Question, Request
from a4agent_cli.records import Json

# What a request to run a command or change a file may ask for besides.
FURTHER_RIGHTS = ("requestSandboxBypass", "requestSandboxPermissive", "sandboxPathGrant", "warning", "paths")
BOOKKEEPING = ("kind", "toolCallId", "intention", "toolTitle", "toolDescription")
CONSENTS = ("extension-permission-access", "extension-env-access")
UNANSWERABLE = {
    "auto_mode_switch.requested": "A rate limit was reached. Switch to another model?",
    "session_limits_exhausted.requested": "The session has reached its limit. Go on?",
}


def request(event: Json) -> tuple[Request, bool]:
    """What is asked, and whether we can answer it."""
    kind = event["type"]
    data = event["data"]
    if kind == "permission.requested":
        asked = data["permissionRequest"]
        is_for_the_terminal = asked["kind"] in CONSENTS or asked.get("managedApprovalRequired")
        return permission(data), not is_for_the_terminal
    if kind == "elicitation.requested":
        return question(data)
    if kind == "user_input.requested":
        return tools.question([{"question": data["question"], "options": data.get("choices")}]), True
    if kind == "exit_plan_mode.requested":
        text = text_at(data, "planContent", "summary")
        return Plan(text), bool(text) and "interactive" in data["actions"]
    return Question((Query(UNANSWERABLE[kind]),)), False


def question(form: Json) -> tuple[Question, bool]:
    message = text_at(form, "message", "question")
    simple = forms.question(message, form.get("requestedSchema"))
    if not simple:
        return Question((Query(message),)), False
    if len(simple.queries) == 1:  # to skip it would say no more than Deny, and cost a further push
        simple = simple._replace(queries=(simple.queries[0]._replace(is_optional=False),))
    return simple, True


def permission(data: Json) -> Permission:
    asked = data["permissionRequest"]
    shown = data.get("promptRequest", {})  # which may be about a path that the call needs
    further = {key: value for key, value in (asked | shown).items() if key in FURTHER_RIGHTS and value}
    if asked["kind"] == "shell":
        call = tools.permission("bash", {"command": asked["fullCommandText"], **further})
        call = call._replace(folder=text_at(asked, "resolvedWorkingDirectory"))
    elif asked["kind"] == "write":
        change = Change(text_at(asked, "resolvedPath", "fileName"), tools.hunks(asked["diff"]))
        call = tools.file_changes("edit", [change], [change.path, asked["diff"], further])
        if further:
            call = call._replace(arguments=tools.permission("edit", further).arguments)
    elif asked["kind"] == "mcp":
        call = tools.permission(_mcp_tool(asked | shown), asked.get("args") or {})
    else:
        rest = {key: value for key, value in asked.items() if key not in BOOKKEEPING}
        call = tools.permission(asked["kind"], rest | further)
    return call._replace(reason=text_at(asked, "intention"), grants=() if further else _grants(shown))


def answer_to(event: Json, answer: Answer) -> Json:
    """The arguments of the call that settles this request, less its id."""
    kind = event["type"]
    if kind == "permission.requested":
        return {"result": _decision(event["data"], answer)}
    if kind == "elicitation.requested" and answer.verdict == "deny":
        return {"result": {"action": "decline"}}
    if kind == "elicitation.requested":
        return {
            "result": {"action": "accept", "content": forms.content(event["data"]["requestedSchema"], answer)}
        }
    if kind == "user_input.requested":
        (choice,) = answer.choices
        return {"response": {"answer": choice.joined(), "wasFreeform": not choice.labels}}
    if answer.verdict == "deny":
        return {"response": {"approved": False, "feedback": tools.denial(answer)}}
    # The action that Copilot recommends is autopilot, which would go on to approve everything.
    return {"response": {"approved": True, "selectedAction": "interactive"}}


def _grants(shown: Json) -> tuple[Grant, ...]:
    kind = shown.get("kind")
    if kind == "mcp":
        return (Grant("tool", "session", _mcp_tool(shown)),)
    if not shown.get("canOfferSessionApproval"):
        return ()
    if kind == "commands":
        return tuple(Grant("rule", "session", f"{command} *") for command in shown["commandIdentifiers"])
    return (Grant("edits", "session"),) if kind == "write" else ()


def _decision(data: Json, answer: Answer) -> Json:
    if answer.verdict == "approve":
        return {"kind": "approve-once"}
    if answer.verdict == "always":
        scope = ("kind", "commandIdentifiers", "serverName", "toolName")
        approval = {key: value for key, value in data["promptRequest"].items() if key in scope}
        return {"kind": "approve-for-session", "approval": approval}
    return {"kind": "reject", "feedback": tools.denial(answer)}


def _mcp_tool(asked: Json) -> str:
    return f"{asked['serverName']}: {asked['toolName']}"
