"""What stands in for file modes on Windows: an owner-only ACL, and DPAPI for secrets."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_void_p
from ctypes.wintypes import DWORD, HANDLE
from typing import Any

assert sys.platform == "win32"

TOKEN_QUERY = 8
TOKEN_USER = 1
SDDL_REVISION = 1
FILE_OBJECT = 1
PROTECTED_DACL = 0x80000004  # set the ACL, and inherit none from the parent
NO_UI = 1

_advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)
_crypt32 = ctypes.WinDLL("crypt32", use_last_error=True)
_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


class _Blob(ctypes.Structure):
    _fields_ = (("size", DWORD), ("data", c_void_p))


def restrict_to_owner(path: str) -> None:
    """Give this user, and nobody else, full access to a folder and all that is or will be in it."""
    rule = f"D:P(A;OICI;FA;;;{_user_sid()})"
    parse = _advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW
    with _system_memory() as descriptor:
        _check(parse(rule, SDDL_REVISION, byref(descriptor), None))
        acl, present, defaulted = c_void_p(), DWORD(), DWORD()
        _check(_advapi32.GetSecurityDescriptorDacl(descriptor, byref(present), byref(acl), byref(defaulted)))
        error = _advapi32.SetNamedSecurityInfoW(
            path, FILE_OBJECT, DWORD(PROTECTED_DACL), None, None, acl, None
        )
    if error:
        raise ctypes.WinError(error)


def protect(data: bytes) -> bytes:
    """Encrypt data so that only this user, on this machine, can read it."""
    return _transform(_crypt32.CryptProtectData, data)


def unprotect(blob: bytes) -> bytes:
    return _transform(_crypt32.CryptUnprotectData, blob)


def _transform(function: Any, data: bytes) -> bytes:
    given = _Blob(len(data), ctypes.cast(ctypes.c_char_p(data), c_void_p))
    result = _Blob()
    _check(function(byref(given), None, None, None, None, NO_UI, byref(result)))
    with _system_memory(result.data) as memory:
        return ctypes.string_at(memory, result.size)


def _user_sid() -> str:
    token = HANDLE()
    this_process = HANDLE(-1)
    user = (c_void_p * 32)()  # a pointer to the SID, then room for the SID itself
    _check(_advapi32.OpenProcessToken(this_process, TOKEN_QUERY, byref(token)))
    try:
        _check(_advapi32.GetTokenInformation(token, TOKEN_USER, user, ctypes.sizeof(user), byref(DWORD())))
    finally:
        _kernel32.CloseHandle(token)
    with _system_memory() as text:
        _check(_advapi32.ConvertSidToStringSidW(c_void_p(user[0]), byref(text)))
        return ctypes.wstring_at(text)


@contextmanager
def _system_memory(address: int | None = None) -> Iterator[c_void_p]:
    """A pointer to memory that Windows allocates and we must free."""
    pointer = c_void_p(address)
    try:
        yield pointer
    finally:
        _kernel32.LocalFree(pointer)


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
