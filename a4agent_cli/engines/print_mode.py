"""Headless runs of Claude Code and its relatives."""

from a4agent_cli.engines import resuming, tools
from a4agent_cli.engines.definition import Headless, Launch, Progress
from a4agent_cli.engines.protocol import joined_text, text_at
from a4agent_cli.events import Session
from a4agent_cli.records import Json


def headless(*flags: str, mode_flag: str = "--permission-mode", **mode_spellings: str) -> Headless:
    """A run with the prompt on stdin. `mode_spellings` has modes that hook and flag name differently."""

    def launch(prompt: str, session: Session | None) -> Launch:
        arguments = [*flags, "--output-format", "stream-json"]
        if session:
            resuming.refuse_if_restricted(session)
            mode = mode_spellings.get(session.permissions, session.permissions)
            arguments += ["--resume", session.id]
            if mode:
                arguments += [mode_flag, mode]
        return Launch(arguments, prompt)

    return Headless(launch, _read_stream)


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
