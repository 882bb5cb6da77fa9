"""Banners through terminal-notifier, else osascript. Neither tells us of a click."""

import os
import shutil

from a4agent_cli import other_programs
from a4agent_cli.desktop import system
from a4agent_cli.desktop.notifier import Card, Notifier
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

TIMEOUT = 5
APPLESCRIPT = "on run a\ndisplay notification (item 2 of a) with title (item 1 of a)\nend run"


class NotificationCenter(Notifier):
    def show(self, card: Card) -> str | None:
        if not shutil.which("terminal-notifier"):
            other_programs.output_of(
                "osascript", "-e", APPLESCRIPT, "--", card.title, card.body, timeout=TIMEOUT
            )
            return None
        group = f"{system.NAME}-{os.urandom(8).hex()}"
        recall = ["-activate", card.location.bundle] if card.location.bundle else []
        # It strips one backslash; without it, text such as "[x]" or "-help" would be parsed.
        _terminal_notifier(
            "-title", "\\" + card.title, "-message", "\\" + card.body, "-group", group, *recall
        )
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
    if shutil.which("terminal-notifier") or shutil.which("osascript"):
        return None
    return "Neither terminal-notifier nor osascript is on PATH.", "brew install terminal-notifier"


def unregister() -> None:
    """Banners appear under the name of the program that shows them."""


def _terminal_notifier(*args: str) -> None:
    other_programs.output_of("terminal-notifier", *args, timeout=TIMEOUT)
