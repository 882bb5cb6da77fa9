"""Hides secrets, and says when a mask may have hidden what a command does or acts on.

A secret is known by its name, its look or its value. The rules for the first two are imported only for a text
that could need them. Every rule takes linear time, and no mask covers a line break.
"""

from collections.abc import Iterable

from a4agent_cli.notice.secret_values import KnownValues

MASK = "***"
SHORTEST_KEY = 12
# No rule in secret_names or secret_logins applies to a text without one of these.
NAME_HINTS = (
    *("pass", "pw", "secret", "token", "cred", "auth", "bearer", "key", "_pat", "pat=", "psk", "cookie"),
    *("session", "sig", "salt", "mnemonic", "密", "令", "://", "curl", "mysql", "mariadb", "mongo", "redis-"),
    *("login", "appid", "identified", "zip", "7z", "rar ", "sqlcmd", "ldap", "openssl", " -p ", "@", ".env"),
    *("securestring", "keychain", "sudo -s", "nuget", "mosquitto_", "smb", "rpcclient"),
    *("sqlplus", "sqlldr", "expdp", "impdp", "rman "),
)

Span = tuple[int, int]


class Masker:
    """Masks texts that belong together: what is a secret in one is a secret in all."""

    def __init__(self, folders: Iterable[str] = ()) -> None:
        """`folders` are the project's, whose `.env` files name further secrets."""
        self.known = KnownValues(folders)

    def learn(self, text: str, *, is_program: bool = False) -> None:
        """Take note of the secrets in a text that may be masked only later, or never be shown."""
        self._named(text, is_program=is_program)

    def mask(self, text: str, *, is_program: bool = False) -> str:
        """`is_program`: the text is source code, where a word without quotes is a name."""
        credentials, doubtful = self._find(text, is_program=is_program)
        return MASK.join(_around(text, credentials + doubtful))

    def may_hide_a_target(self, text: str) -> bool:
        """Is anything masked that does not stand where only a credential can?"""
        credentials, doubtful = self._find(text)
        return _merged(credentials + doubtful) != _merged(credentials)

    def _find(self, text: str, *, is_program: bool = False) -> tuple[list[Span], list[Span]]:
        """The secrets that can be nothing else, and those that can."""
        credentials, doubtful = self._named(text, is_program=is_program)
        if any(len(word) >= SHORTEST_KEY for word in text.split()):
            from a4agent_cli.notice import secret_looks

            doubtful += secret_looks.find(_blanked(text, credentials))
        return credentials, doubtful + self.known.find(text)

    def _named(self, text: str, *, is_program: bool) -> tuple[list[Span], list[Span]]:
        credentials: list[Span] = []
        doubtful: list[Span] = []
        lowered = text.lower()
        if any(hint in lowered for hint in NAME_HINTS):
            from a4agent_cli.notice import secret_logins, secret_names

            named = secret_names.find(text, is_program=is_program)
            for start, end, is_doubtful in (*named, *secret_logins.find(text)):
                (doubtful if is_doubtful else credentials).append((start, end))
                self.known.add(text[start:end].rstrip("!?"))  # which may only end the sentence
        return credentials, doubtful


def mask(text: str) -> str:
    """For a text that belongs to no event."""
    return Masker().mask(text)


def mask_login(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    login, _, host = rest.rpartition("@")
    user, has_password, _ = login.partition(":")
    return f"{scheme}{separator}{user}:{MASK}@{host}" if has_password else url


def _around(text: str, spans: list[Span]) -> list[str]:
    """The text before, between and after the spans."""
    edges = [0, *(edge for span in _merged(spans) for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _blanked(text: str, spans: list[Span]) -> str:
    """With stars for what is known already, lest `-p` before a random password seem a part of it."""
    stars = ["*" * (end - start) for start, end in _merged(spans)]
    return "".join(kept + blank for kept, blank in zip(_around(text, spans), [*stars, ""], strict=True))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
