"""Banners through terminal-notifier, else osascript. Neither tells us of a click."""

import os
import re
import shlex
import shutil

from a4agent_cli import other_programs
from a4agent_cli.desktop import system
from a4agent_cli.desktop.notifier import Card, Notifier
from a4agent_cli.errors import Problem
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

TIMEOUT = 15  # terminal-notifier gives up by itself after 10 s
PERMISSION_TIMEOUT = 600  # except while macOS asks the user whether it may notify
IF_NOTHING_APPEARS = (
    "Open System Settings > Notifications, and allow terminal-notifier (or without it, Script Editor)."
)
APPLESCRIPT = "on run a\ndisplay notification (item 2 of a) with title (item 1 of a)\nend run"


class NotificationCenter(Notifier):
    def show(self, card: Card) -> str | None:
        if not shutil.which("terminal-notifier"):
            other_programs.output_of(
                "osascript", "-e", APPLESCRIPT, "--", card.title, card.body, timeout=TIMEOUT
            )
            return None
        group = f"{system.NAME}-{os.urandom(8).hex()}"
        # It strips one backslash; without it, text such as "[x]" or "-help" would be parsed.
        text = ["-title", "\\" + card.title, "-message", "\\" + card.body]
        _terminal_notifier(*text, "-group", group, *_on_click(card.location), timeout=PERMISSION_TIMEOUT)
        return group

    def withdraw(self, handle: str) -> None:
        _terminal_notifier("-remove", handle)

    def recall(self, location: Location) -> bool:
        if location.bundle:
            other_programs.output_of("open", "-b", location.bundle, timeout=TIMEOUT)
        return bool(location.bundle)


def notifier(home: Home) -> Notifier:
    return NotificationCenter()


def problem() -> tuple[str, str] | None:
    if shutil.which("terminal-notifier"):
        return _diagnose()
    if shutil.which("osascript"):
        return None
    return "Neither terminal-notifier nor osascript is on PATH.", "brew install terminal-notifier"


def unregister() -> None:
    """Banners appear under the name of the program that shows them."""


def _diagnose() -> tuple[str, str] | None:
    try:
        if re.search(r" [12]\.\d", _terminal_notifier("-version")):
            return (
                "This terminal-notifier is too old to tell if it may notify.",
                "brew upgrade terminal-notifier",
            )
        report = _terminal_notifier("-diagnose")  # which exits 3 unless it is authorised
        is_allowed = not re.search("Alerts are disabled|Alert style is None", report)
    except (Problem, OSError):
        is_allowed = False
    if not is_allowed:
        fix = "terminal-notifier -diagnose  # then allow it in System Settings > Notifications"
        return "macOS does not let terminal-notifier show banners.", fix
    return None


def _on_click(location: Location) -> list[str]:
    options = ["-activate", location.bundle] if location.bundle else []
    if location.pane and (tmux := shutil.which("tmux")):
        select = [tmux, "-S", location.tmux, "switch-client", "-t", location.pane]
        options += ["-execute", "\\" + shlex.join(select)]
    return options


def _terminal_notifier(*args: str, timeout: float = TIMEOUT) -> str:
    return other_programs.output_of("terminal-notifier", *args, timeout=timeout)
