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
    is_unlike_a_word,
    is_unreadable,
    span_of,
    value_at,
    words_in_use,
)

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

# What stands between a name and its value. A tight sign makes them one word, a loose one has spaces around
# it, and a gap is no sign at all.
SIGN = (
    r"""(?:\\?["'`]|\]|\*\*){0,2}(?:"""
    r"(?P<tight>=(?![=> ])|:[-=](?! )|>(?=[^<\n]{1,500}</)"
    rf"|,?\s{{1,40}}{QUOTE}[vV]alue{QUOTE} ?[:=] ?)"
    r"|(?P<loose>(?:: ?[\w&<>?]{1,20})? {1,40}[:?+]?=>?(?!=) {0,40}|(?:\?=|:=|=>) {0,40}"
    r"""|:(?:\*\*)?(?: {1,40}(?![|>]-?\n)|(?=\\?["'])|(?<=["']:))|：(?:\*\*)? ?)"""
    r"""|(?P<gap>(?: is:?| to)? {1,40}| ?[是为][：: ]? ?|:(?=\w)|(?<=["']), ?(?=["'])|= (?=["'])|\((?=["'])"""
    r"|:(?: [|>]-?)?\n[ -]{1,40}))"
)

# A generated password that ends a line of a settings file, where it needs no quotes.
GENERATED = (
    r"""(?=\S{0,99}[A-Z])(?=\S{0,99}\d)(?!\S{0,99}[a-z]{5}|["']|\$[({])(?P<line>\S{8,100})(?<![,;"'])\r?$"""
)


def find(text: str) -> Iterator[Found]:
    used = words_in_use(text)
    position = 0
    for name in re.finditer(NAME, text, re.ASCII | re.IGNORECASE):
        if name.start() < position or _strength(name[0]) == "none":
            continue
        sign = re.compile(SIGN, re.ASCII).match(text, name.end())
        value = sign and _value_after_sign(text, sign.end(), is_in_entry=_starts_entry(name))
        if not (sign and value):
            continue
        pair = _Pair(name, sign, value)
        is_secret = pair.is_secret()
        if is_secret:
            yield pair.start, pair.end, pair.is_doubtful(used)
        if is_secret or len(pair.value) > 500:  # a shorter one may hold a name of its own
            position = pair.end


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
    if not words or words[0] in FIRST_WORDS_ABOUT or words[-1] in LAST_WORDS_ABOUT:
        return "none"
    if any(word in SECRET_WORDS or re.search(SECRET_STEMS, word) for word in words):
        return "strong"
    is_key_variable = name.isupper() and "key" in words[1:] and "public" not in words
    if is_key_variable or re.search(KINDS_OF_KEY, "".join(words)):
        return "strong"
    return "vague" if VAGUE_WORDS.intersection(words) else "none"


def _value_after_sign(text: str, position: int, *, is_in_entry: bool) -> re.Match[str] | None:
    value = value_at(text, position)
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
        self.start, self.end = span_of(value)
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
            return is_unreadable(self.value) and not self.value.islower()  # else it is the next flag
        if self._is_vague():
            return is_unreadable(self.value) and len(self.value) >= 12
        if " " in self.value:
            return self._is_phrase()
        if self.sign == "tight" or self.is_flag:
            return True
        if self.sign == "gap":
            return self._follows_as_secret()
        fills_entry = self.starts_entry and self.after in "\r\n\"'" and len(self.value) >= 4
        return self.is_quoted or fills_entry or is_unlike_a_word(self.value)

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
        is_commit = re.fullmatch("[0-9a-f]{40}", self.value)
        if len(self.value) >= 20 and is_unreadable(self.value) and not is_commit:
            return True
        if self.is_refspec or re.search(r"=[^=]|\d\.\d", self.value):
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
