"""Reads the value behind a name or a flag, and judges what kind of word it is."""

import re

from a4agent_cli.notice.secret_looks import is_random

Found = tuple[int, int, bool]  # start, end, and whether the word could be what a command does or acts on

QUOTE = r"""(?:\\?["'])?"""
LETTER = r"[!#%*+\-./0-9:=?@A-Z\[\]^_a-z~À-ž]"  # of a word in a shell
BARE = rf"{LETTER}(?:{LETTER}|(?:\$+|[&,])(?![\w.-]{{0,60}}=)(?={LETTER}))*"
SCHEME = r"(?:(?i:bearer|basic|token|bot|apikey) |pass:)?"
VALUE = (
    rf"""\$?'{SCHEME}(?P<single>[^\s'),;][^'\n]{{0,500}})'(?!\w)"""
    rf"""|\\?"{SCHEME}(?P<double>(?![\s),;`]|\$[({{])(?:[^"\\\n]|\\[^"\n]){{1,500}})\\?"(?!\w)"""
    rf"|`(?P<code>{BARE})`(?<![=]`)|{QUOTE}{SCHEME}(?P<bare>{BARE})"
)
PLACEHOLDER = r"\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$?[<{].*[>}]|%\w+%?|[\W_]+|\d{1,3}"
PLAIN_VALUES = {
    *("true", "false", "yes", "no", "on", "off", "none", "null", "nil", "undefined", "required", "optional"),
    *("string", "number", "boolean", "include", "inherit", "password", "token", "bearer", "basic"),
}
PLACE = r"(?:@|file:|[a-z]+://|[A-Z]:\\|(?:~|\.{0,2})/).*|[a-z_.-]+/[a-z0-9_./*-]*|[\w.-]+\.(?:json|pem|key|txt|ya?ml)"
SHELL_SYNTAX = r"[\s;&|<>()`,:]+"


def value_at(text: str, position: int) -> re.Match[str] | None:
    """The last group of the match says how it is quoted."""
    return re.compile(VALUE, re.ASCII).match(text, position)


def words_in_use(text: str) -> set[str]:
    """Those that may be variables which are read, rather than set."""
    return set(re.findall(r"(?<![\w/.-])(\w+)(?![\w-]|\\?[\"']?\]? ?[:=])", text, re.ASCII))


def is_harmless(value: str) -> bool:
    """A place, a switch or a reference says what a command does, and is no secret."""
    if value.lower() in PLAIN_VALUES or re.fullmatch(PLACEHOLDER, value):
        return True
    return bool(re.fullmatch(PLACE, value)) and not is_random(value)


def span_of(value: re.Match[str]) -> tuple[int, int]:
    """Without the quotes, or the punctuation of a sentence that ends there."""
    group = value.lastgroup or 0
    start, end = value.span(group)
    if group == "bare":
        end = start + len(value[group].rstrip(".:]") or value[group])
    return start, end


def is_unreadable(value: str) -> bool:
    """Nobody could judge a command by this word, so a mask over it takes nothing away."""
    is_hexadecimal = re.fullmatch("[0-9a-fA-F-]{16,}", value)
    return bool(is_hexadecimal) or (len(value) >= 8 and value.isascii() and is_random(value))


def is_unlike_a_word(value: str) -> bool:
    is_name_with_number = re.fullmatch(r"[a-z]+(?:[-_.][a-z]+)+[-_.]?\d{1,2}|v?\d+(?:[-.:]\d+)+", value)
    has_sign = re.search(r"[0-9!#%+@^~$&]", value)
    return is_unreadable(value) or (len(value) >= 6 and bool(has_sign) and not is_name_with_number)


def could_act(value: str) -> bool:
    """If its quotes are not what they seem, what follows a space, `;` or `,` is a command or an operand."""
    _, *later_words = re.split(SHELL_SYNTAX, value)
    is_path_or_pattern = bool(re.search("/|=[^=]", value)) and not is_unreadable(value)
    return is_path_or_pattern or not all(map(is_unreadable, filter(None, later_words)))
