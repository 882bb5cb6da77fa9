"""The one PowerShell that reports Windows' idle time and keeps it awake, until its stdin closes.

PowerShell is slow to start and large, so all threads of a process share it.
"""

import threading
import time
from contextlib import suppress

FIRST_REPORT_TIMEOUT = 15  # without it, a request whose prompt is hidden would get no buttons
RETRY = 60  # seconds until one that has failed is replaced
SCRIPT = """
Add-Type @'
using System;
using System.Runtime.InteropServices;
public static class Desk {
    [DllImport("kernel32")] static extern uint SetThreadExecutionState(uint flags);
    [DllImport("user32")] static extern bool GetLastInputInfo([In, Out] int[] sizeAndTick);
    [DllImport("wtsapi32")] static extern void WTSFreeMemory(IntPtr memory);
    [DllImport("wtsapi32")] static extern bool WTSQuerySessionInformationW(
        IntPtr server, int session, int kind, out IntPtr info, out int size);

    public static void SetAwake(bool isWanted) {
        const uint Continuous = 0x80000000, SystemRequired = 1;
        SetThreadExecutionState(isWanted ? Continuous | SystemRequired : Continuous);
    }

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
$stdin = [Console]::OpenStandardInput()
$order = [byte[]]@(0)
while ($true) {
    $read = $stdin.ReadAsync($order, 0, 1)
    do { [Console]::WriteLine([Desk]::IdleMilliseconds()) } until ($read.Wait(500))
    if ($read.Result -eq 0) { break }
    [Desk]::SetAwake($order[0] -eq [byte][char]'1')
}
"""


class _Reporter:
    """However this process ends, the system closes the pipe and so ends PowerShell."""

    def __init__(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        from a4agent_cli.desktop.wsl import powershell

        self.keeps_awake = False
        self._idle: float | None = None
        self._heard = threading.Event()
        self._started = time.monotonic()
        self._process: Popen[bytes] | None = None
        with suppress(OSError):
            command = powershell.command(SCRIPT)
            self._process = Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        threading.Thread(target=self._listen, daemon=True).start()

    def latest(self) -> float | None:
        self._heard.wait(FIRST_REPORT_TIMEOUT)
        self._heard.set()  # one that hangs is waited for only once
        return self._idle

    def set_awake(self, is_wanted: bool) -> bool:
        """Returns whether it now keeps Windows awake."""
        self.keeps_awake = False
        if self._process and self._process.stdin:
            with suppress(OSError, ValueError):  # it has exited
                self._process.stdin.write(b"1" if is_wanted else b"0")
                self.keeps_awake = is_wanted
        return self.keeps_awake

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


def idle_seconds() -> float | None:
    """Infinite while Windows is locked."""
    with _lock:
        return _current().latest()


def keep_awake() -> bool:
    """Returns whether Windows could be asked."""
    with _lock:
        reporter = _current()
        return reporter.latest() is not None and reporter.set_awake(True)


def allow_sleep() -> None:
    with _lock:
        if _reporter:
            _reporter.set_awake(False)


def close_unless_keeping_awake() -> None:
    with _lock:
        if _reporter and not _reporter.keeps_awake:
            close()


def close() -> None:
    global _reporter
    with _lock:
        if _reporter:
            _reporter.close()
        _reporter = None


def _current() -> _Reporter:
    global _reporter
    if _reporter and _reporter.has_failed():
        close()
    _reporter = _reporter or _Reporter()
    return _reporter
