"""Secrets that are known by their value: from the environment, a `.env`, or elsewhere in the same event."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

SHORTEST = 6  # a shorter value would turn up in other words by chance
LONGEST = 500
LARGEST_DOTENV = 100_000
MOST_DOTENVS = 20
TEMPLATES = (".example", ".sample", ".template", ".dist")
# Stock values of development set-ups. They protect nothing, and are the names of much else.
STOCK_VALUES = {
    *("postgres", "postgresql", "mariadb", "mongodb", "rabbitmq", "docker", "default", "example", "secret"),
    *("password", "testing", "development", "staging", "production", "localhost", "127.0.0.1", "0.0.0.0"),
}


class KnownValues:
    def __init__(self, folders: Iterable[str]) -> None:
        self._folders = list(dict.fromkeys(filter(None, folders)))
        self._values: set[str] = set()
        self._lengths: dict[str, set[int]] = {}  # by a value's start, so that one pass finds them all
        self._variables = list(os.environ.items())
        for folder in self._folders:
            self._variables += _dotenv_variables(folder)

    def add(self, value: str) -> None:
        if self._could_be_secret(value):
            self._values.add(value)
            self._lengths.setdefault(value[:SHORTEST], set()).add(len(value))

    def find(self, text: str) -> list[tuple[int, int]]:
        self._add_variables_in(text)
        spans = []
        for start in range(len(text) if self._values else 0):
            for length in self._lengths.get(text[start : start + SHORTEST], ()):
                end = start + length
                if end <= len(text) and text[start:end] in self._values and not _is_in_word(text, start, end):
                    spans.append((start, end))
        return spans

    def _could_be_secret(self, value: str) -> bool:
        is_folder_name = any(value in folder for folder in self._folders)
        return SHORTEST <= len(value) <= LONGEST and value.lower() not in STOCK_VALUES and not is_folder_name

    def _add_variables_in(self, text: str) -> None:
        """Names are judged last, since most texts hold no variable's value at all."""
        for name, value in self._variables:
            password = _password_in_url(value)
            if password and password in text:
                self.add(password)
            for line in value.splitlines():
                if line in text and self._could_be_secret(line) and not line.startswith("-----"):
                    from a4agent_cli.notice.secret_names import holds_secret

                    if holds_secret(name, line):
                        self.add(line)


def key_and_value(line: str) -> tuple[str, str]:
    """What a line of a settings file sets, with `=` or `:`. A line that names no key is all value."""
    line = line.strip().removeprefix("export ")
    key = line.partition("=")[0].partition(": ")[0]
    value = line[len(key) + 1 :].strip()
    key = key.strip("\"' ")
    is_name = len(key) <= 60 and key.replace("-", "_").replace(".", "_").isidentifier()
    if not is_name or not value.strip("="):  # the last line of base64 ends in `=` too
        return "", line
    if value.startswith(("'", '"')):
        return key, value[1:].partition(value[0])[0]
    return key, value.partition(" #")[0].strip()


def _dotenv_variables(folder: str) -> Iterator[tuple[str, str]]:
    names = []
    with suppress(OSError, ValueError):
        names = [name for name in os.listdir(folder) if name.startswith(".env")]
    for name in sorted(names)[:MOST_DOTENVS]:
        path = os.path.join(folder, name)
        if os.path.isfile(path) and not name.endswith(TEMPLATES):
            with suppress(OSError), open(path, "rb") as file:
                data = file.read(LARGEST_DOTENV)
                is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell's `>` writes it
                text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
                yield from map(key_and_value, text.splitlines())


def _password_in_url(value: str) -> str:
    scheme, _, rest = value.partition("://")
    login = rest.partition("/")[0].rpartition("@")[0]
    return "" if " " in scheme else login.partition(":")[2]


def _is_in_word(text: str, start: int, end: int) -> bool:
    """A secret that is a plain word is not given away by a longer word."""
    neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
    is_plain_word = text[start:end].isalpha() and text[start:end].islower()
    return is_plain_word and any("a" <= character <= "z" for character in neighbours)
