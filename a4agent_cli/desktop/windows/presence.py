"""Idle time and the lock of this Windows session."""

import ctypes
import sys
from collections.abc import Mapping
from ctypes import byref
from ctypes.wintypes import DWORD, LONG

from a4agent_cli.desktop.windows import window
from a4agent_cli.store.locations import Location

assert sys.platform == "win32"

THIS_SESSION = -1
SESSION_INFO_EX = 25
SESSION_FLAGS = 4  # its place in WTSINFOEXW, counted in 32-bit words
LOCKED = 0


def locate(pid: int, environment: Mapping[str, str]) -> Location:
    return window.find(pid)


def idle_seconds(location: Location) -> float | None:
    size_and_tick = (DWORD * 2)(8)
    if not ctypes.windll.user32.GetLastInputInfo(size_and_tick):
        return None
    return float((ctypes.windll.kernel32.GetTickCount() - size_and_tick[1]) % 2**32) / 1000


def is_locked(location: Location) -> bool:
    sessions = ctypes.windll.wtsapi32
    info = ctypes.POINTER(LONG)()
    if not sessions.WTSQuerySessionInformationW(
        None, THIS_SESSION, SESSION_INFO_EX, byref(info), byref(DWORD())
    ):
        return False
    flags: int = info[SESSION_FLAGS]
    sessions.WTSFreeMemory(info)
    return flags == LOCKED
