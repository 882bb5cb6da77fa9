"""The few X11 requests that we need, spoken directly.

Xlib ends the process when the connection is lost and cannot time out, and most desktops come without
xprintidle and xdotool. The formats are those of the core protocol, MIT-SCREEN-SAVER and EWMH.
"""

import _socket  # `socket` only adds enums, whose making costs a hook a tenth of its time
import io
import os
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from a4agent_cli.store.locations import Location

TIMEOUT = 1
COOKIE = b"MIT-MAGIC-COOKIE-1"
ANY_HOST = b"\xff\xff"

INTERN_ATOM, GET_PROPERTY, SEND_EVENT, GET_INPUT_FOCUS, QUERY_EXTENSION = 16, 20, 25, 43, 98
SCREEN_SAVER_QUERY_INFO = 1
ERROR, REPLY, CLIENT_MESSAGE = 0, 1, 33
TO_WINDOW_MANAGER = 0x180000  # SubstructureNotify | SubstructureRedirect
ON_BEHALF_OF_USER = 2
ADD_STATE = 1


class Rejected(OSError):
    """The server has answered with an error, as it does for a window that is gone."""


class Display:
    def __init__(self, connection: _socket.socket, cookie: bytes) -> None:
        self._connection = connection
        scheme = COOKIE if cookie else b""
        greeting = struct.pack("<cxHHHH2x", b"l", 11, 0, len(scheme), len(cookie))
        connection.sendall(greeting + _padded(scheme) + _padded(cookie))
        accepted, words = struct.unpack("<B5xH", self._read(8))
        if accepted != 1:
            raise ConnectionRefusedError("The X server did not let us in.")
        setup = self._read(4 * words)
        vendor_length, formats = struct.unpack_from("<H3xB", setup, 16)
        (self._root,) = struct.unpack_from("<I", setup, 32 + vendor_length + -vendor_length % 4 + 8 * formats)

    def idle_seconds(self) -> float:
        present, opcode = struct.unpack_from("BB", self._ask(QUERY_EXTENSION, _text("MIT-SCREEN-SAVER")), 8)
        if not present:
            raise Rejected("The X server keeps no idle time.")
        info = self._ask(opcode, struct.pack("<I", self._root), SCREEN_SAVER_QUERY_INFO)
        return int.from_bytes(info[16:20], "little") / 1000

    def window_of(self, pids: tuple[int, ...]) -> int | None:
        """The topmost window of the first of these processes that has any."""
        topmost: dict[int, int] = {}
        for window in self._numbers(self._root, "_NET_CLIENT_LIST_STACKING"):
            with suppress(Rejected):
                topmost |= dict.fromkeys(self._numbers(window, "_NET_WM_PID"), window)
        return next((topmost[pid] for pid in pids if pid in topmost), None)

    def activate(self, window: int) -> None:
        for workspace in self._numbers(window, "_NET_WM_DESKTOP"):
            self._tell_window_manager(self._root, "_NET_CURRENT_DESKTOP", workspace)
        self._tell_window_manager(window, "_NET_ACTIVE_WINDOW", ON_BEHALF_OF_USER)

    def demand_attention(self, window: int) -> None:
        if window not in self._numbers(self._root, "_NET_ACTIVE_WINDOW"):
            state = self._atom("_NET_WM_STATE_DEMANDS_ATTENTION")
            self._tell_window_manager(window, "_NET_WM_STATE", ADD_STATE, state)

    def _atom(self, name: str) -> int:
        return int.from_bytes(self._ask(INTERN_ATOM, _text(name))[8:12], "little")

    def _numbers(self, window: int, name: str) -> list[int]:
        reply = self._ask(GET_PROPERTY, struct.pack("<5I", window, self._atom(name), 0, 0, 4096))
        return [number for (number,) in struct.iter_unpack("<I", reply[32:])]

    def _tell_window_manager(self, window: int, name: str, first: int, second: int = 0) -> None:
        event = struct.pack("<BB2x4I12x", CLIENT_MESSAGE, 32, window, self._atom(name), first, second)
        self._send(SEND_EVENT, struct.pack("<II", self._root, TO_WINDOW_MANAGER) + event)
        self._ask(GET_INPUT_FOCUS, b"")  # a round trip, or hanging up could discard the event

    def _send(self, opcode: int, body: bytes, detail: int = 0) -> None:
        self._connection.sendall(struct.pack("<BBH", opcode, detail, 1 + len(body) // 4) + body)

    def _ask(self, opcode: int, body: bytes, detail: int = 0) -> bytes:
        self._send(opcode, body, detail)
        while (head := self._read(32))[0] != REPLY:  # some events come unasked
            if head[0] == ERROR:
                raise Rejected(f"X11 request {opcode} failed with error {head[1]}.")
        return head + self._read(4 * int.from_bytes(head[4:8], "little"))

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._connection.recv(size - len(data))):
                raise ConnectionResetError("The X server hung up.")
            data += more
        return data


@contextmanager
def connect(location: Location, timeout: float = TIMEOUT) -> Iterator[Display]:
    host, _, screen = location.display.partition(":")
    number = screen.partition(".")[0]
    if host not in ("", "unix") or not number.isdecimal():
        raise ConnectionRefusedError(f"The display {location.display} is on another machine.")
    with closing(_socket.socket(_socket.AF_UNIX)) as connection:  # type: ignore[attr-defined, unused-ignore]
        connection.settimeout(timeout)
        path = f"/tmp/.X11-unix/X{number}"
        if connection.connect_ex("\0" + path):  # like Xlib, try the abstract socket first
            connection.connect(path)
        yield Display(connection, _cookie(location, number.encode()))


def _cookie(location: Location, display_number: bytes) -> bytes:
    file = location.xauthority or os.path.expanduser("~/.Xauthority")
    with suppress(FileNotFoundError), open(file, "rb") as entries:
        while family := entries.read(2):
            host, number, scheme, secret = (_counted(entries) for _ in range(4))
            is_here = family == ANY_HOST or host == _socket.gethostname().encode()
            if is_here and number in (display_number, b"") and scheme == COOKIE:
                return secret
    return b""


def _counted(stream: io.BufferedReader) -> bytes:
    return stream.read(int.from_bytes(stream.read(2), "big"))


def _text(name: str) -> bytes:
    return struct.pack("<H2x", len(name)) + _padded(name.encode())


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)
