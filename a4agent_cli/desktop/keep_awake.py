"""Keeping the machine from idle sleep. The screen still turns off and locks."""

from contextlib import ExitStack, suppress
from typing import Literal, Protocol

import psutil

from a4agent_cli.desktop import system
from a4agent_cli.desktop.linux import logind
from a4agent_cli.desktop.wsl import reporter

LOW_BATTERY = 20  # percent

Status = Literal["held", "released", "low battery", "unavailable"]


class Inhibitor(Protocol):
    def hold(self) -> bool:
        """Take it, unless it is held already. Returns whether it is held now."""

    def release(self) -> None: ...


class KeepAwake:
    """All calls must come from one thread, as wakepy requires."""

    def __init__(self) -> None:
        self._inhibitors = _inhibitors()

    def update(self, is_wanted: bool) -> Status:
        if not is_wanted:
            self.close()
            return "released"
        if _is_battery_low():
            self.close()
            return "low battery"
        return "held" if any(each.hold() for each in self._inhibitors) else "unavailable"

    def close(self) -> None:
        for each in self._inhibitors:
            each.release()


class _Wakepy:
    def __init__(self) -> None:
        self._held: ExitStack | None = None

    def hold(self) -> bool:
        from wakepy import keep

        if not self._held:
            with ExitStack() as stack:
                if stack.enter_context(keep.running(on_fail="pass")).active:
                    self._held = stack.pop_all()
        return self._held is not None

    def release(self) -> None:
        if self._held:
            with suppress(RuntimeError):  # the service has gone, and the inhibitor with it
                self._held.close()
        self._held = None


class _WindowsFromWsl:
    def hold(self) -> bool:
        return reporter.keep_awake()

    def release(self) -> None:
        reporter.allow_sleep()


def _inhibitors() -> list[Inhibitor]:
    """The best first."""
    if system.current() == "wsl":
        return [_WindowsFromWsl()]
    if system.current() == "linux":
        return [_Wakepy(), logind.IdleInhibitor()]
    return [_Wakepy()]


def _is_battery_low() -> bool:
    try:
        battery = psutil.sensors_battery()
    except OSError:  # as in some containers
        return False
    return battery is not None and not battery.power_plugged and battery.percent <= LOW_BATTERY
