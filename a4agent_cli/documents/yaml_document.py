"""A YAML list, edited by the spans of its nodes. Nothing is constructed, so any tag may appear."""

import json
import re
from typing import Any

import yaml
from yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from a4agent_cli.documents import Document, Keys, holds, newline_of, unique_keys
from a4agent_cli.errors import Unfit

EMPTY = "[]"


class YamlDocument(Document):
    """It can add an item to the outermost list, and replace or delete an item of any list."""

    def __init__(self, text: str) -> None:
        super().__init__(text if _compose(text) else text + EMPTY + newline_of(text))

    def _parse(self, text: str) -> Any:
        root = _compose(text)
        if not isinstance(root, SequenceNode):
            raise Unfit("it does not hold a YAML list")
        return _plain(root)

    def _text_with(self, keys: Keys, value: Any) -> str:
        text, parent = self._text, self._node(keys[:-1])
        if holds(self.get(keys[:-1]), keys[-1]):
            old = self._node(keys)
            new = _flow(value) if old.flow_style else self._block(value, old.start_mark.column)
            return text[: old.start_mark.index] + new + text[_end(text, old) :]
        start, end, column = parent.start_mark.index, parent.end_mark.index, parent.start_mark.column
        if not parent.flow_style:
            return f"{text[:end]}{' ' * column}{self._block([value], column)}{newline_of(text)}{text[end:]}"
        if parent.value:
            end = parent.value[-1].end_mark.index
            return f"{text[:end]}, {_flow(value)}{text[end:]}"
        if text[start - column : end] == EMPTY:
            return text[:start] + self._block([value], column) + text[end:]
        return text[: start + 1] + _flow(value) + text[start + 1 :]

    def _text_without(self, keys: Keys) -> str:
        text, parent, item = self._text, self._node(keys[:-1]), self._node(keys)
        before, after = text[: item.start_mark.index], text[_end(text, item) :]
        if parent.flow_style:
            after, commas = re.subn(r"\A\s*, ?", "", after)
            return (before if commas else re.sub(r",\s*\Z", "", before)) + after
        before = before[: before.rindex("-")]
        if len(parent.value) == 1:
            return before + EMPTY + after
        return before.rstrip(" ") + re.sub(r"\A[ \t]*(\r?\n)?", "", after)

    def _node(self, keys: Keys) -> Any:
        node: Any = _compose(self._text)
        for key in keys:
            node = node.value[key] if isinstance(key, int) else {k.value: v for k, v in node.value}[key]
        return node

    def _block(self, value: Any, column: int) -> str:
        lines = yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=2**16).splitlines()
        return (newline_of(self._text) + " " * column).join(lines)


def _compose(text: str) -> Node | None:
    try:
        root: Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            cause = f"line {error.problem_mark.line + 1}: {error.problem}"
        raise Unfit(f"it is not valid YAML ({cause})") from error
    return root


def _plain(node: Node) -> Any:
    """Lists, dicts and strings. Every scalar is taken as the text that it has."""
    if isinstance(node, SequenceNode):
        return [_plain(item) for item in node.value]
    if isinstance(node, MappingNode):
        return unique_keys([(str(_plain(key)), _plain(value)) for key, value in node.value])
    return node.value


def _end(text: str, node: Any) -> int:
    """Where a node's last value ends. The mark of a block itself lies past the comments that follow."""
    while not isinstance(node, ScalarNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _flow(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
