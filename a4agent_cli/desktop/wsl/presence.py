"""Windows' idle time and lock. PowerShell is slow to start, so one keeps reporting until its stdin closes."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress

from a4agent_cli.store.locations import Location

FIRST_REPORT_TIMEOUT = 15  # without it, a request whose prompt is hidden would get no buttons
RETRY = 60  # seconds until one that has failed is replaced
SCRIPT = """
Add-Type @'
using System;
using System.Runtime.InteropServices;
public static class Desk {
    [DllImport("user32")] static extern bool GetLastInputInfo([In, Out] int[] sizeAndTick);
    [DllImport("wtsapi32")] static extern void WTSFreeMemory(IntPtr memory);
    [DllImport("wtsapi32")] static extern bool WTSQuerySessionInformationW(
        IntPtr server, int session, int kind, out IntPtr info, out int size);

    public static string IdleMilliseconds() {
        IntPtr info;
        int size;
        if (WTSQuerySessionInformationW(IntPtr.Zero, -1, 25, out info, out size)) {
            bool locked = Marshal.ReadInt32(info, 16) == 0;
            WTSFreeMemory(info);
            if (locked) return "inf";
        }
        int[] input = { 8, 0 };
        if (!GetLastInputInfo(input)) throw new InvalidOperationException();
        return unchecked((uint)(Environment.TickCount - input[1])).ToString();
    }
}
'@
$closed = [Console]::OpenStandardInput().ReadAsync([byte[]]@(0), 0, 1)
do { [Console]::WriteLine([Desk]::IdleMilliseconds()) } until ($closed.Wait(500))
"""


class _Reporter:
    """However this process ends, the system closes the pipe and so ends PowerShell."""

    def __init__(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        from a4agent_cli.desktop.wsl import powershell

        self._idle: float | None = None
        self._heard = threading.Event()
        self._started = time.monotonic()
        self._process: Popen[bytes] | None = None
        with suppress(OSError):
            self._process = Popen(powershell.command(SCRIPT), stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        threading.Thread(target=self._listen, daemon=True).start()

    def latest(self) -> float | None:
        self._heard.wait(FIRST_REPORT_TIMEOUT)
        self._heard.set()  # one that hangs is waited for only once
        return self._idle

    def has_failed(self) -> bool:
        return self._idle is None and time.monotonic() - self._started > RETRY

    def close(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def _listen(self) -> None:
        if self._process:
            with self._process:
                for line in self._process.stdout or ():
                    with suppress(ValueError):
                        self._idle = float(line) / 1000
                        self._heard.set()
        self._idle = None
        self._heard.set()


_reporter: _Reporter | None = None
_lock = threading.RLock()


def locate(pid: int, environment: Mapping[str, str]) -> Location:
    return Location()


def idle_seconds(location: Location) -> float | None:
    global _reporter
    with _lock:
        if _reporter and _reporter.has_failed():
            close()
        _reporter = _reporter or _Reporter()
        return _reporter.latest()


def is_locked(location: Location) -> bool:
    return False  # the reports count a lock as endless idleness


def close() -> None:
    global _reporter
    with _lock:
        if _reporter:
            _reporter.close()
        _reporter = None
