"""GitHub Copilot CLI. Its hooks tell of requests and endings. Our extension, where it runs, does it all."""

import os

from a4agent_cli.engines import link, resuming, tools
from a4agent_cli.engines.copilot import extension, hooks, requests, workspace
from a4agent_cli.engines.definition import Engine, Fault, Headless, Launch, Progress
from a4agent_cli.engines.protocol import Detach, text_at
from a4agent_cli.events import Answer, Event, Session, State
from a4agent_cli.install import Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home


class HookFormat:
    def parse(self, home: Home, kind: str, payload: Json) -> Event | Detach | None:
        if "extensionPid" in payload:
            return extension.parse(home, payload)
        if isinstance(payload["timestamp"], str):  # from VS Code, which runs the same file of hooks
            return None
        if "parentAgentId" in payload:  # a subagent's, under a session id of its own
            if "toolResult" not in payload:
                return None
            payload = payload | {"sessionId": payload["parentAgentId"]}  # whose request is then settled
            if not workspace.Workspace(payload).exists():  # it is a subagent too
                return None
        if not hooks.closes(payload) and extension.has_joined(home, payload["sessionId"]):
            return None
        return hooks.parse(kind, payload)

    def render(self, event: Event, answer: Answer) -> Json:
        if event.prompt == "hidden":
            return hooks.render(event, answer)
        return link.steering(answer) or {"result": requests.answer_to(event.raw, answer)}


def _state(home: Home, session: Session) -> State | None:
    """No hook tells of Esc."""
    return "done" if workspace.Workspace({"sessionId": session.id}).was_aborted() else None


def _launch(prompt: str, session: Session | None) -> Launch:
    return Launch(["--output-format", "json", *resuming.arguments(session, "--resume")], prompt)


def _read(line: Json) -> Progress:
    kind = line.get("type")
    data = line.get("data", {})
    if kind == "result":
        return Progress(session=line["sessionId"], outcome="failed" if line["exitCode"] else "success")
    if "agentId" in line:  # a subagent's
        return Progress()
    if kind == "tool.execution_start":
        return Progress(activity=tools.brief(data["toolName"], data.get("arguments")))
    if kind == "session.error":
        return Progress(text_at(data, "message"))
    return Progress(text_at(data, "content") if kind == "assistant.message" else "")


def _installer(home: Home) -> Installer:
    from a4agent_cli.install import plugins
    from a4agent_cli.install.copilot_hooks import hooks_file
    from a4agent_cli.install.own_file import Together

    folder = workspace.FOLDER()
    plugin = os.path.join(os.path.dirname(__file__), "extension.mjs")
    return Together(
        hooks_file(home, "copilot", os.path.join(folder, "hooks", "a4agent.json"), hooks.HOOKS),
        plugins.extension(
            home, "copilot", os.path.join(folder, "extensions", "a4agent", "extension.mjs"), plugin
        ),
    )


def _diagnose(home: Home) -> Fault | None:
    from a4agent_cli.documents.json_document import JsonDocument
    from a4agent_cli.install.user_file import UserFile

    path = os.path.join(workspace.FOLDER(), "settings.json")
    with UserFile(home, path).reading() as text:
        settings = JsonDocument(text)
    if settings.get(("disableAllHooks",)) is True and settings.get(("experimental",)) is not True:
        return Fault("hooks are turned off by disableAllHooks", f"Change or remove it in {path}")
    return None


ENGINE = Engine(
    "copilot",
    workspace.APP,
    program="copilot",
    folder=workspace.FOLDER,
    installer=_installer,
    hooks=hooks.HOOKS,
    hook_format=HookFormat(),
    headless=Headless(_launch, _read),
    state=_state,
    next_step=(
        "Restart it. To approve from the phone as well, start it once as `copilot --experimental`, "
        "and say yes when it asks about the a4agent extension."
    ),
    diagnose=_diagnose,
)
