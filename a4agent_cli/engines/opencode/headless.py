"""`opencode run`."""

from a4agent_cli.engines import tools
from a4agent_cli.engines.definition import Progress
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Session
from a4agent_cli.records import Json

REFUSED = "The user rejected permission to use this specific tool call."  # 1.x then gives up, with exit 0


def arguments(resume: Session | None) -> list[str]:
    words = ["run", "--format", "json"]
    if resume:
        words += ["--session", resume.id]
    if resume and resume.permissions:
        words += ["--agent", resume.permissions]
    return words


def read(line: Json) -> Progress:
    kind = line.get("type")
    part = line.get("part", {})
    session = text_at(line, "sessionID")
    if kind == "error":
        return Progress(_error_message(line["error"]), session=session, outcome="failed")
    if kind == "tool_use":
        call = tools.brief(part["tool"], part["state"].get("input"))
        if part["state"].get("error") == REFUSED:
            text = f"It stopped at a permission that it can't ask for: {call}"
            return Progress(text, session=session, outcome="failed")
        return Progress(activity=call, session=session)
    return Progress(text_at(part, "text") if kind == "text" else "", session=session)


def _error_message(error: Json | str) -> str:
    if isinstance(error, str):
        return error
    return text_at(error, "message") or text_at(error.get("data", {}), "message") or text_at(error, "name")
