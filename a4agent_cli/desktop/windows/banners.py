"""Toasts under our own identity."""

import importlib.util
import sys
from collections import deque
from functools import cached_property
from pathlib import Path
from typing import Any

from a4agent_cli.desktop.notifier import ICON, Card, Notifier
from a4agent_cli.desktop.system import NAME
from a4agent_cli.desktop.windows import registry, window
from a4agent_cli.store.files import write_atomic
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

assert sys.platform == "win32"

IDENTITY = rf"Software\Classes\AppUserModelId\{NAME}"
IF_NOTHING_APPEARS = "In Settings > System > Notifications, allow a4agent and turn off Do not disturb."


class Toasts(Notifier):
    def __init__(self, home: Home) -> None:
        self._home = home
        self._clicked: deque[Any] = deque()  # filled from another thread

    def show(self, card: Card) -> Any:
        if not registry.is_ours():
            return None
        import windows_toasts as toasts

        toast = toasts.Toast([card.title, card.body])
        toast.on_activated = lambda _: self._clicked.append(toast)
        if card.stays:  # a reminder does, provided that it has a button
            toast.scenario = toasts.ToastScenario.Reminder
            toast.AddAction(toasts.ToastSystemButton(toasts.ToastSystemButtonAction.Dismiss))
        self._toaster.show_toast(toast)
        return toast

    def withdraw(self, handle: Any) -> None:
        self._toaster.remove_toast(handle)

    def clicks(self) -> list[Any]:
        return [self._clicked.popleft() for _ in range(len(self._clicked))]

    def recall(self, location: Location) -> bool:
        return window.recall(location)

    def flash(self, location: Location) -> None:
        window.flash(location)

    @cached_property
    def _toaster(self) -> Any:
        import windows_toasts as toasts

        icon = self._home.file("logo.ico")  # where it outlives an upgrade
        write_atomic(icon, Path(ICON).read_bytes())
        registry.write(IDENTITY, "DisplayName", NAME)
        registry.write(IDENTITY, "IconUri", icon)
        return toasts.InteractableWindowsToaster(NAME, notifierAUMID=NAME)


def notifier(home: Home) -> Notifier:
    return Toasts(home)


def problem() -> tuple[str, str] | None:
    if not registry.is_ours():
        return "USERPROFILE is not this account's own folder.", "a4agent config set desktop false"
    if importlib.util.find_spec("windows_toasts"):
        return None
    return "The package windows-toasts is missing.", f'"{sys.executable}" -m pip install windows-toasts'


def unregister() -> None:
    registry.remove_key(IDENTITY)
