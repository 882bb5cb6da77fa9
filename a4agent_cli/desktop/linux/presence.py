"""Idle time from X11 or GNOME; the lock from a screen saver or logind."""

import os
from collections.abc import Mapping
from contextlib import suppress

from a4agent_cli.desktop.linux import processes
from a4agent_cli.store.locations import Location

SCREEN_SAVERS = ("gnome", "freedesktop", "cinnamon", "mate", "xfce")


def locate(pid: int, environment: Mapping[str, str]) -> Location:
    display = environment.get("DISPLAY", "")
    wayland = environment.get("WAYLAND_DISPLAY", "")
    if not (display or wayland):
        return Location()
    window_id = environment.get("WINDOWID", "")
    window = int(window_id) if window_id.isdecimal() else 0
    return Location(
        display=display,
        xauthority=environment.get("XAUTHORITY", ""),
        wayland=os.path.join(environment.get("XDG_RUNTIME_DIR", ""), wayland) if wayland else "",
        login=environment.get("XDG_SESSION_ID", ""),
        bus=session_bus(environment),
        window=window,
        ancestors=() if window else tuple(processes.lineage(pid)),
    )


def session_bus(environment: Mapping[str, str] = os.environ) -> str:
    if address := environment.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    runtime = environment.get("XDG_RUNTIME_DIR")
    return f"unix:path={runtime}/bus" if runtime and os.path.exists(f"{runtime}/bus") else ""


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
