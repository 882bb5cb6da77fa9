"""Finding OpenCode's server: the one named in our opencode.json, else 2.x's background service."""

import base64
import glob
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from a4agent_cli.errors import Problem
from a4agent_cli.records import Json
from a4agent_cli.store.files import read_json, remove, write_json
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.engines.opencode.api import Api

FILE = "opencode.json"


class NotRunning(Problem):
    pass


def connect(home: Home) -> "Api":
    if named := saved(home):
        return probe(named["url"], _unseal(named.get("password", "")))
    pattern = os.path.join(glob.escape(state_folder()), "opencode", "service*.json")
    for path in sorted(glob.glob(pattern), key=len):
        with suppress(Problem, KeyError):  # a killed service leaves its file behind
            service = read_json(path)
            return probe(service["url"], service["password"])
    raise NotRunning("OpenCode's background service is not running")


def probe(url: str, password: str) -> "Api":
    from a4agent_cli.engines.opencode.v1 import V1
    from a4agent_cli.engines.opencode.v2 import V2

    return first_that_answers(url, ("opencode", password), V2, V1)


def first_that_answers(url: str, login: tuple[str, str], *apis: "type[Api]") -> "Api":
    from a4agent_cli import net

    app = apis[0].APP
    try:
        http = net.client(url, timeout=10)
        http.auth = login
        http.headers["Connection"] = "close"  # a busy server may drop an idle one just as it brings an answer
        for api in apis:
            response = http.get(api.HEALTH)
            if response.status_code == 401:
                raise Problem(f"{app} at {url} refused the password")
            with suppress(ValueError, KeyError, TypeError, AttributeError):  # an unknown path gets a web page
                if int(response.json()["version"].partition(".")[0]) >= api.MAJOR_VERSION:
                    return api(http)
    except net.FAILURES as error:
        raise Problem(f"{app} at {url} can't be reached: {error}") from error
    raise Problem(f"{url} does not answer like {app}")


def state_folder() -> str:
    return os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")


def saved(home: Home) -> Json:
    return read_json(home.file(FILE))


def save(home: Home, url: str, password: str) -> None:
    home.create()
    write_json(home.file(FILE), {"url": url, "password": _seal(password)})


def forget(home: Home) -> None:
    remove(home.file(FILE))


def _seal(password: str) -> str:
    if sys.platform == "win32":
        from a4agent_cli.store import windows

        return password and base64.b64encode(windows.protect(password.encode())).decode()
    return password


def _unseal(sealed: str) -> str:
    if sys.platform == "win32":
        from a4agent_cli.store import windows

        try:
            return sealed and windows.unprotect(base64.b64decode(sealed)).decode()
        except (OSError, ValueError):
            raise Problem(
                "OpenCode's saved password is unreadable. Run `a4agent opencode connect` again."
            ) from None
    return sealed
