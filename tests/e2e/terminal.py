"""A program in a real terminal, and a user who reads its screen and types."""

import secrets
import subprocess
import time

import psutil

from tests.support import tools
from tests.support.waiting import until

SETTLE = 0.6  # dialogs ignore keys while they open, and take an Enter right behind text for a paste


class Terminal:
    def __init__(self, box, *argv):
        self._box = box
        self._command = [tools.program("tmux"), "-f", "/dev/null", "-L", secrets.token_hex(4)]
        window = ["-x", "140", "-y", "100", "-c", box.project]
        pid = self._tmux("new-session", "-d", *window, "-P", "-F", "#{pane_pid}", *argv)
        self._program = psutil.Process(int(pid))

    def screen(self):
        return self._tmux("capture-pane", "-p").rstrip()

    def sees(self, text):
        until(lambda: text in self.screen(), lambda: f"{text!r} on this screen:\n{self.screen()}", timeout=60)

    def press(self, *keys):
        time.sleep(SETTLE)
        self._tmux("send-keys", *keys)

    def submit(self, text):
        self.press("-l", text)
        self.sees(text)
        self.press("Enter")

    def close(self):
        self._tmux("kill-server")
        until(self._ended, "the program to end with its terminal")

    def _ended(self):
        try:
            return self._program.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def _tmux(self, *args):
        return subprocess.check_output([*self._command, *args], env=self._box.env, encoding="utf-8")
