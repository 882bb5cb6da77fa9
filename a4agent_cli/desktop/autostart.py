"""Starting the daemon at login. Nothing here starts or stops it now."""

import os
import zlib
from typing import Protocol, cast

from a4agent_cli.desktop import system
from a4agent_cli.errors import Problem
from a4agent_cli.store.home import Home

CARRIED_ALONG = ("_HOME", "_CONFIG_DIR", "SSL_CERT_FILE")


class Launcher(Protocol):
    def obstacle(self, argv: list[str]) -> str: ...
    def enable(self, name: str, argv: list[str], environment: dict[str, str]) -> str: ...
    def disable(self, name: str) -> bool: ...
    def is_enabled(self, name: str) -> bool: ...


def obstacle(home: Home, argv: list[str]) -> str:
    """Why `enable` would refuse, and what to do instead. Empty if it would not."""
    return _launcher().obstacle(argv)


def enable(home: Home, argv: list[str]) -> str:
    """Have `argv` run at every login. Returns a few words on how."""
    if refusal := obstacle(home, argv):
        raise Problem(refusal)
    # A login has none of the shell's variables, which say where programs are and keep their settings.
    environment = {name: value for name, value in os.environ.items() if name.endswith(CARRIED_ALONG)}
    environment |= {"PATH": os.pathsep.join(os.get_exec_path()), "A4AGENT_HOME": home.path}
    return _launcher().enable(_name(home), argv, environment)


def disable(home: Home) -> bool:
    """Returns whether there was anything to undo."""
    return _launcher().disable(_name(home))


def is_enabled(home: Home) -> bool:
    return _launcher().is_enabled(_name(home))


def _name(home: Home) -> str:
    """Each data folder has a daemon of its own, and so an entry of its own."""
    return f"{system.NAME}-{zlib.crc32(os.fsencode(os.path.normcase(home.path))):08x}"


def _launcher() -> Launcher:
    return cast(Launcher, system.load("autostart"))
