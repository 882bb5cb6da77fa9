"""What the `permission_suggestions` of Claude Code and its relatives would grant."""

from typing import Any

from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Grant
from a4agent_cli.records import Json

SCOPES: dict[str, Any] = {
    "session": "session",
    "localSettings": "project",
    "projectSettings": "project",
    "userSettings": "everywhere",
    "": "unsaid",
}


def grants_of(suggestion: Json) -> list[Grant]:
    """Empty for a suggestion that we can't put into words, or that would turn approvals off."""
    if not (scope := SCOPES.get(text_at(suggestion, "destination"))):
        return []
    if suggestion["type"] == "setMode":
        return [Grant("edits", scope)] if suggestion.get("mode") == "acceptEdits" else []
    if suggestion["type"] == "addDirectories":
        return [Grant("folder", scope, folder) for folder in suggestion["directories"]]
    if suggestion.get("behavior") != "allow":
        return []
    return [_rule(scope, rule["toolName"], text_at(rule, "ruleContent")) for rule in suggestion["rules"]]


def _rule(scope: Any, tool: str, content: str) -> Grant:
    if not content:
        return Grant("tool", scope, tool)
    return Grant("rule", scope, content if tool == "Bash" else f"{tool}({content})")
