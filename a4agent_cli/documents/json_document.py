"""JSON that may have comments, edited by the spans of its syntax tree so that other bytes stay put."""

import json
import re
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser

from a4agent_cli.documents import TOO_DEEP, Document, Keys, holds, nest, newline_of, unique_keys
from a4agent_cli.errors import Unfit

MAX_TREE_DEPTH = 200  # an object takes two levels of the tree
GRAMMAR = Language(tree_sitter_json.language())


class JsonDocument(Document):
    def __init__(self, text: str) -> None:
        self._newline = newline_of(text)
        self.was_blank = not _members(_tree(text.encode()))
        super().__init__(text + "{}" + self._newline if self.was_blank else text)

    def make_blank(self) -> None:
        """Take out the braces that a blank file was given, if nothing is in them."""
        self._text = re.sub(r"^\{\}\r?\n\Z", "", self._text, flags=re.MULTILINE)

    def first_comment_line(self) -> int | None:
        source = self._text.encode()
        comments = _comments(_tree(source))
        return source.count(b"\n", 0, comments[0].start_byte) + 1 if comments else None

    def _parse(self, text: str) -> Any:
        source = bytearray(text.encode())
        for comment in _comments(_tree(bytes(source))):
            span = slice(comment.start_byte, comment.end_byte)
            source[span] = re.sub(rb"[^\n]", b" ", source[span])  # line numbers stay true
        if not source.strip():
            return {}
        try:
            data = json.loads(source.decode(), object_pairs_hook=unique_keys, parse_constant=_refuse)
        except ValueError as error:
            raise Unfit(f"it is not valid JSON ({error})") from error
        if not isinstance(data, dict):
            raise Unfit("it does not hold a JSON object")
        return data

    def _text_with(self, keys: Keys, value: Any) -> str:
        source = self._text.encode()
        root = _root(source)
        for depth, key in enumerate(keys):
            if not holds(self.get(keys[:depth]), key):
                container = _value(_find(source, root, keys[:depth]))
                addition = nest(keys[depth:], value)
                return self._append(source, root, container, addition).decode()
        old = _value(_find(source, root, keys))
        return _splice(source, old.start_byte, old.end_byte, _dumps(value).encode()).decode()

    def _append(self, source: bytes, root: Node, container: Node, addition: Any) -> bytes:
        """Add the one member of `addition` at the end of `container`, laid out like its neighbours."""
        members = _members(container)
        *_, last, closer = container.children
        start = end = _end(source, last)
        outer = _indent(source, container)
        step = (_indent(source, _members(root)[0]) if _members(root) else "") or "  "
        if _is_one_line(source, container if members else root):
            new = (" " if members else "") + _dumps(addition)[1:-1]
        else:
            indent = _indent(source, members[-1]) if members else outer + step
            lines = _dumps(addition, indent=step).split("\n")[1:-1]
            new = "".join(self._newline + indent + line.removeprefix(step) for line in lines)
            if container.child_count == 2:  # bare brackets: the closing one moves to its own line
                new, end = new + self._newline + outer, closer.start_byte
        source = _splice(source, start, end, new.encode())
        return _splice(source, members[-1].end_byte, members[-1].end_byte, b",") if members else source

    def _text_without(self, keys: Keys) -> str:
        source = self._text.encode()
        root = _root(source)
        member = _find(source, root, keys)
        siblings = _value(_find(source, root, keys[:-1])).children
        index = siblings.index(member)
        commas = [place for place, node in enumerate(siblings) if node.type == ","]
        start, end = member.start_byte, member.end_byte
        line_break = (self._newline + _indent(source, member)).encode()
        comments = b"".join(source[c.start_byte : _end(source, c)] + line_break for c in _comments(member))

        # Later spans go first, so that the earlier ones stay true.
        if comma := next((place for place in commas if place > index), None):
            source = _splice(source, siblings[comma].start_byte, siblings[comma + 1].start_byte)
            return _splice(source, start, end, comments).decode()
        before = siblings[index - 1]
        ends_a_comment = source.startswith(b"//", before.start_byte) and source[end] not in b"\r\n"
        if not comments and not ends_a_comment:
            start = _end(source, before)  # the white space that led up to it goes too
            if len(siblings) == 3:
                end = siblings[-1].start_byte
        source = _splice(source, start, end, comments)
        if commas:
            source = _splice(source, siblings[commas[-1]].start_byte, siblings[commas[-1]].end_byte)
        return source.decode()


def _tree(source: bytes) -> Node:
    # The grammar lacks the plus sign of 1e+21. A zero in its place keeps every span.
    return Parser(GRAMMAR).parse(re.sub(rb"(?<=\d[eE])\+", b"0", source)).root_node


def _root(source: bytes) -> Node:
    return _members(_tree(source))[0]


def _members(container: Node) -> list[Node]:
    return [node for node in container.named_children if node.type != "comment"]


def _value(member: Node) -> Node:
    return member.child_by_field_name("value") or member


def _find(source: bytes, node: Node, keys: Keys) -> Node:
    """The pair or list item that `keys` lead to."""
    for key in keys:
        members = _members(_value(node))
        if isinstance(key, str):
            names = (pair.children[0] for pair in members)
            key = [json.loads(source[name.start_byte : name.end_byte]) for name in names].index(key)
        node = members[key]
    return node


def _comments(node: Node, depth: int = 0) -> list[Node]:
    if depth > MAX_TREE_DEPTH:
        raise Unfit(TOO_DEEP)
    if node.type == "comment":
        return [node]
    return [comment for child in node.named_children for comment in _comments(child, depth + 1)]


def _end(source: bytes, node: Node) -> int:
    """Where a node ends. The grammar counts the CR of a CRLF as part of a line comment."""
    return node.end_byte - source.endswith(b"\r", 0, node.end_byte)


def _indent(source: bytes, node: Node) -> str:
    line = source[source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
    return line.removesuffix(line.lstrip(b" \t")).decode()


def _is_one_line(source: bytes, container: Node) -> bool:
    return bool(_members(container)) and b"\n" not in source[container.start_byte : container.end_byte]


def _splice(source: bytes, start: int, end: int, new: bytes = b"") -> bytes:
    return source[:start] + new + source[end:]


def _dumps(value: Any, indent: str | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")
