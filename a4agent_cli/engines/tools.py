"""Tool calls as the engines spell them, in our vocabulary. No argument goes unshown."""

import json
from typing import Any

from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Answer, Option, Permission, Query, Question
from a4agent_cli.store.files import Json

SHELLS = {"bash", "shell", "powershell", "pwsh", "run_shell_command"}
FILE_TOOLS = {"read", "write", "edit", "multiedit", "notebookedit", "read_file", "write_file"}
PATHS = ("file_path", "notebook_path", "filePath", "path")
REASONS = ("justification", "description")
OLD, NEW = "old_string", ("new_string", "content", "new_source")
MOST_LINES = 20_000  # more than is ever shown


def permission(tool: str, arguments: Any) -> Permission:
    """`arguments` is None where the engine would not tell, which leaves nothing to approve."""
    if arguments is None:
        return Permission(tool, "")
    fields = arguments if isinstance(arguments, dict) else {}
    reason = text_at(fields, *REASONS)
    if tool.lower() in SHELLS and (command := text_at(fields, "command")):
        return Permission(tool, command + _others(fields, "command", "timeout", *REASONS), reason=reason)
    if tool.lower() in FILE_TOOLS and (paths := [key for key in PATHS if text_at(fields, key)]):
        change = "\n".join(map(_change, fields.get("edits") or [fields]))
        action = fields[paths[0]] + _others(fields, paths[0], "edits", OLD, *NEW, *REASONS)
        return Permission(tool, action, change, reason)
    return Permission(tool, _json(arguments))


def brief(tool: str, arguments: Any) -> str:
    """A call in one line, for a task's output."""
    return f"{tool}: " + permission(tool, arguments).action[:200].partition("\n")[0]


def question(queries: list[Json]) -> Question:
    if not queries:
        raise LookupError("no questions")
    return Question(tuple(map(_query, queries)))


def answers_in_words(asked: Question, answer: Answer) -> str:
    """For engines whose question tool can only be refused, with the answers as the reason."""
    pairs = (
        f"{query.text} -> {choice.joined()}"
        for query, choice in zip(asked.queries, answer.choices, strict=True)
    )
    return "The user has answered from their phone, so go on without asking again. " + "; ".join(pairs)


def denial(answer: Answer) -> str:
    return answer.text or "The user denied this."


def _query(query: Json) -> Query:
    options = (
        Option(each)
        if isinstance(each, str)
        else Option(text_at(each, "label"), text_at(each, "description"))
        for each in query.get("options") or []
    )
    is_multiple = bool(query.get("multiSelect") or query.get("multiple"))
    return Query(text_at(query, "question", "title"), tuple(options), is_multiple)


def _others(fields: Json, *shown: str) -> str:
    """Further arguments can matter as much as the command: one may lift the sandbox."""
    others = {key: value for key, value in fields.items() if key not in shown and value not in (None, False)}
    return "\n\n" + _json(others) if others else ""


def _change(edit: Json) -> str:
    """Without the lines that stay, which would crowd out those that don't."""
    old, new = (
        text.rstrip("\n").split("\n", MOST_LINES) if text else []
        for text in (text_at(edit, OLD), text_at(edit, *NEW))
    )
    for end in (0, -1):
        while old and new and old[end] == new[end]:
            del old[end], new[end]
    return "\n".join([*(f"- {line}" for line in old), *(f"+ {line}" for line in new)])


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
