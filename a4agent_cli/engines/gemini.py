"""Gemini CLI. No hook can approve, so requests are only told. A question is answered by refusing its tool."""

import os

from a4agent_cli.engines import api_errors, engine_process, messages, resuming, tools, transcript
from a4agent_cli.engines.definition import Engine, Fault, Headless, Launch, Progress
from a4agent_cli.engines.plans import read_plan
from a4agent_cli.engines.protocol import Detach, folder_at, joined_text, text_at
from a4agent_cli.events import (
    Activity,
    Answer,
    Change,
    Event,
    Finished,
    Permission,
    Plan,
    Question,
    Session,
    State,
)
from a4agent_cli.install import Hook, Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

USER_FOLDER = folder_at("~", "GEMINI_CLI_HOME")
HOOKS = (  # timeouts are in milliseconds
    Hook("Notification", "permission", {"timeout": 10_000}),
    Hook("BeforeTool", "question", {"timeout": 86_400_000}, "^(ask_user|exit_plan_mode)$"),
    Hook("AfterTool", "activity", {"timeout": 10_000}),
    Hook("BeforeAgent", "prompt", {"timeout": 10_000}),
    Hook("AfterAgent", "stop", {"timeout": 30_000}),
    Hook("SessionEnd", "activity", {"timeout": 10_000}),
)
RESTRICTING = (
    *("--sandbox", "-s", "--policy", "--admin-policy"),
    *("--allowed-mcp-server-names", "--extensions", "-e"),
)
NO_RESPONSE = "[no response text]"


class HookFormat:
    def parse(self, home: Home, kind: str, payload: Json) -> Event | Detach | None:
        name = payload["hook_event_name"]
        pid = int(payload.get("engine_pid") or engine_process.pid())
        session = Session(
            "gemini", "Gemini CLI", str(payload["session_id"]), text_at(payload, "cwd"), pid=pid
        )
        if name == "Notification":
            if kind != "notification":  # the dialog stays hidden until this hook has ended
                return Detach("notification", payload | {"engine_pid": pid})
            what = _dialog(payload["details"])
            may_be_known = not isinstance(what, Permission)  # from BeforeTool, which has its text
            return Event(session, what, "notify-only", may_be_known=may_be_known, terminal_pid=pid)
        if name == "BeforeTool" and payload["tool_name"] == "ask_user":
            return Event(session, _question(payload["tool_input"]["questions"]), "hidden", takes_stop=True)
        if name == "BeforeTool" and payload["tool_name"] == "exit_plan_mode":
            file = os.path.basename(text_at(payload["tool_input"], "plan_filename"))
            plan = read_plan(os.path.join(os.environ.get("GEMINI_PLANS_DIR", ""), file))
            return Event(session, Plan(plan), "notify-only") if plan else None  # it refuses an empty one
        if name == "BeforeAgent":
            flag = resuming.restriction(engine_process.flags(pid), RESTRICTING)
            typed = messages.typed_part(text_at(payload, "prompt"))
            return Event(session._replace(restricted_by=flag), Activity(typed, starts_turn=True))
        if name == "AfterAgent":
            return Event(session, _ending(payload))
        if name == "AfterTool":
            return Event(session, Activity(), takes_stop=True)
        return Event(session, Activity(closes=True)) if name == "SessionEnd" else None

    def render(self, event: Event, answer: Answer) -> Json:
        if not isinstance(event.what, Question) or answer.verdict == "stop":
            return {"continue": False, "stopReason": "Stopped from the phone."}
        return {"decision": "deny", "reason": tools.answers_in_words(event.what, answer)}


def _dialog(details: Json) -> Permission | Question | Plan:
    if details["type"] == "ask_user":
        return Question(())
    if details["type"] == "exit_plan_mode":
        return Plan("")
    if details["type"] == "exec":
        return tools.shell_command("run_shell_command", details["command"])
    if details["type"] == "edit":
        change = Change(details["filePath"], tools.hunks(details["fileDiff"]))
        return tools.file_changes("edit", [change], details["fileDiff"])
    others = {key: value for key, value in details.items() if key not in ("type", "title")}
    return tools.permission(text_at(details, "toolName", "title", "type"), others)


def _question(queries: list[Json]) -> Question:
    yes_or_no = {"options": ["Yes", "No"]}
    return tools.question([query | yes_or_no if query.get("type") == "yesno" else query for query in queries])


def _ending(payload: Json) -> Finished:
    """The payload is the same after a failure, and its text can repeat itself. The transcript is true."""
    if ending := _recorded_ending(text_at(payload, "transcript_path")):
        return ending
    response = text_at(payload, "prompt_response")
    return Finished("failed") if response == NO_RESPONSE else Finished("success", response)


def _recorded_ending(path: str) -> Finished | None:
    for row in transcript.from_end(path, b'"content"'):
        kind = row.get("type")
        text = joined_text(row.get("content"))
        if kind == "error":
            return Finished("failed", api_errors.message_in(text))
        if kind == "info" and text.startswith("Request cancelled"):
            return Finished("cancelled")
        if kind == "gemini":
            return Finished("success", text)
        if kind == "user":
            break
    return None


def _state(home: Home, session: Session) -> State | None:
    """No hook tells of Esc."""
    import glob

    name = f"session-*-{glob.escape(session.id[:8])}.jsonl"
    paths = glob.glob(os.path.join(glob.escape(_folder()), "tmp", "*", "chats", name))
    ending = _recorded_ending(max(paths, key=os.path.getmtime)) if paths else None
    return "done" if ending == Finished("cancelled") else None


def _launch(prompt: str, session: Session | None) -> Launch:
    return Launch(["--output-format", "stream-json", *resuming.arguments(session, "--resume")], prompt)


def _read(line: Json) -> Progress:
    kind = line.get("type")
    if kind == "message" and line["role"] == "assistant":
        return Progress(text_at(line, "content"), is_fragment=bool(line.get("delta")))
    if kind == "tool_use":
        return Progress(activity=tools.brief(line["tool_name"], line.get("parameters")))
    if kind == "result" and line["status"] == "success":
        return Progress(outcome="success")
    if kind == "result":
        return Progress(api_errors.message_in(text_at(line.get("error", {}), "message")), outcome="failed")
    return Progress(session=text_at(line, "session_id"))


def _folder() -> str:
    return os.path.join(USER_FOLDER(), ".gemini")


def _installer(home: Home) -> Installer:
    from a4agent_cli.install.json_hooks import JsonHooks

    path = os.path.join(_folder(), "settings.json")
    return JsonHooks(home, "gemini", path, HOOKS, comments=True, off_switch=(), shell="native")


def _diagnose(home: Home) -> Fault | None:
    from a4agent_cli.documents.json_document import JsonDocument
    from a4agent_cli.install.user_file import UserFile

    path = _installer(home).path
    with UserFile(home, path).reading() as text:
        if JsonDocument(text).get(("hooksConfig", "enabled")) is False:
            return Fault("hooks are turned off by hooksConfig.enabled", f"Change or remove it in {path}")
    return None


ENGINE = Engine(
    "gemini",
    "Gemini CLI",
    program="gemini",
    folder=_folder,
    installer=_installer,
    hooks=HOOKS,
    hook_format=HookFormat(),
    headless=Headless(_launch, _read),
    stop=lambda home, session: "requested",
    state=_state,
    next_step="Restart Gemini CLI.",
    diagnose=_diagnose,
)
