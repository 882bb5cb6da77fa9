"""Reads the value behind a name or a flag, and judges what kind of word it is."""

import re

from a4agent_cli.notice.secret_looks import is_random

Found = tuple[int, int, bool]  # start, end, and whether the word could be what a command does or acts on

QUOTE = r"""(?:\\?["'])?"""
LETTER = r"[!#%*+\-./0-9:=?@A-Z\[\]^_a-z~À-ž]"  # of a word in a shell
INNER_SIGN = rf"(?:\$+|[&,])(?![\w.-]{{0,60}}=)(?={LETTER})"  # one that does not start the next setting
BARE = rf"{LETTER}(?:{LETTER}|{INNER_SIGN})*"
SCHEME = r"(?:(?i:bearer|basic|token|bot|apikey) |pass:)?"
SINGLE_QUOTED = rf"""\$?'{SCHEME}(?P<single>[^\s'),;][^'\n]{{0,500}})'(?!\w)"""
DOUBLE_QUOTED = rf"""\\?"{SCHEME}(?P<double>(?![\s),;`]|\$[({{])(?:[^"\\\n]|\\[^"\n]){{1,500}})\\?"(?!\w)"""
IN_BACKTICKS = rf"`(?P<code>{BARE})`(?<![=]`)"
VALUE = rf"{SINGLE_QUOTED}|{DOUBLE_QUOTED}|{IN_BACKTICKS}|{QUOTE}{SCHEME}(?P<bare>{BARE})"

# Values that are no secrets
PLAIN_VALUES = {
    *("true", "false", "yes", "no", "on", "off", "none", "null", "nil", "undefined", "required", "optional"),
    *("string", "number", "boolean", "include", "omit", "same-origin", "inherit", "read", "write"),
    *("bearer", "basic", "set", "unset", "present", "found", "missing", "valid", "expired"),
}
VARIABLE_NAME = r"[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[A-Z]?[a-z]+(?:[A-Z][a-z]+)+|\d|env:\w+"
EXPANSION = rf"\\?\$+(?:{VARIABLE_NAME}|\{{[^}}]*\}}|\([^)]*\))"
VARIABLE = rf"{EXPANSION}(?:[-.:]?{EXPANSION})?(?:/.*)?|%\w+%?"
NAME_OF_A_VARIABLE = r"(?:[A-Z]+_)+(?:TOKEN|KEY|SECRET|PASSWORD)"
TEMPLATE = r"\$?[<{].*[>}]|\.[*+].*"
MOUNTED_SECRET = r"(?:id|type|src|source|env)=[\w./-]+"  # as Docker names one
NO_CONTENT = r"[\W_]*|\d{1,3}"
REFERENCE = f"{VARIABLE}|{NAME_OF_A_VARIABLE}|{TEMPLATE}|{MOUNTED_SECRET}|{NO_CONTENT}"
STAND_IN_WORD = (
    r"test|dummy|fake|example|sample|placeholder|redacted|invalid|wrong|change|me|some|your|my|here|value"
    r"|api|access|key|token|secret|password|sk|hf|ghp"
)
STAND_IN = rf"(?i)(?:(?:{STAND_IN_WORD})[-_.]*)*(?:xxx[x_-]*)?|your[-_][a-z_-]+"
ADDRESS = r"(?:@|file:|[a-z]+://|[A-Z]:\\|(?:~|\.{0,2})/).*"
PLACE = rf"{ADDRESS}|[a-z_.-]+/[a-z0-9_./*-]*|[\w.-]+\.(?:json|pem|key|txt|ya?ml)"

# Words with a digit or a sign, which are no passwords for all that
TECHNICAL_TERM = r"(?i:sha|base|utf|aes|rsa|ed|[ehr]s|u?int|float|oauth|argon|pbkdf|x)-?\d+(?:id)?"
REVISION = r"HEAD[~^].*|v?\d+(?:[-.:]\d+)+"
NUMBERED_NAME = r"[a-z]+(?:[-_.][a-z]+)+[-_.]?\d{1,2}"
CHOSEN_PASSWORD = r"[A-Za-z]{3,30}[!@#$%*]?\d{2,8}(?:[!@#$%*]{1,3}\w{0,8})?"
SHELL_SYNTAX = r"[\s;&|<>()`,:]+"


def value_at(text: str, position: int) -> re.Match[str] | None:
    """The last group of the match says how it is quoted."""
    return re.compile(VALUE, re.ASCII).match(text, position)


def words_in_use(text: str) -> set[str]:
    """Those that may be variables which are read, rather than set."""
    return set(re.findall(r"(?<![\w/.-])(\w+)(?![\w-]|\\?[\"']?\]? ?[:=])", text, re.ASCII))


def is_harmless(value: str) -> bool:
    """A place, a switch, a reference or a stand-in says what a command does, and is no secret."""
    if value.lower() in PLAIN_VALUES or re.fullmatch(REFERENCE, value) or is_stand_in(value):
        return True
    return bool(re.fullmatch(PLACE, value)) and not is_random(value)


def is_stand_in(value: str) -> bool:
    """Such as `test-token`, `your-key-here` and `hf_xxx`."""
    return bool(re.fullmatch(STAND_IN, value))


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
    if is_unreadable(value):
        return True
    has_sign = bool(re.search(r"[0-9!#%+@^~$&]", value))
    is_word = re.fullmatch(f"{TECHNICAL_TERM}|{REVISION}|{NUMBERED_NAME}", value)
    return len(value) >= 6 and has_sign and not is_word


def is_like_a_chosen_password(value: str) -> bool:
    """A word, a number and perhaps a sign."""
    return bool(re.fullmatch(CHOSEN_PASSWORD, value)) and is_unlike_a_word(value)


def could_act(value: str) -> bool:
    """If its quotes are not what they seem, what follows a space, `;` or `,` is a command or an operand."""
    _, *later_words = re.split(SHELL_SYNTAX, value)
    is_path_or_pattern = bool(re.search("/|=[^=]", value)) and not is_unreadable(value)
    return is_path_or_pattern or not all(map(is_unreadable, filter(None, later_words)))
