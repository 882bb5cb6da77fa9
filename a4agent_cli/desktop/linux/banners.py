"""Banners through the freedesktop notification service; focus and the attention hint on X11."""

import html
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from jeepney import HeaderFields, MatchRule

from a4agent_cli.desktop.linux import x11
from a4agent_cli.desktop.linux.bus import BUS_ITSELF, Bus, Refused, Service
from a4agent_cli.desktop.linux.presence import session_bus
from a4agent_cli.desktop.notifier import LOGO, Card, Notifier
from a4agent_cli.desktop.system import NAME
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

NOTIFICATIONS = Service("org.freedesktop.Notifications", "/org/freedesktop/Notifications")
CLICKS = MatchRule(type="signal", interface=NOTIFICATIONS.name, member="ActionInvoked")
TIMEOUT = 5  # the first call may have to start the server
WINDOW_TIMEOUT = 5  # no hook waits for this, so a busy X server gets time
NEVER, AS_USUAL = 0, -1
IF_NOTHING_APPEARS = "Turn off Do Not Disturb in your desktop's notification settings."

# A restarted server, or one on a restarted bus, counts from 1 again. So: the bus, the server, its number.
Handle = tuple[Bus, str, int]


class Freedesktop(Notifier):
    def __init__(self) -> None:
        self._bus: Bus | None = None
        self._address = ""
        self._signals: deque[Any] = deque()

    def show(self, card: Card) -> Handle | None:
        if not (bus := self._connect(card.location)) or (abilities := _abilities(bus)) is None:
            return None
        body = html.escape(card.body, quote=False) if "body-markup" in abilities else card.body
        actions = ["default", "Open"] if "actions" in abilities else []
        timeout = NEVER if card.stays else AS_USUAL
        (number,) = bus.call(
            NOTIFICATIONS, "Notify", "susssasa{sv}i", NAME, 0, LOGO, card.title, body, actions, {}, timeout
        )
        (server,) = bus.call(BUS_ITSELF, "GetNameOwner", "s", NOTIFICATIONS.name)
        return bus, server, number

    def withdraw(self, handle: Handle) -> None:
        bus, server, number = handle
        if bus is self._bus:
            with suppress(Refused):  # it has closed already, or its server has
                that_server = Service(server, NOTIFICATIONS.path, NOTIFICATIONS.name)
                bus.call(that_server, "CloseNotification", "u", number)

    def clicks(self) -> list[Handle]:
        if not (bus := self._bus):
            return []
        try:
            while True:
                bus.recv_messages(timeout=0)
        except TimeoutError:
            pass
        except OSError:
            self.close()
        clicked = [(bus, each.header.fields[HeaderFields.sender], each.body[0]) for each in self._signals]
        self._signals.clear()
        return clicked

    def recall(self, location: Location) -> bool:
        return _on_window(location, x11.Display.activate)

    def flash(self, location: Location) -> None:
        _on_window(location, x11.Display.demand_attention)

    def close(self) -> None:
        if self._bus:
            self._bus.close()
        self._bus = None
        self._address = ""

    def _connect(self, location: Location) -> Bus | None:
        """The agent's own bus comes first: the daemon may have been started outside the desktop."""
        for address in filter(None, (location.bus, session_bus())):
            if address == self._address:
                break
            with suppress(OSError):
                bus = Bus(address, timeout=TIMEOUT)
                self.close()
                bus.filter(CLICKS, queue=self._signals)
                bus.call(BUS_ITSELF, "AddMatch", "s", CLICKS.serialise())
                self._bus = bus
                self._address = address
                break
        return self._bus


def notifier(home: Home) -> Notifier:
    return Freedesktop()


def problem() -> tuple[str, str] | None:
    if address := session_bus():
        with suppress(OSError), Bus(address, timeout=TIMEOUT) as bus:
            if _abilities(bus) is None:
                return "No notification server answers on the session bus.", "sudo apt install dunst"
            return None
    return "There is no desktop session to show banners in.", "a4agent config set desktop false"


def unregister() -> None:
    """Every banner carries our name and logo itself."""


def _abilities(bus: Bus) -> list[str] | None:
    """What the notification server can do, if there is one."""
    with suppress(Refused):
        (abilities,) = bus.call(NOTIFICATIONS, "GetCapabilities", start=True)
        return list(abilities)
    return None


def _on_window(location: Location, act: Callable[[x11.Display, int], None]) -> bool:
    """Returns whether the window is still there."""
    with suppress(OSError), x11.connect(location, WINDOW_TIMEOUT) as display:
        if window := location.window or display.window_of(location.ancestors):
            act(display, window)
            return True
    return False
