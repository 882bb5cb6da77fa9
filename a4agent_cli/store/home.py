"""The data folder. Paths are plain strings, because importing pathlib would slow every hook."""

import os
import sys
from contextlib import suppress


class Home:
    def __init__(self, path: str | None = None) -> None:
        chosen = path or os.environ.get("A4AGENT_HOME") or os.path.join(_user_config_folder(), "a4agent")
        self.path = os.path.abspath(os.path.expanduser(chosen))

    def file(self, name: str) -> str:
        """The path of a file in the data folder, which may not exist yet."""
        return os.path.join(self.path, name)

    def create(self, subfolder: str = "") -> str:
        """Make the data folder, or a folder in it, for its owner alone. Returns its path."""
        if not os.path.isdir(self.path):
            os.makedirs(self.path, mode=0o700, exist_ok=True)
            self.restrict()
        folder = os.path.join(self.path, subfolder)
        with suppress(FileExistsError):
            os.mkdir(folder, mode=0o700)
        return folder

    def restrict(self) -> None:
        """Shut everybody but the owner out."""
        if sys.platform == "win32":
            from a4agent_cli.store import windows

            windows.restrict_to_owner(self.path)
        else:
            os.chmod(self.path, 0o700)


def _user_config_folder() -> str:
    if sys.platform == "win32":
        return os.environ.get("APPDATA") or "~/AppData/Roaming"
    if sys.platform == "darwin":
        return "~/Library/Application Support"
    return os.environ.get("XDG_CONFIG_HOME") or "~/.config"
