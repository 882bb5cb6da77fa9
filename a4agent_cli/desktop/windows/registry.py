"""Text values under HKEY_CURRENT_USER.

The registry belongs to the account, whatever USERPROFILE says. Under a borrowed profile, such as a
test's, it reads as empty and is left alone.
"""

import ctypes
import os
import sys
import winreg
from contextlib import suppress
from ctypes import byref
from ctypes.wintypes import DWORD, HANDLE, MAX_PATH

from a4agent_cli.errors import Problem

assert sys.platform == "win32"

THIS_PROCESS_TOKEN = HANDLE(-4)
BORROWED_PROFILE = "USERPROFILE is not this account's own folder. Run this again without changing it."


def is_ours() -> bool:
    profile = ctypes.create_unicode_buffer(MAX_PATH)
    ctypes.windll.userenv.GetUserProfileDirectoryW(THIS_PROCESS_TOKEN, profile, byref(DWORD(MAX_PATH)))
    return os.path.normcase(os.path.realpath(profile.value)) == os.path.normcase(
        os.path.realpath(os.path.expanduser("~"))
    )


def has(key: str, name: str) -> bool:
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
        winreg.QueryValueEx(opened, name)
        return is_ours()
    return False


def write(key: str, name: str, value: str) -> None:
    if not is_ours():
        raise Problem(BORROWED_PROFILE)
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, key) as opened:
        winreg.SetValueEx(opened, name, 0, winreg.REG_SZ, value)


def remove(key: str, name: str) -> bool:
    if found := has(key, name):
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, key) as opened:
            winreg.DeleteValue(opened, name)
    return found


def remove_key(key: str) -> None:
    if is_ours():
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
