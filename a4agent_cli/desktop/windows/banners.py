"""Toasts under our own identity."""

import importlib.util
import os
import sys
from collections import deque
from functools import cached_property
from pathlib import Path
from typing import Any

from a4agent_cli.desktop import toast
from a4agent_cli.desktop.notifier import ICON, Card, Notifier
from a4agent_cli.desktop.system import NAME
from a4agent_cli.desktop.windows import registry, window
from a4agent_cli.store.files import write_atomic
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

assert sys.platform == "win32"

PACKAGES = "winrt-Windows.Data.Xml.Dom winrt-Windows.Foundation winrt-Windows.UI.Notifications"
IDENTITY = rf"Software\Classes\AppUserModelId\{NAME}"
IF_NOTHING_APPEARS = "In Settings > System > Notifications, allow a4agent and turn off Do not disturb."


class Toasts(Notifier):
    def __init__(self, home: Home) -> None:
        self._home = home
        self._clicked: deque[str] = deque()  # filled from another thread
        self._shown: dict[str, Any] = {}  # by tag; a toast that is collected reports no click

    def show(self, card: Card) -> str | None:
        if not registry.is_ours():
            return None
        from winrt.windows.data.xml.dom import XmlDocument
        from winrt.windows.ui.notifications import ToastNotification

        document = XmlDocument()
        document.load_xml(toast.layout(card.title, card.body, stays=card.stays))
        tag = os.urandom(8).hex()
        notification = ToastNotification(document)
        notification.tag = tag
        notification.group = NAME
        notification.add_activated(lambda *_: self._clicked.append(tag))
        self._toaster.show(notification)
        self._shown[tag] = notification
        return tag

    def withdraw(self, handle: str) -> None:
        from winrt.windows.ui.notifications import ToastNotificationManager

        del self._shown[handle]
        ToastNotificationManager.history.remove_grouped_tag_with_id(handle, NAME, NAME)

    def clicks(self) -> list[str]:
        return [self._clicked.popleft() for _ in range(len(self._clicked))]

    def recall(self, location: Location) -> bool:
        return window.recall(location)

    def flash(self, location: Location) -> None:
        window.flash(location)

    @cached_property
    def _toaster(self) -> Any:
        from winrt.windows.ui.notifications import ToastNotificationManager

        icon = self._home.file("logo.ico")  # where it outlives an upgrade
        write_atomic(icon, Path(ICON).read_bytes())
        registry.write(IDENTITY, "DisplayName", NAME)
        registry.write(IDENTITY, "IconUri", icon)
        return ToastNotificationManager.create_toast_notifier_with_id(NAME)


def notifier(home: Home) -> Notifier:
    return Toasts(home)


def problem() -> tuple[str, str] | None:
    if not registry.is_ours():
        return "USERPROFILE is not this account's own folder.", "a4agent config set desktop false"
    if importlib.util.find_spec("winrt"):
        return None
    return "The winrt packages are missing.", f'"{sys.executable}" -m pip install {PACKAGES}'


def unregister() -> None:
    registry.remove_key(IDENTITY)
