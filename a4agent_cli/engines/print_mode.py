"""Headless runs of Claude Code and its relatives, and which sessions may be resumed as one."""

from a4agent_cli.engines import tools
from a4agent_cli.engines.protocol import Headless, Launch, Progress, joined_text, text_at
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from a4agent_cli.records import Json

RESTRICTING = (
    *("--disallowedTools", "--disallowed-tools", "--exclude-tools", "--tools", "--core-tools", "--sandbox"),
    *("--settings", "--setting-sources", "--strict-mcp-config", "--agent", "--permission-prompt-tool"),
)
UNREADABLE = "?"  # in place of such a flag, where the command line can't be read


def headless(*flags: str, mode_flag: str = "--permission-mode", **mode_spellings: str) -> Headless:
    """A run with the prompt on stdin. `mode_spellings` has modes that hook and flag name differently."""

    def launch(prompt: str, session: Session | None) -> Launch:
        arguments = [*flags, "--output-format", "stream-json"]
        if session:
            refuse_if_restricted(session)
            mode = mode_spellings.get(session.permissions, session.permissions)
            arguments += ["--resume", session.id]
            if mode:
                arguments += [mode_flag, mode]
        return Launch(arguments, prompt)

    return Headless(launch, _read_stream)


def refuse_if_restricted(session: Session) -> None:
    """A resumed run must not be allowed more than the session was."""
    if session.restricted_by == UNREADABLE:
        raise Problem("the session's command line could not be read, so a resumed run might lack its limits.")
    if session.restricted_by:
        raise Problem(
            f"the session was started with {session.restricted_by}, which a resumed run would lack."
        )


def _read_stream(line: Json) -> Progress:
    """One line of `--output-format stream-json`."""
    session = text_at(line, "session_id")
    if line.get("type") == "result":
        return Progress(
            text_at(line, "result"), session=session, outcome="failed" if line.get("is_error") else "success"
        )
    if line.get("type") != "assistant" or line.get("parent_tool_use_id"):
        return Progress(session=session)
    content = line["message"]["content"]
    calls = (
        tools.brief(block["name"], block.get("input")) for block in content if block.get("type") == "tool_use"
    )
    return Progress(joined_text(content), "\n".join(calls), session)
