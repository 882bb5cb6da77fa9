"""Asking logind not to act on idleness, for desktops that wakepy does not know, and for none."""

from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

import psutil

from a4agent_cli.desktop.system import NAME

# These drop all their timeouts while logind has such an inhibitor, even the one that locks the screen.
IDLE_MANAGERS = ("swayidle", "hypridle")

# The shell starts once the inhibitor is taken. It ends when its stdin closes, however we end.
COMMAND = (
    *("systemd-inhibit", "--what=idle", f"--who={NAME}", "--why=A coding agent works or waits"),
    *("/bin/sh", "-c", "echo taken; read -r _"),
)


class IdleInhibitor:
    def __init__(self) -> None:
        self._holder: Popen[bytes] | None = None

    def hold(self) -> bool:
        if _would_stop_the_lock():
            self.release()
            return False
        if self._holder and self._holder.poll() is None:
            return True
        self.release()
        with suppress(OSError):  # there is no systemd
            self._holder = Popen(COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
            if self._holder.stdout and self._holder.stdout.readline():
                return True
        self.release()
        return False

    def release(self) -> None:
        if self._holder:
            self._holder.communicate()
        self._holder = None


def _would_stop_the_lock() -> bool:
    return any(process.info["name"] in IDLE_MANAGERS for process in psutil.process_iter(["name"]))
