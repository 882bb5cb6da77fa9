"""phone_config.json: its keys, their defaults and their checks."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from a4agent_cli.errors import Problem, Unfit
from a4agent_cli.records import Json
from a4agent_cli.store.files import BOM, lock, read_json, write_atomic, write_json
from a4agent_cli.store.home import Home

SAVING_TIME = 1  # second
FILE = "phone_config.json"
REPLY_STAMP = "replies.json"
PUBLIC_SERVER = "https://ntfy.sh"
MODES = ("home", "out", "auto")

T = TypeVar("T")


class Kind:
    """The values that a key accepts, and how a person types one."""

    def __init__(self, expected: str, accepts: Callable[[Any], object], *, is_text: bool = False) -> None:
        self.expected = expected
        self.accepts = accepts
        self.is_text = is_text


def _number(expected: str, low: int, high: int) -> Kind:
    return Kind(f"{expected} from {low} to {high}", lambda n: type(n) in (int, float) and low <= n <= high)


def _text(expected: str, pattern: str) -> Kind:
    return Kind(expected, lambda text: isinstance(text, str) and re.fullmatch(pattern, text), is_text=True)


def _one_of(*words: str) -> Kind:
    return Kind(f"{', '.join(words[:-1])} or {words[-1]}", lambda word: word in words, is_text=True)


SWITCH = Kind("true or false", lambda value: isinstance(value, bool))
SECONDS = _number("seconds", 0, 43200)
# ntfy would take a path for a topic, and publish our secret one to it.
SERVER = _text("an http(s) address with no path or login", r"https?://([\w.-]+|\[[\w:.]+\])(:\d{1,5})?/?")
TOPIC = _text("up to 55 letters, digits, - and _", r"[-_A-Za-z0-9]{1,55}")
TOKEN = _text("an ntfy access token such as tk_...", r"[!-~]+")
PROXY = _text("an http, https, socks or socks5 address", r"(https?|socks|socks5h?)://\S+")

SETTINGS: dict[str, "Setting[Any]"] = {}


class Setting(Generic[T]):
    def __init__(self, key: str, default: T, kind: Kind, meaning: str) -> None:
        self.key = key
        self.default = default
        self.kind = kind
        self.meaning = meaning
        SETTINGS[key] = self

    def __get__(self, config: "Config", owner: type) -> T:
        value: T = config.values.get(self.key, self.default)
        return value

    def parse(self, typed: str) -> Any:
        """The value that someone means by what they typed."""
        value: Any = typed.strip()
        if not self.kind.is_text:
            spelled = {"on": "true", "yes": "true", "off": "false", "no": "false"}
            try:
                value = json.loads(spelled.get(value.lower(), value.lower()))
            except ValueError:
                value = None
        if not self.kind.accepts(value):
            raise Problem(f"{self.key} must be {self.kind.expected}. Nothing was changed.")
        return value


class Config:
    enabled = Setting("enabled", False, SWITCH, "Phone pushes. Until it is true nothing leaves the machine")
    _server = Setting("server", PUBLIC_SERVER, SERVER, "The ntfy server")
    topic = Setting("topic", "", TOPIC, "The ntfy topic, which is the credential")
    token = Setting("token", "", TOKEN, "Access token for a closed server")
    proxy = Setting("proxy", "", PROXY, "Used in place of the proxy variables")
    phone = Setting("phone", "android", _one_of("android", "ios"), "Which ntfy app you use")
    _max_bytes = Setting("max_bytes", 0, _number("bytes", 800, 4000), "The size of one push")
    _success = Setting("events.success", True, SWITCH, "Push when a turn or task is done")
    _failed = Setting("events.failed", True, SWITCH, "Push when it failed")
    _timeout = Setting("events.timeout", True, SWITCH, "Push when it timed out")
    _cancelled = Setting("events.cancelled", False, SWITCH, "Push when it was cancelled")
    desktop = Setting("desktop", True, SWITCH, "Banners for sessions")
    mode = Setting("hook.mode", "auto", _one_of(*MODES), "When requests go to the phone")
    timeout = Setting[float | None]("hook.timeout", None, SECONDS, "How long to wait for the phone")
    plan_timeout = Setting[float | None]("hook.plan_timeout", None, SECONDS, "The same for a plan")
    grace = Setting[float]("hook.grace", 15, SECONDS, "Input this recent leaves a request to the terminal")
    away_after = Setting[float]("hook.away_after", 60, SECONDS, "This long without input counts as away")
    plan_on_timeout = Setting(
        "hook.plan_on_timeout", "terminal", _one_of("terminal", "approve"), "What silence means for a plan"
    )
    _opencode = Setting("hook.opencode", False, SWITCH, "The daemon follows OpenCode")
    _kilo = Setting("hook.kilo", False, SWITCH, "The daemon follows Kilo Code")
    replies = Setting("reply.enabled", False, SWITCH, "Typed text continues a finished session")
    keep_awake = Setting("keep_awake", True, SWITCH, "No idle sleep while a session works or waits")
    _language = Setting("language", "", _one_of("en", "zh"), "Of notifications and buttons")

    def __init__(self, values: Json) -> None:
        self.values = values  # by dotted key, and only those that are set

    @property
    def server(self) -> str:
        return self._server.rstrip("/")

    @property
    def max_bytes(self) -> int:
        # ntfy.sh silently cuts a larger message on its way to Android.
        is_cut = self.phone == "android" and self.server.lower().endswith("://ntfy.sh")
        return int(self._max_bytes or (1400 if is_cut else 4000))

    @property
    def language(self) -> str:
        return self._language or _system_language()

    @property
    def pushes(self) -> bool:
        return self.enabled and bool(self.topic)

    @property
    def channel(self) -> tuple[str, str]:
        """Whoever knew one channel has no say on another."""
        return self.server, self.topic

    def get(self, key: str) -> Any:
        """The value in force."""
        if key in ("server", "max_bytes", "language"):
            return getattr(self, key)
        return self.values.get(key, setting(key).default)


def setting(key: str) -> Setting[Any]:
    if key not in SETTINGS:
        raise Problem(f"There is no setting {key!r}. `a4agent config list` shows them all.")
    return SETTINGS[key]


def load(home: Home) -> Config:
    path = home.file(FILE)
    with _explaining(path):
        text = _read(path)
        try:
            document = json.loads(text)
        except ValueError:  # comments, perhaps, which take a heavier parser
            from a4agent_cli.documents.json_document import JsonDocument

            document = JsonDocument(text).get(())
        values = {key: value for key in SETTINGS if (value := _look_up(document, key)) not in (None, "")}
    for key, value in values.items():
        if not (kind := SETTINGS[key].kind).accepts(value):
            raise Problem(f"{path}: {key} must be {kind.expected}. Run `a4agent config unset {key}`.")
    return Config(values)


def change(home: Home, changes: Json) -> None:
    """Set dotted keys; None removes one. The rest of the file stays as it is, unknown keys included."""
    from a4agent_cli.documents.json_document import JsonDocument

    home.create()
    home.restrict()
    path = home.file(FILE)
    with lock(path + ".lock", timeout=5), _explaining(path):
        document = JsonDocument(_read(path))
        # The file's new time would hide for how long replies have been on.
        since = replies_on_since(home) if document.get(("reply", "enabled")) else 0
        for key, value in changes.items():
            is_set = _look_up(document.get(()), key) is not None
            if value is not None:
                document.put(tuple(key.split(".")), value)
            elif is_set:
                document.delete(tuple(key.split(".")))
        write_atomic(os.path.realpath(path), document.verified_text().encode(), durable=True)
        write_json(home.file(REPLY_STAMP), {"since": since, "as_of": os.path.getmtime(path)})


def replies_on_since(home: Home) -> float:
    """A time from which on `reply.enabled` has certainly been as it is now."""
    changed_at = os.path.getmtime(home.file(FILE))
    stamp = read_json(home.file(REPLY_STAMP))
    if stamp.get("as_of") == changed_at and stamp.get("since"):
        return float(stamp["since"])
    return changed_at


def ensure_topic(home: Home) -> Config:
    """The config, with a topic made on first use."""
    home.create()
    with lock(home.file(FILE + ".topic.lock"), timeout=10):  # or two first uses would each print their own
        if not load(home).topic:
            change(home, {"topic": new_topic()})
    return load(home)


def new_topic() -> str:
    return "a4ag-" + os.urandom(16).hex()


def _read(path: str) -> str:
    with suppress(FileNotFoundError), open(path, encoding="utf-8", newline="") as file:
        text = file.read()
        # An editor empties the file before it writes. Read as the defaults, that would end every wait.
        while not text and abs(time.time() - os.fstat(file.fileno()).st_mtime) < SAVING_TIME:
            time.sleep(0.02)
            text = file.read()
        return text.removeprefix(BOM)
    return "{}\n"


def _look_up(document: Any, key: str) -> Any:
    for depth, name in enumerate(names := key.split(".")):
        if not isinstance(document, dict):
            raise Unfit(
                f'"{names[depth - 1]}" must be a JSON object' if depth else "it must hold a JSON object"
            )
        if name not in document:
            return None
        document = document[name]
    return document


@contextmanager
def _explaining(path: str) -> Iterator[None]:
    try:
        yield
    except (Unfit, RecursionError) as error:
        raise Problem(f"Can't use {path}: {error}. Correct it, or delete it to start over.") from None
    except UnicodeDecodeError:
        raise Problem(f"Can't use {path}: it is not UTF-8. Save it as UTF-8.") from None


def _system_language() -> str:
    name = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG")
    if not name:  # as on Windows
        import locale

        name = locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"
