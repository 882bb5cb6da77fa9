"""One of a task's output streams, on its way from the command to our own."""

import os
import select
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import FileIO

from a4agent_cli.other_programs import NO_WINDOW
from a4agent_cli.tasks import decoding, forward

KEPT = 8000  # bytes

Filter = Callable[[Iterator[bytes]], Iterator[bytes]]


class Pipe:
    """Background jobs may hold it open for ever, so we mark the place where the command itself ended."""

    def __init__(self, target: FileIO | None, render: Filter | None = None) -> None:
        self.kept = b""  # the end of what was passed on
        self.failure: OSError | None = None
        self.has_lost_reader = False  # which is no failure: `head` leaves on purpose
        self._target = target
        self._render = render
        self._outlet, self.inlet = os.pipe()
        self._mark = os.urandom(16)
        self._is_marked = False
        self._is_inlet_closed = threading.Event()
        self._pump = threading.Thread(target=self._pass_on, daemon=True)
        self._pump.start()

    def mark_end(self) -> None:
        self._is_marked = True
        threading.Thread(target=self._write_mark, daemon=True).start()  # the pipe may be full

    def is_drained(self, timeout: float) -> bool:
        self._pump.join(timeout)
        return not self._pump.is_alive()

    def _write_mark(self) -> None:
        with suppress(OSError):
            forward.write_all(forward.unbuffered(self.inlet), self._mark)
        os.close(self.inlet)
        self._is_inlet_closed.set()

    def _pass_on(self) -> None:
        chunks = self._render(self._chunks()) if self._render else self._chunks()
        if sys.platform == "win32" and self._target and self._target.isatty():
            chunks = decoding.as_utf8(chunks)  # which is what Python's console takes
        try:
            for data in chunks:
                self.kept = (self.kept + data[-KEPT:])[-KEPT:]
                self._write(data)
            if self._is_held_open():
                self._leave_forwarder()
        except OSError as error:
            self._note(error)
        finally:
            os.close(self._outlet)  # after a failure, this is how the command learns of it

    def _write(self, data: bytes) -> None:
        try:
            if self._target:
                forward.write_all(self._target, data)
        except OSError as error:
            self._note(error)
            if self.has_lost_reader and self._render:  # alone, an engine would print only once it is done
                self._target = None
            elif not forward.is_hang_up(error):
                raise

    def _note(self, error: OSError) -> None:
        if forward.is_reader_gone(error):
            self.has_lost_reader = True
        else:
            self.failure = error

    def _chunks(self) -> Iterator[bytes]:
        """Up to the mark, and whatever came in the same read."""
        data = b""
        while self._mark not in data:
            undecided = len(self._mark) if self._is_marked else 0  # a read may end inside the mark
            ready = max(len(data) - undecided, 0)
            yield data[:ready]
            data = data[ready:] + os.read(self._outlet, forward.CHUNK)
        yield data.replace(self._mark, b"")

    def _is_held_open(self) -> bool:
        self._is_inlet_closed.wait()
        if sys.platform == "win32":
            import _winapi
            import msvcrt

            with suppress(BrokenPipeError):
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(self._outlet))
                return True
            return False
        if not select.select([self._outlet], [], [], 0)[0]:
            return True
        data = os.read(self._outlet, forward.CHUNK)
        self._write(data)
        return bool(data)

    def _leave_forwarder(self) -> None:
        """With no reader, a background job would die at its next write."""
        subprocess.Popen(
            [sys.executable, "-I", "-S", forward.__file__],
            stdin=self._outlet,
            stdout=self._target or subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=os.path.abspath(os.sep),
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
