"""Secrets that are known by what stands before them: a name, a flag, or the start of a login.

Each is found with a doubt: could the masked word be what the command does or acts on?
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from a4agent_cli.notice.secret_files import is_secret_file
from a4agent_cli.notice.secret_looks import is_random

Found = tuple[int, int, bool]  # start, end, and whether it is doubtful

# Names
SECRET_STEMS = (
    r"passw(?:or)?d|passphrase|passcode|secret(?!ar)|token(?![si])|credential|apikey|(?:store|key|db|require)pass|passout|passin$"
    r"|密码|密钥|口令|令牌"
)
SECRET_WORDS = {"pass", "pwd", "pw", "pat", "psk", "creds", "authorization", "bearer", "mnemonic"}
KINDS_OF_KEY = r"(?:api|access|secret|private|account|auth|master|consumer|encryption|license|app|signing)key"
VAGUE_WORDS = {
    *("key", "keys", "tokens", "auth", "login", "appid"),
    *("cookie", "session", "sessionid", "sig", "signature", "salt"),
}
# A name that starts or ends like this is about a secret, and holds none.
FIRST_WORDS_ABOUT = {"no", "ask", "with", "use", "show", "has", "is", "max", "min", "num", "public", "list"}
LAST_WORDS_ABOUT = {
    *("file", "path", "dir", "name", "names", "id", "ids", "arn", "ref", "url", "uri", "endpoint", "type"),
    *("stdin", "fd", "env", "command", "helper", "length", "size", "count", "limit", "ttl", "policy"),
    *("user", "username", "host", "label", "error", "mode", "format", "provider", "authentication"),
    *("field", "prompt", "alias", "py", "sh", "js", "ts", "json", "txt", "md", "yml", "yaml"),
}
NAME = (
    r"(?<![\w.-])(?:(?:api|access|secret|private|license) key\b|[\w.-]{0,60}?"
    r"(?:pa[st]|pw|psk|secret|token|cred|auth|bearer|key|cookie|session|sig|salt|mnemonic|login|appid)[\w.-]{0,60})"
    r"|密码|密钥|口令|令牌"
)
# With only a space behind it, a name must end in a secret word. `jsonwebtoken` is a package.
LEADS_TO_SECRET = (
    r"(?i:(?<![a-z])(?:(?:require)?pass(?:word|wd|phrase|code)?|secret|token|(?:api)?key|bearer))$"
    r"|(?:Password|Secret|Token|Key)$|^[^a-z]+$"
)

# What stands between a name and its value
QUOTE = r"""(?:\\?["'])?"""
SIGN = (
    r"""(?:\\?["'`]|\]|\*\*){0,2}(?:"""
    r"(?P<tight>=(?![=> ])|:[-=](?! )|>(?=[^<\n]{1,500}</)"
    rf"|,?\s{{1,40}}{QUOTE}[vV]alue{QUOTE} ?[:=] ?)"
    r"|(?P<loose>(?:: ?[\w&<>?]{1,20})? {1,40}[:?+]?=>?(?!=) {0,40}|(?:\?=|:=|=>) {0,40}"
    r"""|:(?:\*\*)?(?: {1,40}(?![|>]-?\n)|(?=\\?["'])|(?<=["']:))|：(?:\*\*)? ?)"""
    r"""|(?P<gap>(?: is:?| to)? {1,40}| ?[是为][：: ]? ?|:(?=\w)|(?<=["']), ?(?=["'])|= (?=["'])|\((?=["'])"""
    r"|:(?: [|>]-?)?\n[ -]{1,40}))"
)

# Values
LETTER = r"[!#%*+\-./0-9:=?@A-Z\[\]^_a-z~À-ž]"  # of a word in a shell
BARE = rf"{LETTER}(?:{LETTER}|(?:\$+|[&,])(?![\w.-]{{0,60}}=)(?={LETTER}))*"
SCHEME = r"(?:(?i:bearer|basic|token|bot|apikey) |pass:)?"
VALUE = (
    rf"""\$?'{SCHEME}(?P<single>[^\s'),;][^'\n]{{0,500}})'(?!\w)"""
    rf"""|\\?"{SCHEME}(?P<double>(?![\s),;`]|\$[({{])(?:[^"\\\n]|\\[^"\n]){{1,500}})\\?"(?!\w)"""
    rf"|`(?P<code>{BARE})`(?<![=]`)|{QUOTE}{SCHEME}(?P<bare>{BARE})"
)
# A generated password that ends a line of a settings file, where it needs no quotes.
GENERATED = (
    r"""(?=\S{0,99}[A-Z])(?=\S{0,99}\d)(?!\S{0,99}[a-z]{5}|["']|\$[({])(?P<line>\S{8,100})(?<![,;"'])\r?$"""
)
PLACEHOLDER = r"\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$?[<{].*[>}]|%\w+%?|[\W_]+|\d{1,3}"
PLAIN_VALUES = {
    *("true", "false", "yes", "no", "on", "off", "none", "null", "nil", "undefined", "required", "optional"),
    *("string", "number", "boolean", "include", "inherit", "password", "token", "bearer", "basic"),
}
PLACE = r"(?:@|file:|[a-z]+://|[A-Z]:\\|(?:~|\.{0,2})/).*|[a-z_.-]+/[a-z0-9_./*-]*|[\w.-]+\.(?:json|pem|key|txt|ya?ml)"
SHELL_SYNTAX = r"[\s;&|<>()`,:]+"

# Logins that have no name. A rule is compiled only for a text that has one of its words. Unless it has a
# group for the value, that follows it.
WORDS = r"(?: +[^\s;|&]{1,200}){0,12}?"
PASSWORD_FLAGS = {
    "zip": "-P ?",
    "sqlcmd": "-P ?",
    "sshpass": "-p ?",
    "redis-": "-a ",
    "ldap": "-w ",
    "openssl": "-k ",
    "ssh-keygen": "-[NP] ",
}
NO_OPTION_OF_FIND = r"(?!(?:rint[0f]?|rune|erm|ath)\b)"
COMMAND_START = r"(?:^|[\n;&|(] {0,9})(?:sudo )?"
LOGINS = (
    (("://",), r"""://[^\s/:@]{0,200}:(?!\d{1,5}/|\$)(?P<bare>[^\s"'`@]{1,200}(?:@[^\s"'`/@]{0,200})?)@"""),
    (
        ("curl", "auth"),
        rf"(?:\s-[a-zA-Z]{{0,4}}u|--user|-auth)[ =]?{QUOTE}[\w.@-]{{0,100}}:(?!\d{{1,5}}\b)",
    ),
    (("identified", "password '"), r"(?i:identified(?: with \w{{1,40}})? by|password) (?=')"),
    (
        ("mysql", "mariadb", "7z", "rar "),
        rf"(?<![\w/.-])(?:mysql\w{{0,9}}|mariadb|7z[ar]?|(?:un)?rar){WORDS} -p{NO_OPTION_OF_FIND}",
    ),
    (("pgpass",), r":(?:\d{1,5}|\*)(?::[^\s:]{1,100}){2}:"),
    (("secret set",), rf" secret set{WORDS} (?:--body|-b|--value)[ =]"),
    *(
        ((program,), rf"{COMMAND_START}(?:un)?{program}\w{{0,20}}{WORDS} {flag}")
        for program, flag in PASSWORD_FLAGS.items()
    ),
)
CHOSEN_PASSWORD = r"(?=[\w!#%*+]{0,40}[A-Z!#])(?=[\w!#%*+]{0,40}\d)[\w!#%*+]{8,60}"
# The same, where the word may also be a port, a profile or a file.
POSSIBLE_LOGINS = (
    *(((program,), rf"{program}\w{{0,20}}{WORDS} {flag}") for program, flag in PASSWORD_FLAGS.items()),
    ((" -p ",), rf" -[pP] (?={QUOTE}{CHOSEN_PASSWORD}(?![^\s'\"]))"),
    (("@",), r"(?<=\w):(?=[^\s\d]{0,40}\d)(?P<bare>[\w!@#%^*+-]{6,60})@(?!sha256)(?=[a-z])"),
    (("://",), r"://(?P<bare>[\w.~%+=-]{16,500})(?::[^\s/@]{0,200})?@"),
    (("curl",), rf"(?:\s-u|--user)[ =]?{QUOTE}(?P<bare>[\w.+=-]{{6,500}}):(?![\w$])"),
    (("login", "mongo"), rf"(?: login|\bmongo\w{{0,9}}){WORDS} -p ?(?!\d{{1,5}}\b)"),
    (
        ("-stdin", "--with-token", "secret", "passwd"),
        rf"\b(?:echo(?: -n)?|printf(?: {QUOTE}%s{QUOTE})?) (?=\S{{1,500}} ?\|{WORDS} "
        rf"(?:--\w{{1,20}}-stdin|--with-token|secrets? (?:set|put|create)|chpasswd)\b)",
    ),
)
WRITTEN_FILE = r"""(?:>|\btee(?: -a)?|(?i:path):) {0,9}["']?([^\s"';|&<>]{1,300})"""
SETTING = (
    r"""(?P<alone>^ *(?:content: )?|(?:echo|printf) ["']?)?(?<![\w.-])"""
    r"(?P<name>(?(alone)[A-Za-z_][\w.-]{0,80}|[A-Z][A-Z0-9_]{0,80}))(?(alone)(?: ?= ?|: (?<!path: ))|=)"
)


def find(text: str) -> Iterator[Found]:
    used = set(re.findall(r"(?<![\w/.-])(\w+)(?![\w-]|\\?[\"']?\]? ?[:=])", text, re.ASCII))
    yield from _after_names(text, used)
    for start, end in _logins(text, LOGINS):
        could_end_host = text.startswith("@", end) and bool(re.search(r"[#?\\]", text[start:end]))
        yield start, end, could_end_host or _could_act(text[start:end])
    for start, end in _logins(text, POSSIBLE_LOGINS):
        yield start, end, not _is_unreadable(text[start:end]) or _could_act(text[start:end])
    if any(map(is_secret_file, re.findall(WRITTEN_FILE, text))):
        yield from _settings(text, used)


def holds_secret(name: str, value: str) -> bool:
    """For a variable."""
    strength = _strength(name)
    if strength == "none" or is_harmless(value):
        return False
    return strength == "strong" or (_is_unreadable(value) and "session" not in name.lower())


def is_harmless(value: str) -> bool:
    """A place, a switch or a reference says what a command does, and is no secret."""
    if value.lower() in PLAIN_VALUES or re.fullmatch(PLACEHOLDER, value):
        return True
    return bool(re.fullmatch(PLACE, value)) and not is_random(value)


@lru_cache(maxsize=1000)
def _strength(name: str) -> Literal["strong", "vague", "none"]:
    """Under a vague name, only an unreadable value is a secret."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\x00-\x7f]+", name)]
    if not words or words[0] in FIRST_WORDS_ABOUT or words[-1] in LAST_WORDS_ABOUT:
        return "none"
    if any(word in SECRET_WORDS or re.search(SECRET_STEMS, word) for word in words):
        return "strong"
    is_key_variable = name.isupper() and "key" in words[1:] and "public" not in words
    if is_key_variable or re.search(KINDS_OF_KEY, "".join(words)):
        return "strong"
    return "vague" if VAGUE_WORDS.intersection(words) else "none"


def _after_names(text: str, used: set[str]) -> Iterator[Found]:
    """`used` are the words that may be variables which are read."""
    position = 0
    for name in re.finditer(NAME, text, re.ASCII | re.IGNORECASE):
        if name.start() < position or _strength(name[0]) == "none":
            continue
        sign = re.compile(SIGN, re.ASCII).match(text, name.end())
        value = sign and _value_at(text, sign.end(), is_in_entry=_starts_entry(name))
        if not (sign and value):
            continue
        pair = _Pair(name, sign, value)
        is_secret = pair.is_secret()
        if is_secret:
            yield pair.start, pair.end, pair.is_doubtful(used)
        if is_secret or len(pair.value) > 500:  # a shorter one may hold a name of its own
            position = pair.end


def _value_at(text: str, position: int, *, is_in_entry: bool) -> re.Match[str] | None:
    value = re.compile(VALUE, re.ASCII).match(text, position)
    is_short = not value or len(value[0]) < 16
    if is_in_entry and is_short:
        return re.compile(GENERATED, re.ASCII | re.MULTILINE).match(text, position) or value
    return value


def _character_before(name: re.Match[str]) -> str:
    return name.string[max(name.start() - 40, 0) : name.start()].rstrip(" ")[-1:]


def _starts_entry(name: re.Match[str]) -> bool:
    """Is the name first on its line, in its quotes or in its item of a list?"""
    before = name.string[max(name.start() - 80, 0) : name.start()]
    return bool(re.search(r"""(?:(?:^|(?<!\\)\n)[\t +-]*|[{,] ?|["'])\Z""", before))


class _Pair:
    """A name that may be a secret's, and the value behind it."""

    def __init__(self, name: re.Match[str], sign: re.Match[str], value: re.Match[str]) -> None:
        self.name = name[0]
        self.start, self.end = _span_of(value)
        self.value = name.string[self.start : self.end]
        self.sign = sign.lastgroup
        self.is_substitution = value.lastgroup == "code" and self.sign == "tight"
        self.is_quoted = value.lastgroup not in ("bare", "line")
        self.is_flag = self.name.startswith("-") and not sign[0].strip(" =")
        self.is_refspec = sign[0] == ":" and self.name.islower()  # or an image and its tag
        self.starts_entry = _starts_entry(name)
        self.before = _character_before(name)
        self.after = name.string[self.end : self.end + 1]

    def is_secret(self) -> bool:
        if is_harmless(self.value) or self.is_substitution or self._is_code():
            return False
        if self.sign == "gap" and self.value.startswith("-"):
            return _is_unreadable(self.value) and not self.value.islower()  # else it is the next flag
        if self._is_vague():
            return _is_unreadable(self.value) and len(self.value) >= 12
        if " " in self.value:
            return self._is_phrase()
        if self.sign == "tight" or self.is_flag:
            return True
        if self.sign == "gap":
            return self._follows_as_secret()
        fills_entry = self.starts_entry and self.after in "\r\n\"'" and len(self.value) >= 4
        return self.is_quoted or fills_entry or _is_unlike_a_word(self.value)

    def is_doubtful(self, used: set[str]) -> bool:
        if _could_act(self.value):
            return True
        if self._is_vague():  # `--key` also names an object in a bucket
            is_header_or_variable = re.search("(?i:auth|cookie|^x-)|^[A-Z_]+$", self.name)
            return self.before not in ("?", "&") and not is_header_or_variable
        if _is_unreadable(self.value):
            is_noun = self.name.isalpha() and self.name.lower() != "bearer"  # as in `delete secret NAME`
            is_label = self.is_flag or (re.search(LEADS_TO_SECRET, self.name) and not is_noun)
            return self.sign == "gap" and not is_label
        may_name_a_stored_secret = self.name.lstrip("-") in ("secret", "secrets", "credential", "credentials")
        may_be_operand = self.sign == "loose" and not self.starts_entry
        return self.sign == "gap" or self.name in used or may_name_a_stored_secret or may_be_operand

    def _follows_as_secret(self) -> bool:
        """With no sign before it, the next word may as well be a version, a branch or a commit."""
        is_commit = re.fullmatch("[0-9a-f]{40}", self.value)
        if len(self.value) >= 20 and _is_unreadable(self.value) and not is_commit:
            return True
        if self.is_refspec or re.search(r"=[^=]|\d\.\d", self.value):
            return False
        return bool(re.search(LEADS_TO_SECRET, self.name)) and _is_unlike_a_word(self.value)

    def _is_phrase(self) -> bool:
        """Quoted words may be a passphrase, or only a message about a token."""
        if self.is_flag or self.sign == "tight":
            return not re.search(r"\$[({]", self.value)
        return self.sign == "loose" and bool(re.search("(?i)pass|secret|mnemonic", self.name))

    def _is_vague(self) -> bool:
        is_verb = self.name.lower() == "pass" and self.sign != "tight" and not self.is_quoted
        return is_verb or _strength(self.name) == "vague"

    def _is_code(self) -> bool:
        """As in `token = self.token`, `login(password=given)` and `secret = load()`."""
        if self.is_quoted or self.is_flag or _is_unreadable(self.value):
            return False
        if re.match(r"[A-Za-z_][\w.]*\[", self.value) or self.after == "(":
            return True
        if not re.fullmatch(r"[A-Za-z_.]+", self.value):
            return False
        is_argument = self.before in ("(", ",") or self.after in (",", ")")
        is_variable = "." in self.value or self.value.lower().endswith(self.name.lower().rpartition(".")[2])
        return is_argument or (self.sign == "loose" and is_variable and not self.value.isalpha())


def _logins(text: str, rules: tuple[tuple[tuple[str, ...], str], ...]) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    for words, pattern in rules:
        if not any(word in lowered for word in words):
            continue
        position = 0
        while match := re.compile(pattern, re.ASCII).search(text, position):
            value = match if match.lastgroup else re.compile(VALUE, re.ASCII).match(text, match.end())
            position = (value or match).end()
            if value and value.lastgroup != "code":
                start, end = _span_of(value)
                if not is_harmless(text[start:end]):
                    yield start, end


def _settings(text: str, used: set[str]) -> Iterator[Found]:
    """The value of every setting, for a command that writes a secret file."""
    position = 0
    for name in re.finditer(SETTING, text, re.ASCII | re.MULTILINE):
        value = name.start() >= position and re.compile(VALUE, re.ASCII).match(text, name.end())
        if not value or value.lastgroup == "code":
            continue
        start, position = _span_of(value)
        if not is_harmless(text[start:position]):
            ends_line = re.compile(r"""["']? {0,9}(?:>|\n|$)""").match(text, value.end())
            is_content = name["alone"] is not None and ends_line and name["name"] not in used
            yield start, position, not is_content or _could_act(text[start:position])


def _span_of(value: re.Match[str]) -> tuple[int, int]:
    """Without the quotes, or the punctuation of a sentence that ends there."""
    group = value.lastgroup or 0
    start, end = value.span(group)
    if group == "bare":
        end = start + len(value[group].rstrip(".:]") or value[group])
    return start, end


def _is_unreadable(value: str) -> bool:
    """Nobody could judge a command by this word, so a mask over it takes nothing away."""
    is_hexadecimal = re.fullmatch("[0-9a-fA-F-]{16,}", value)
    return bool(is_hexadecimal) or (len(value) >= 8 and value.isascii() and is_random(value))


def _is_unlike_a_word(value: str) -> bool:
    is_name_with_number = re.fullmatch(r"[a-z]+(?:[-_.][a-z]+)+[-_.]?\d{1,2}|v?\d+(?:[-.:]\d+)+", value)
    has_sign = re.search(r"[0-9!#%+@^~$&]", value)
    return _is_unreadable(value) or (len(value) >= 6 and bool(has_sign) and not is_name_with_number)


def _could_act(value: str) -> bool:
    """If its quotes are not what they seem, what follows a space, `;` or `,` is a command or an operand."""
    _, *later_words = re.split(SHELL_SYNTAX, value)
    is_path_or_pattern = bool(re.search("/|=[^=]", value)) and not _is_unreadable(value)
    return is_path_or_pattern or not all(map(_is_unreadable, filter(None, later_words)))
