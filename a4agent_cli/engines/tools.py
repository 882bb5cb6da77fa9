"""Tool calls as the engines spell them, in our vocabulary. No argument goes unshown."""

import json
from typing import Any

from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Answer, Change, Option, Permission, Query, Question
from a4agent_cli.records import Json

SHELLS = {"bash", "shell", "powershell", "pwsh", "run_shell_command"}
FILE_TOOLS = {"read", "write", "edit", "multiedit", "notebookedit", "read_file", "write_file"}
PATHS = ("file_path", "notebook_path", "filePath", "path")
REASONS = ("justification", "description")
OLD, NEW = "old_string", ("new_string", "content", "new_source")
FOLDERS = ("workdir", "cwd", "directory", "dir_path")
CONTEXT_LINES = 60  # enough to reach from a line of a private key back to its header
INDENT = "  "


def permission(tool: str, arguments: Any) -> Permission:
    """`arguments` is None where the engine would not tell, which leaves nothing to approve."""
    if arguments is None:
        return Permission(tool)
    if not isinstance(arguments, dict):
        return Permission(tool, arguments=_readable(arguments) or "[]", exact_input=arguments)
    exact_input = {key: value for key, value in arguments.items() if key not in REASONS}
    explained = Permission(tool, reason=text_at(arguments, *REASONS), exact_input=exact_input)
    if tool.lower() in SHELLS and (command := text_at(arguments, "command")):
        folder_key = next((key for key in FOLDERS if text_at(arguments, key)), "command")
        others = _others(exact_input, "command", "timeout", folder_key)
        return explained._replace(command=command, arguments=others, folder=text_at(arguments, *FOLDERS))
    path_key = next((key for key in PATHS if text_at(arguments, key)), "")
    if tool.lower() not in FILE_TOOLS or not path_key:
        return Permission(tool, arguments=_readable(arguments) or "{}", exact_input=arguments)
    path = arguments[path_key]
    explained = explained._replace(arguments=_others(exact_input, path_key, "edits", OLD, *NEW))
    if tool.lower().startswith("read"):
        return explained._replace(path=path)
    return explained._replace(changes=(_change(path, arguments),))


def shell_command(tool: str, command: str, *, reason: str = "", folder: str = "") -> Permission:
    """For an engine that tells of a command apart from its tool's arguments."""
    return Permission(tool, command=command, reason=reason, folder=folder, exact_input=command or None)


def file_changes(tool: str, changes: list[Change], exact_input: Any) -> Permission:
    """For an engine that tells of a change as a diff or a patch."""
    return Permission(tool, changes=tuple(changes), exact_input=exact_input if changes else None)


def hunks(unified_diff: str) -> str:
    """The lines of a diff without its headers, which only repeat the path."""
    lines = unified_diff.partition("@@")[2].split("\n")[1:]
    return "\n".join(line for line in lines if line.startswith(("+", "-", " ")))


def brief(tool: str, arguments: Any) -> str:
    """A call in one line, for a task's output."""
    call = permission(tool, arguments)
    subject = call.command or call.path or (call.changes[0].path if call.changes else call.arguments)
    return f"{tool}: " + subject[:200].partition("\n")[0]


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


def permission_output(decision: Json) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def _query(query: Json) -> Query:
    options = (
        Option(each)
        if isinstance(each, str)
        else Option(text_at(each, "label"), text_at(each, "description"))
        for each in query.get("options") or []
    )
    is_multiple = any(query.get(key) for key in ("multiSelect", "multi_select", "multiple"))
    return Query(text_at(query, "question", "title"), tuple(options), is_multiple)


def _others(fields: Json, *shown: str) -> str:
    """Further arguments can matter as much as the command: one may lift the sandbox."""
    others = {key: value for key, value in fields.items() if key not in shown}
    return _readable(
        {key: value for key, value in others.items() if value is not None and value is not False}
    )


def _change(path: str, arguments: Json) -> Change:
    if arguments.keys() & {"edits", OLD, *NEW} == {"content"}:
        return Change(path, kind="write", content=text_at(arguments, "content"))
    diff = "\n".join(map(_diff, arguments.get("edits") or [arguments]))
    return Change(path, diff, "write" if "content" in arguments else "edit")


def _diff(edit: Json) -> str:
    old, new = text_at(edit, OLD), text_at(edit, *NEW)
    if not (old and new):
        return _signed("-", old) + _signed("+", new)
    old_lines, new_lines = old.removesuffix("\n").split("\n"), new.removesuffix("\n").split("\n")
    before = _count_common(old_lines, new_lines)
    after = _count_common(old_lines[before:][::-1], new_lines[before:][::-1])
    lines = [
        *(f"  {line}" for line in old_lines[:before][-CONTEXT_LINES:]),
        *(f"- {line}" for line in old_lines[before : len(old_lines) - after]),
        *(f"+ {line}" for line in new_lines[before : len(new_lines) - after]),
    ]
    return "\n".join(lines)


def _signed(sign: str, text: str) -> str:
    return f"{sign} " + text.removesuffix("\n").replace("\n", f"\n{sign} ") if text else ""


def _count_common(first: list[str], second: list[str]) -> int:
    """How many lines two texts start with alike."""
    differences = (
        count for count, (one, other) in enumerate(zip(first, second, strict=False)) if one != other
    )
    return next(differences, min(len(first), len(second)))


def _readable(value: Any, indent: str = "") -> str:
    """One `key: value` to a line. A value's further lines are indented, so they can't pose as keys."""
    if isinstance(value, dict):
        entries = [
            (f"{key}:" if key.isprintable() else f"{_json(key)}:", each) for key, each in value.items()
        ]
    elif isinstance(value, list):
        entries = [("-", each) for each in value]
    else:
        return indent + _scalar(value).replace("\n", f"\n{indent}")
    lines = []
    for label, each in entries:
        is_block = bool(each) if isinstance(each, dict | list) else isinstance(each, str) and "\n" in each
        text = f"\n{_readable(each, indent + INDENT)}" if is_block else f" {_scalar(each)}"
        lines.append(indent + label + text)
    return "\n".join(lines)


def _scalar(value: Any) -> str:
    """Text goes without quotes, unless it is empty or has spaces at an end that would go unseen."""
    is_plain = isinstance(value, str) and value and (value == value.strip() or "\n" in value)
    return str(value) if is_plain else _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
