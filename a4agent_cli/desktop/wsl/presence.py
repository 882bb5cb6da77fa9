"""Windows' idle time and lock. PowerShell is slow to start, so each one reports for a minute."""

import atexit
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

FIRST_REPORT_TIMEOUT = 3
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
1..120 | ForEach-Object { [Console]::WriteLine([Desk]::IdleMilliseconds()); Start-Sleep -Milliseconds 500 }
"""


def locate(pid: int, environment: Mapping[str, str]) -> Location:
    return Location()


def idle_seconds(home: Home, location: Location) -> float | None:
    return _reporter(minute=int(time.monotonic() // 60)).latest()


def is_locked(home: Home, location: Location) -> bool:
    return False  # the reports count a lock as endless idleness


class _Reporter:
    def __init__(self) -> None:
        import threading

        self._idle: float | None = None
        self._heard = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()

    def latest(self) -> float | None:
        self._heard.wait(FIRST_REPORT_TIMEOUT)
        self._heard.set()  # one that hangs is waited for only once
        return self._idle

    def _listen(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        from a4agent_cli.desktop.wsl import powershell

        argv = powershell.command(SCRIPT)
        with suppress(OSError), Popen(argv, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL) as process:
            atexit.register(process.kill)
            for line in process.stdout or ():
                with suppress(ValueError):
                    self._idle = float(line) / 1000
                    self._heard.set()
            atexit.unregister(process.kill)
        self._idle = None
        self._heard.set()


@lru_cache(maxsize=1)
def _reporter(minute: int) -> _Reporter:
    return _Reporter()
