"""Windows' idle time and lock."""

from collections.abc import Mapping

from a4agent_cli.desktop.wsl import reporter
from a4agent_cli.store.locations import Location


def locate(pid: int, environment: Mapping[str, str]) -> Location:
    return Location()


def idle_seconds(location: Location) -> float | None:
    return reporter.idle_seconds()


def is_locked(location: Location) -> bool:
    return False  # the reports count a lock as endless idleness
