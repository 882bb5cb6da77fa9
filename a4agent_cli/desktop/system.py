"""What the systems share, and telling them apart."""

import importlib
import os
import sys
from typing import Any, Literal

NAME = "a4agent"
FOR_EVER = float("inf")  # the idle time of a locked screen


def current() -> str:
    """This system, by the name of its package."""
    if sys.platform == "win32":
        return "windows"
    if sys.platform == "darwin":
        return "macos"
    is_wsl = "WSL_DISTRO_NAME" in os.environ or "microsoft" in os.uname().release.lower()
    return "wsl" if is_wsl else "linux"


def load(module: Literal["autostart", "banners", "presence"]) -> Any:
    """Each system's package has these three modules, and only this system's can be imported."""
    return importlib.import_module(f"{__package__}.{current()}.{module}")
