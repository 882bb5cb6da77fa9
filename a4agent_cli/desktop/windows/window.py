"""Finding, recalling and flashing the agent's window."""

import ctypes
import os
import sys
from collections.abc import Iterator
from ctypes import byref, sizeof
from ctypes.wintypes import BOOL, DWORD, HANDLE, HWND, LPARAM, UINT

from a4agent_cli.store.locations import Location

assert sys.platform == "win32"

ROOT_OWNER = 3
RESTORE = 9
TASKBAR_UNTIL_IN_FRONT = 14
QUERY_LIMITED_INFORMATION = 0x1000
MOST_ANCESTORS = 16  # a dead parent's pid may be reused, even by a descendant

_user32, _kernel32, _ntdll = ctypes.WinDLL("user32"), ctypes.WinDLL("kernel32"), ctypes.WinDLL("ntdll")
_kernel32.OpenProcess.restype = HANDLE


class _Flash(ctypes.Structure):
    _fields_ = (("size", UINT), ("window", HWND), ("flags", DWORD), ("count", UINT), ("period", DWORD))


def find(pid: int) -> Location:
    """The console's window, or else that of the nearest ancestor that shows one, such as an editor."""
    window = _shown(_kernel32.GetConsoleWindow()) if pid == os.getpid() else 0
    if not window:
        topmost = {_owner(each): shown for each in reversed(_top_level()) if (shown := _shown(each))}
        topmost.pop(_owner(_user32.GetShellWindow()), None)  # Explorer is everybody's ancestor
        window = next((topmost[each] for each in _lineage(pid) if each in topmost), 0)
    return Location(window=window, owner=_owner(window)) if window else Location()


def recall(location: Location) -> bool:
    if not (window := _still_open(location)):
        return False
    if _user32.IsIconic(window):
        _user32.ShowWindow(window, RESTORE)
    _user32.SetForegroundWindow(window)
    flash(location)  # in case Windows has refused that to a background process
    return True


def flash(location: Location) -> None:
    if (window := _still_open(location)) and _user32.GetForegroundWindow() != location.window:
        _user32.FlashWindowEx(byref(_Flash(sizeof(_Flash), window, TASKBAR_UNTIL_IN_FRONT)))


def _still_open(location: Location) -> HWND | None:
    """Handles are reused, so the window must still belong to the same process."""
    return HWND(location.window) if location.window and _owner(location.window) == location.owner else None


def _shown(window: int) -> int:
    """The window that the user sees: Windows Terminal owns a stand-in for each of its consoles."""
    root: int = _user32.GetAncestor(HWND(window), ROOT_OWNER)
    has_title = _user32.GetWindowTextLengthW(HWND(root)) > 0
    return root if has_title and _user32.IsWindowVisible(HWND(root)) else 0


def _owner(window: int) -> int:
    pid = DWORD()
    _user32.GetWindowThreadProcessId(HWND(window), byref(pid))
    return pid.value


def _top_level() -> list[int]:
    windows = []

    def collect(window: int, _: int) -> bool:
        windows.append(window)
        return True

    _user32.EnumWindows(ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)(collect), LPARAM())
    return windows


def _lineage(pid: int) -> Iterator[int]:
    """That process, its parent, and so on. psutil would take a snapshot of every process at each step."""
    for _ in range(MOST_ANCESTORS):
        yield pid
        if not (process := HANDLE(_kernel32.OpenProcess(QUERY_LIMITED_INFORMATION, False, pid))):
            return
        basics = (ctypes.c_size_t * 6)()  # PROCESS_BASIC_INFORMATION, which ends with the parent's pid
        _ntdll.NtQueryInformationProcess(process, 0, basics, sizeof(basics), None)
        _kernel32.CloseHandle(process)
        pid = basics[-1]
