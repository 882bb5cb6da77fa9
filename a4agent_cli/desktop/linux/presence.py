"""Idle time from X11 or GNOME; the lock from a screen saver or logind."""

import os
from contextlib import suppress

from a4agent_cli.desktop.linux import processes
from a4agent_cli.store.locations import Location

SCREEN_SAVERS = ("gnome", "freedesktop", "cinnamon", "mate", "xfce")


def locate() -> Location:
    display = os.environ.get("DISPLAY", "")
    wayland = os.environ.get("WAYLAND_DISPLAY", "")
    if not (display or wayland):
        return Location()
    window_id = os.environ.get("WINDOWID", "")
    window = int(window_id) if window_id.isdecimal() else 0
    return Location(
        display=display,
        xauthority=os.environ.get("XAUTHORITY", ""),
        wayland=wayland,
        login=os.environ.get("XDG_SESSION_ID", ""),
        bus=session_bus() or "",
        window=window,
        ancestors=() if window else tuple(processes.ancestors()),
    )


def session_bus() -> str | None:
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    return f"unix:path={runtime}/bus" if runtime and os.path.exists(f"{runtime}/bus") else None


def idle_seconds(location: Location) -> float | None:
    if location.wayland:  # there X11 sees only the input that goes to its own windows
        return _gnome_idle_seconds(location.bus) if location.bus else None
    if location.display:
        from a4agent_cli.desktop.linux import x11

        with x11.connect(location) as display:
            return display.idle_seconds()
    return None


def is_locked(location: Location) -> bool:
    if location.bus and _screen_saver_is_on(location.bus):
        return True
    return bool(location.login) and _login_is_locked(location.login)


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
