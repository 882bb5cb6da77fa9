"""The data folder. Paths are plain strings, because importing pathlib would slow every hook."""

import os
import sys
from contextlib import suppress

# All that we keep, apart from locks and drafts. The folder may be one that holds the user's own files too.
CONTENTS = """
    phone_config.json replies.json opencode.json history.jsonl a4agent.log logo.ico installs
    daemon daemon.json background awake.json notify-queue locations desk-notes copilot codex-asked
    sessions notices turns last-stops stops tasks grants codes.json last_session.json
    waiting locks inbox taken routed.json typed-stop.json subjects texts offers outbox withdrawals
    backoff.json quota.json quota-warnings heard.json listener.json neighbours.json
"""

# On Windows, 0o700 admits only the folder's owner, who in an elevated shell is not the user.
FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700

MACHINE_ID_LENGTH = 6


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
            os.makedirs(self.path, mode=FOLDER_MODE, exist_ok=True)
            self.restrict()
        folder = os.path.join(self.path, subfolder)
        with suppress(FileExistsError):
            os.mkdir(folder, mode=FOLDER_MODE)
        return folder

    def restrict(self) -> None:
        """Shut everybody but the owner out."""
        if sys.platform == "win32":
            from a4agent_cli.store import windows

            windows.restrict_to_owner(self.path)
        else:
            os.chmod(self.path, 0o700)

    def machine_id(self) -> str:
        """Starts the sequence id of each of our pushes. It is not stored, so no copy can carry it along."""
        import zlib

        if sys.platform == "win32":
            host = os.environ.get("COMPUTERNAME", "")
        elif sys.platform == "darwin":
            host = ""  # its name follows the Wi-Fi
        else:
            host = os.uname().nodename
        folder = os.stat(self.create()).st_ino
        return f"{zlib.crc32(os.fsencode(f'{host} {folder}')):08x}"[:MACHINE_ID_LENGTH]

    def purge(self) -> list[str]:
        """Delete the data folder. Returns the names of any files that are not ours, which stay."""
        import re
        import shutil

        for entry in list(os.scandir(self.create())):
            name = re.sub(r"^\.(.+)\.\w{8}\.tmp$", r"\1", entry.name)  # a draft
            name = re.sub(r"(\.topic)?\.lock$|\.1$|\.damaged$", "", name)
            if name not in CONTENTS.split():
                continue
            if entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry.path)
            else:
                os.unlink(entry.path)
        if foreign := os.listdir(self.path):
            return foreign
        if os.path.islink(self.path):
            os.unlink(self.path)
        else:
            os.rmdir(self.path)
        return []


def _user_config_folder() -> str:
    if sys.platform == "win32":
        return os.environ.get("APPDATA") or "~/AppData/Roaming"
    if sys.platform == "darwin":
        return "~/Library/Application Support"
    return os.environ.get("XDG_CONFIG_HOME") or "~/.config"
