"""Secrets that are known by their name: of a variable, a flag, a header or a setting."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from a4agent_cli.notice.secret_candidates import (
    QUOTE,
    Found,
    could_act,
    is_harmless,
    is_like_a_chosen_password,
    is_stand_in,
    is_unlike_a_word,
    is_unreadable,
    span_of,
    value_at,
    words_in_use,
)

# Names
SECRET_STEMS = (
    r"passw(?:or)?d|passphrase|passcode|secret(?!ar)|token(?![si])|credential|apikey"
    r"|(?:store|key|db|require)pass|passout|passin$|密码|密钥|口令|令牌"
)
SECRET_WORDS = {"pass", "pwd", "pw", "pat", "psk", "creds", "authorization", "bearer", "mnemonic"}
KINDS_OF_KEY = r"(?:api|access|secret|private|account|auth|master|consumer|encryption|license|app|signing)key"
VAGUE_WORDS = {
    *("key", "keys", "tokens", "auth", "login", "appid"),
    *("cookie", "session", "sessionid", "sig", "signature", "salt"),
}
# A name that starts or ends like this is about a secret, and holds none.
FIRST_WORDS_ABOUT = {
    *("no", "ask", "with", "use", "show", "has", "is", "max", "min", "num", "public", "list", "recv"),
    *("bos", "eos", "pad"),
}
LAST_WORDS_ABOUT = {
    *("file", "path", "dir", "name", "names", "id", "ids", "arn", "ref", "url", "uri", "endpoint", "type"),
    *("stdin", "fd", "env", "command", "helper", "length", "size", "count", "limit", "ttl", "policy"),
    *("user", "username", "host", "label", "error", "mode", "format", "provider", "authentication"),
    *("field", "prompt", "alias", "py", "sh", "js", "ts", "json", "txt", "md", "yml", "yaml"),
    *("expiry", "expiration", "lifetime", "timeout", "seconds", "minutes", "hours", "days", "budget", "dim"),
    *("backend", "issuer", "audience", "algorithm", "method", "version", "prefix", "pattern", "regex"),
}
KEYS_TO_DATA = r"(?:cache|project|issue|object|primary|foreign|partition|sort|routing)key$"
NAME = (
    r"(?<![\w.-])(?:(?:api|access|secret|private|license) key\b|[\w.-]{0,60}?"
    r"(?:pa[st]|pw|psk|secret|token|cred|auth|bearer|key|cookie|session|sig|salt|mnemonic|login|appid)[\w.-]{0,60})"
    r"|密码|密钥|口令|令牌"
)
# With only a space behind it, a name must end in a secret word. `jsonwebtoken` is a package.
LEADS_TO_SECRET = (
    r"(?i:(?<![a-z])(?:(?:require)?pass(?:word|wd|phrase|code)?|secret|(?:auth)?token|(?:api)?key|bearer))$"
    r"|(?:Password|Secret|Token|Key)$|^[^a-z]+$"
)

# What stands between a name and its value. A tight sign makes them one word, a loose one has spaces around
# it, and a gap is no sign at all.
END_OF_NAME = r"""(?:\\?["'`]|\]|\*\*){0,2}"""
TIGHT_SIGNS = (
    r"=(?![=> ])",
    r":[-=](?! )",  # ${NAME:-value}
    r">(?=[^<\n]{1,500}</)",  # <name>value</name>
    rf",?\s{{1,40}}{QUOTE}[vV]alue{QUOTE} ?[:=] ?",  # key="name" value="value"
)
LOOSE_SIGNS = (
    r"(?:: ?[\w&<>?]{1,20})? {1,40}[:?+]?=>?(?!=) {0,40}",  # name: type = value
    r"(?:\?=|:=|=>) {0,40}",
    r":(?:\*\*)? {1,40}(?![|>]-?\n)",  # name: value
    r""":(?:\*\*)?(?:(?=\\?["'])|(?<=["']:))""",  # "name":"value"
    r"：(?:\*\*)? ?",
)
GAPS = (
    r"(?: is:?| to)?[ \t]{1,40}",
    r" ?[是为][：: ]? ?",
    r":(?=\w)",
    r"""(?<=["']), ?(?=["'])""",  # "name", "value"
    r"""(?:= |\()(?=["'])""",  # name("value")
    r":(?: [|>]-?)?\n[ -]{1,40}",  # on the next line of YAML
)
SIGN = (
    f"{END_OF_NAME}"
    f"(?:(?P<tight>{'|'.join(TIGHT_SIGNS)})|(?P<loose>{'|'.join(LOOSE_SIGNS)})|(?P<gap>{'|'.join(GAPS)}))"
)

# A value may also stand a little way behind its name: after a type, as a default, in a table or in a form.
NEARBY = 100  # characters
BEFORE_A_LITERAL = r"""["'`\[]|(?<![iI][dD])[:|] | - | is |--value[ =]"""
LITERAL = rf"""(?:{BEFORE_A_LITERAL})(?P<literal>[\w!@#$%*-]{{6,80}})(?![^\s"'`\\,\]])"""
END_OF_STATEMENT = r";|&&|\n\n"

# The word behind the name is a file or a stored thing, as in `grep TOKEN app2` and `get secret db2`.
BEFORE_AN_OPERAND = (
    r"(?:\b(?:[ef]?grep|rg|git (?:log|merge|diff|checkout)|mv|cp) [^;|&\n]*"
    r"|\b(?:get|describe|delete|edit) |\$\{?)\Z"
)

# A generated password that ends a line of a settings file, where it needs no quotes.
GENERATED = (
    r"""(?=\S{0,99}[A-Z])(?=\S{0,99}\d)(?!\S{0,99}[a-z]{5}|["']|\$[({])(?P<line>\S{8,100})(?<![,;"'])\r?$"""
)


def find(text: str, *, is_program: bool = False) -> Iterator[Found]:
    """`is_program`: the text is source code, where a word without quotes is a name."""
    used = words_in_use(text)
    position = 0
    for name in re.finditer(NAME, text, re.ASCII | re.IGNORECASE):
        if name.start() < position or _strength(name[0]) == "none":
            continue
        pair = _pair_at(name)
        if pair and pair.is_secret(is_program=is_program):
            yield pair.start, pair.end, pair.is_doubtful(used)
            position = pair.end
        elif pair and (is_stand_in(pair.value) or len(pair.value) > 500):
            position = pair.end  # any other value may hold a name of its own
        elif literal := _secret_near(name):
            yield *literal.span("literal"), True


def holds_secret(name: str, value: str) -> bool:
    """For a variable."""
    strength = _strength(name)
    if strength == "none" or is_harmless(value):
        return False
    return strength == "strong" or (is_unreadable(value) and "session" not in name.lower())


@lru_cache(maxsize=1000)
def _strength(name: str) -> Literal["strong", "vague", "none"]:
    """Under a vague name, only an unreadable value is a secret."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\x00-\x7f]+", name)]
    joined = "".join(words)
    if joined.endswith("accesskeyid") or re.search(KEYS_TO_DATA, joined):
        return "vague"
    if not words or words[0] in FIRST_WORDS_ABOUT or words[-1] in LAST_WORDS_ABOUT:
        return "none"
    if words[:2] in (["pass", "with"], ["pass", "through"]):
        return "none"
    if any(word in SECRET_WORDS or re.search(SECRET_STEMS, word) for word in words):
        return "strong"
    is_key_variable = name.isupper() and "key" in words[1:] and "public" not in words
    if is_key_variable or re.search(KINDS_OF_KEY, joined):
        return "strong"
    return "vague" if VAGUE_WORDS.intersection(words) else "none"


def _pair_at(name: re.Match[str]) -> "_Pair | None":
    sign = re.compile(SIGN, re.ASCII).match(name.string, name.end())
    if not sign:
        return None
    value = _value_after_sign(name.string, sign.end(), is_in_entry=_starts_entry(name))
    return _Pair(name, sign, value) if value else None


def _secret_near(name: re.Match[str]) -> re.Match[str] | None:
    """The first literal that can hardly be anything else."""
    is_label = _strength(name[0]) == "strong" and name[0].lower() != "pass"
    if not is_label or _has_operand(name):
        return None
    text = name.string
    reach = name.end() + len(re.split(END_OF_STATEMENT, text[name.end() : name.end() + NEARBY])[0])
    for literal in re.compile(LITERAL, re.ASCII).finditer(text, name.end(), reach + NEARBY):
        value = literal["literal"]
        is_key = len(value) >= 32 and is_unreadable(value) and not _is_commit(value)
        is_password = re.search("(?i)pass|secret", name[0]) and is_like_a_chosen_password(value)
        if literal.start() < reach and (is_key or is_password):
            return literal
    return None


def _value_after_sign(text: str, position: int, *, is_in_entry: bool) -> re.Match[str] | None:
    value = value_at(text, position)
    is_short = not value or len(value[0]) < 16
    if is_in_entry and is_short:
        return re.compile(GENERATED, re.ASCII | re.MULTILINE).match(text, position) or value
    return value


def _text_before(name: re.Match[str]) -> str:
    return name.string[max(name.start() - 80, 0) : name.start()]


def _starts_entry(name: re.Match[str]) -> bool:
    """Is the name first on its line, in its quotes or in its item of a list?"""
    return bool(re.search(r"""(?:(?:^|(?<!\\)\n)[\t +-]*|[{,] ?|["'])\Z""", _text_before(name)))


def _has_operand(name: re.Match[str]) -> bool:
    is_before_a_space = re.match(r"""["'}]? """, name.string[name.end() : name.end() + 2])
    return bool(is_before_a_space and re.search(BEFORE_AN_OPERAND, _text_before(name)))


def _is_commit(value: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{40}", value))


class _Pair:
    """A name that may be a secret's, and the value behind it."""

    def __init__(self, name: re.Match[str], sign: re.Match[str], value: re.Match[str]) -> None:
        self.name = name[0]
        self.start, self.end = span_of(value)
        self.value = name.string[self.start : self.end]
        self.sign = sign.lastgroup
        self.is_substitution = value.lastgroup == "code" and self.sign == "tight"
        self.is_quoted = value.lastgroup not in ("bare", "line")
        self.is_flag = self.name.startswith("-") and not sign[0].strip(" =")
        self.is_refspec = sign[0] == ":" and self.name.islower()  # or an image and its tag
        self.starts_entry = _starts_entry(name)
        self.has_operand = _has_operand(name)
        self.before = _text_before(name).rstrip(" ")[-1:]
        self.after = name.string[self.end : self.end + 1]

    def is_secret(self, *, is_program: bool) -> bool:
        if is_harmless(self.value) or self.is_substitution or self._is_code():
            return False
        if self.sign == "gap" and self.value.startswith("-"):
            return is_unreadable(self.value) and not self.value.islower()  # else it is the next flag
        if self._is_vague():
            is_login = self.name.lower().endswith("auth") and is_like_a_chosen_password(self.value)
            return is_login or (is_unreadable(self.value) and len(self.value) >= 12)
        if " " in self.value:
            return self._is_phrase()
        if self.sign == "tight" or self.is_flag:
            return True
        if self.sign == "gap":
            return self._follows_as_secret()
        fills_entry = self.starts_entry and self.after in "\r\n\"'" and len(self.value) >= 4
        return self.is_quoted or (fills_entry and not is_program) or is_unlike_a_word(self.value)

    def is_doubtful(self, used: set[str]) -> bool:
        if could_act(self.value):
            return True
        if self._is_vague():  # `--key` also names an object in a bucket
            is_header_or_variable = re.search("(?i:auth|cookie|^x-)|^[A-Z_]+$", self.name)
            return self.before not in ("?", "&") and not is_header_or_variable
        if is_unreadable(self.value):
            is_noun = self.name.isalpha() and self.name.lower() != "bearer"  # as in `delete secret NAME`
            is_label = self.is_flag or (re.search(LEADS_TO_SECRET, self.name) and not is_noun)
            return self.sign == "gap" and not is_label
        may_be_operand = self.sign == "loose" and not self.starts_entry
        return self.sign == "gap" or self.name in used or self._may_name_a_stored_thing() or may_be_operand

    def _may_name_a_stored_thing(self) -> bool:
        """As in `--secret=live-db` and `CACHE_KEY=users`."""
        if self.name.lstrip("-") in ("secret", "secrets", "credential", "credentials"):
            return True
        is_any_key = self.name.endswith("_KEY") and not re.search(
            KINDS_OF_KEY, self.name.replace("_", "").lower()
        )
        return (is_any_key or self.name == "SECRET") and not is_unlike_a_word(self.value)

    def _follows_as_secret(self) -> bool:
        """With no sign before it, the next word may as well be a version, a branch or a commit."""
        if len(self.value) >= 20 and is_unreadable(self.value) and not _is_commit(self.value):
            return True
        if self.is_refspec or self.has_operand or re.search(r"=[^=]|\d\.\d|:\d+(?:/|$)", self.value):
            return False
        is_name_or_path = re.fullmatch(r"[a-z0-9]+(?:[-_./][a-z][a-z0-9]*)+", self.value)
        if is_name_or_path and "pass" not in self.name.lower():
            return False
        return bool(re.search(LEADS_TO_SECRET, self.name)) and is_unlike_a_word(self.value)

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
        if self.is_quoted or self.is_flag or is_unreadable(self.value):
            return False
        if re.match(r"[A-Za-z_][\w.]*\[", self.value) or self.after == "(":
            return True
        if not re.fullmatch(r"[A-Za-z_.]+", self.value):
            return False
        is_argument = self.before in ("(", ",") or self.after in (",", ")")
        is_variable = "." in self.value or self.value.lower().endswith(self.name.lower().rpartition(".")[2])
        return is_argument or (self.sign == "loose" and is_variable and not self.value.isalpha())
