"""TOML, edited one table at a time.

Given a whole file, tomlkit regroups scattered tables, and deletes the comments below a table along with it.
So the text is cut at its table headers, and tomlkit only ever rewrites a single section.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, InlineTable

from a4agent_cli.documents import Document, Keys, dig, holds, nest, newline_of, put_into
from a4agent_cli.errors import Unfit

BEGIN = "# >>> a4agent >>>"
END = "# <<< a4agent <<<"


class Section(NamedTuple):
    keys: Keys  # where its table is in the whole document
    header: Keys  # and where it is when the section is parsed alone
    body: str
    tail: str  # the comments and blank lines below it


class TomlDocument(Document):
    def remove_markers(self) -> None:
        """The engine writes its own tables between the markers, so only the two lines go."""
        begin, end = (rf"^{marker}[ \t]*\r?\n" for marker in (BEGIN, END))
        markers = re.compile(rf"(^\r?\n)?({begin})?{end}|{begin}", re.MULTILINE)
        self._text = "".join(each.body + markers.sub("", each.tail) for each in _sections(self._text))

    def _parse(self, text: str) -> Any:
        try:
            return tomlkit.parse(text).unwrap()
        except TOMLKitError as error:
            raise Unfit(f"it is not valid TOML ({' '.join(str(error).split())})") from error

    def _text_with(self, keys: Keys, value: Any) -> str:
        sections = _sections(self._text)
        if isinstance(keys[-1], int) and not _is_inline(sections, keys):
            return self._text_ending_in(tomlkit.dumps(nest(keys, value)))
        return self._revised(sections, keys, lambda table, rest: put_into(table, rest, value))

    def _text_without(self, keys: Keys) -> str:
        def delete(table: Any, rest: Keys) -> None:
            if holds(container := dig(table, rest[:-1]), rest[-1]):
                del container[rest[-1]]

        sections = _sections(self._text)
        sections = [_emptied(each) if each.keys[: len(keys)] == keys else each for each in sections]
        return self._revised(sections, keys, delete)

    def _text_ending_in(self, tables: str) -> str:
        """New tables go last, so that those before them keep their index."""
        newline = newline_of(self._text)
        if self._text.endswith(END + newline):
            text = self._text.removesuffix(END + newline)
            opening = "" if text.endswith((newline * 2, BEGIN + newline)) else "\n"
        else:
            text = self._text
            opening = f"\n{BEGIN}\n" if text else f"{BEGIN}\n"
        return text + f"{opening}{tables}{END}\n".replace("\n", newline)

    def _revised(self, sections: list[Section], keys: Keys, revise: Callable[[Any, Keys], None]) -> str:
        """The text, after `revise` has had the table that `keys` lead into, and the keys that remain."""
        owner = _owner(sections, keys)
        parsed = tomlkit.parse(owner.body)
        revise(dig(parsed, owner.header), keys[len(owner.keys) :])
        body = parsed.as_string()
        if body != owner.body:
            body = re.sub(r"\r?\n", newline_of(owner.body), body)
        return "".join((body if each is owner else each.body) + each.tail for each in sections)


def _sections(text: str) -> list[Section]:
    sections, pending = [], ""
    lengths: Counter[Keys] = Counter()
    for piece in re.split(r"^(?=[ \t]*\[)", text, flags=re.MULTILINE):
        pending += piece
        if (header := _header(pending)) is not None:
            sections.append(Section(_place(header, lengths), header, *_split_tail(pending)))
            pending = ""
    return sections


@lru_cache(maxsize=4096)
def _header(section: str) -> Keys | None:
    """The keys of a section's table. None if the text stops in the middle of a string or an array."""
    try:
        tomlkit.parse(section)
    except TOMLKitError:
        return None
    first_line = section[: section.find("\n") + 1] or section
    table = tomlkit.parse(first_line).unwrap() if first_line.lstrip().startswith("[") else {}
    keys: Keys = ()
    while inner := dig(table, keys):
        keys += (0,) if isinstance(inner, list) else tuple(inner)
    return keys


def _place(header: Keys, lengths: Counter[Keys]) -> Keys:
    """Add the indices that a header leaves out, counting the arrays of tables in `lengths`."""
    keys: Keys = ()
    for key in header:
        if key == 0:
            lengths[keys] += 1
            return (*keys, lengths[keys] - 1)
        keys += (lengths[keys] - 1, key) if lengths[keys] else (key,)
    return keys


def _split_tail(section: str) -> tuple[str, str]:
    lines = re.findall(r".*\n|.+", section)
    tail = "".join(reversed(list(takewhile(lambda line: _is_comment(line) or line.isspace(), lines[::-1]))))
    return section.removesuffix(tail), tail


def _is_comment(line: str) -> bool:
    may_end_a_string = '"""' in line or "'''" in line
    return line.lstrip().startswith("#") and not may_end_a_string


def _emptied(section: Section) -> Section:
    """What remains of a deleted table: the comments in and below it, without its own blank line."""
    comments = "".join(filter(_is_comment, re.findall(r".*\n", section.body)))
    return section._replace(body=comments, tail=re.sub(r"\A\r?\n", "", section.tail))


def _owner(sections: list[Section], keys: Keys) -> Section:
    """The innermost of the tables that `keys` pass through."""
    passed = (each for each in sections if each.keys == keys[:-1][: len(each.keys)])
    return max(passed, key=lambda each: len(each.keys))


def _is_inline(sections: list[Section], keys: Keys) -> bool:
    """Whether `keys` lead into `[…]` or `{…}`, which no table header can extend."""
    owner = _owner(sections, keys)
    table, rest = dig(tomlkit.parse(owner.body), owner.header), keys[len(owner.keys) :]
    return any(isinstance(dig(table, rest[:depth]), Array | InlineTable) for depth in range(len(rest)))
