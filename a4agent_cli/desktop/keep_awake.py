"""Keeping the machine from idle sleep. The screen still turns off and locks."""

from contextlib import ExitStack, suppress
from typing import Literal

import psutil

LOW_BATTERY = 20  # percent

Status = Literal["held", "released", "low battery", "unavailable"]


class KeepAwake:
    """All calls must come from one thread, as wakepy requires."""

    def __init__(self) -> None:
        self._inhibitor: ExitStack | None = None

    def update(self, is_wanted: bool) -> Status:
        if not is_wanted:
            self.close()
            return "released"
        if _is_battery_low():
            self.close()
            return "low battery"
        self._inhibitor = self._inhibitor or _inhibit()
        return "held" if self._inhibitor else "unavailable"

    def close(self) -> None:
        if self._inhibitor:
            with suppress(RuntimeError):  # the service has gone, and the inhibitor with it
                self._inhibitor.close()
        self._inhibitor = None


def _inhibit() -> ExitStack | None:
    from wakepy import keep

    with ExitStack() as stack:
        mode = stack.enter_context(keep.running(on_fail="pass"))
        return stack.pop_all() if mode.active else None


def _is_battery_low() -> bool:
    try:
        battery = psutil.sensors_battery()
    except OSError:  # as in some containers
        return False
    return battery is not None and not battery.power_plugged and battery.percent <= LOW_BATTERY
