"""Idle time and the lock, from Core Graphics."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from a4agent_cli.store.locations import Location

TERMINALS = {
    "Apple_Terminal": "com.apple.Terminal",
    "iTerm.app": "com.googlecode.iterm2",
    "WarpTerminal": "dev.warp.Warp-Stable",
    "WezTerm": "com.github.wez.wezterm",
    "ghostty": "com.mitchellh.ghostty",
    "vscode": "com.microsoft.VSCode",
}
HID_SYSTEM_STATE = 1
ANY_INPUT = 0xFFFFFFFF
UTF8 = 0x08000100


def locate(pid: int, environment: Mapping[str, str]) -> Location:
    bundle = environment.get("__CFBundleIdentifier") or TERMINALS.get(environment.get("TERM_PROGRAM", ""))
    return Location(bundle=bundle or "")


def idle_seconds(location: Location) -> float | None:
    graphics, _ = _frameworks()
    return float(graphics.CGEventSourceSecondsSinceLastEventType(HID_SYSTEM_STATE, ANY_INPUT))


def is_locked(location: Location) -> bool:
    graphics, foundation = _frameworks()
    if not (login := graphics.CGSessionCopyCurrentDictionary()):
        return False
    key = foundation.CFStringCreateWithCString(None, b"CGSSessionScreenIsLocked", UTF8)
    locked = foundation.CFDictionaryContainsKey(login, key)  # absent when unlocked
    foundation.CFRelease(key)
    foundation.CFRelease(login)
    return bool(locked)


@cache
def _frameworks() -> tuple[Any, Any]:
    from ctypes import CDLL, c_bool, c_char_p, c_double, c_int32, c_uint32, c_void_p

    graphics, foundation = (
        CDLL(f"/System/Library/Frameworks/{name}.framework/{name}")
        for name in ("CoreGraphics", "CoreFoundation")
    )
    for function, result, arguments in (
        (graphics.CGEventSourceSecondsSinceLastEventType, c_double, [c_int32, c_uint32]),
        (graphics.CGSessionCopyCurrentDictionary, c_void_p, []),
        (foundation.CFStringCreateWithCString, c_void_p, [c_void_p, c_char_p, c_uint32]),
        (foundation.CFDictionaryContainsKey, c_bool, [c_void_p, c_void_p]),
        (foundation.CFRelease, None, [c_void_p]),
    ):
        function.restype, function.argtypes = result, arguments  # type: ignore[assignment, unused-ignore]
    return graphics, foundation
