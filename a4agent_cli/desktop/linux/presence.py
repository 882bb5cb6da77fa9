"""Idle time from X11 or GNOME; the lock from a screen saver or logind."""

import os
from contextlib import suppress

from a4agent_cli.desktop import system
from a4agent_cli.desktop.linux import processes
from a4agent_cli.desktop.system import Seat

SCREEN_SAVERS = ("gnome", "freedesktop", "cinnamon", "mate", "xfce")


def seat() -> Seat:
    found = system.from_environment(
        display="DISPLAY", xauthority="XAUTHORITY", wayland="WAYLAND_DISPLAY", login="XDG_SESSION_ID"
    )
    if not found.keys() & {"display", "wayland"}:
        return {}
    if address := session_bus():
        found["bus"] = address
    if (window := os.environ.get("WINDOWID", "")).isdecimal() and int(window):
        found["window"] = int(window)
    else:
        found["ancestors"] = list(processes.ancestors())  # one of them owns the window
    return found


def session_bus() -> str | None:
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    return f"unix:path={runtime}/bus" if runtime and os.path.exists(f"{runtime}/bus") else None


def idle_seconds(seat: Seat) -> float | None:
    if "wayland" in seat:  # there X11 sees only the input that goes to its own windows
        return _gnome_idle_seconds(seat["bus"]) if "bus" in seat else None
    if "display" in seat:
        from a4agent_cli.desktop.linux import x11

        with x11.connect(seat) as display:
            return display.idle_seconds()
    return None


def is_locked(seat: Seat) -> bool:
    if "bus" in seat and _screen_saver_is_on(seat["bus"]):
        return True
    return "login" in seat and _login_is_locked(seat["login"])


def _gnome_idle_seconds(address: str) -> float:
    from a4agent_cli.desktop.linux.bus import Bus, Service

    monitor = Service("org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core")
    with Bus(address) as bus:
        (milliseconds,) = bus.call(monitor, "GetIdletime")
    return float(milliseconds) / 1000


def _screen_saver_is_on(address: str) -> bool:
    from a4agent_cli.desktop.linux.bus import Bus, Refused, Service

    with suppress(OSError), Bus(address) as bus:
        for maker in SCREEN_SAVERS:
            with suppress(Refused):
                (active,) = bus.call(Service(f"org.{maker}.ScreenSaver"), "GetActive")
                return bool(active)
    return False


def _login_is_locked(login: str) -> bool:
    from a4agent_cli.desktop.linux.bus import Bus, Service

    logind = "org.freedesktop.login1"
    with Bus("SYSTEM") as bus:
        (path,) = bus.call(Service(logind, interface=f"{logind}.Manager"), "GetSession", "s", login)
        properties = Service(logind, path, "org.freedesktop.DBus.Properties")
        ((_, locked),) = bus.call(properties, "Get", "ss", f"{logind}.Session", "LockedHint")
    return bool(locked)
