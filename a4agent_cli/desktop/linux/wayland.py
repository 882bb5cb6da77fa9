"""Idle time from a Wayland compositor, which tells only when input pauses and when it resumes.

The formats are those of the core protocol, ext-idle-notify-v1 and KDE's older idle protocol.
"""

import socket
import struct
import time
from collections.abc import Iterator
from contextlib import suppress

from a4agent_cli.store.locations import NOW

TIMEOUT = 1
PAUSE = 1000  # milliseconds without input, after which the compositor tells us
STANDARD, KDE = "ext_idle_notifier_v1", "org_kde_kwin_idle"

DISPLAY, REGISTRY, SYNC, SEAT, NOTIFIER, NOTIFICATION = range(1, 7)  # our objects, in order of creation
DISPLAY_SYNC, DISPLAY_GET_REGISTRY = 0, 1
DISPLAY_ERROR = 0
REGISTRY_BIND = 0
REGISTRY_GLOBAL = 0
KDE_GET_IDLE_TIMEOUT, GET_IDLE_NOTIFICATION, GET_INPUT_IDLE_NOTIFICATION = 0, 1, 2
IDLED = 0


class IdleListener:
    """Every method raises an OSError if the compositor has gone or keeps no idle time."""

    def __init__(self, path: str) -> None:
        self._input_at = NOW  # of the time before we listened, nothing is known
        self._unread = b""
        self._socket = socket.socket(socket.AF_UNIX)  # type: ignore[attr-defined, unused-ignore]
        try:
            self._socket.settimeout(TIMEOUT)
            self._socket.connect(path)
            self._subscribe(self._globals())
            self._socket.setblocking(False)
        except OSError:
            self.close()
            raise

    def input_at(self) -> float:
        """The time of the last input. It is only as exact as the calls are frequent."""
        with suppress(BlockingIOError):
            for sender, event, _ in self._events():
                if sender == NOTIFICATION:
                    self._input_at = time.time() - PAUSE / 1000 if event == IDLED else NOW
        return self._input_at

    def close(self) -> None:
        self._socket.close()

    def _globals(self) -> dict[str, tuple[int, int]]:
        """The number and version of each interface on offer."""
        self._send(DISPLAY, DISPLAY_GET_REGISTRY, _words(REGISTRY))
        self._send(DISPLAY, DISPLAY_SYNC, _words(SYNC))
        offers: dict[str, tuple[int, int]] = {}
        for sender, event, body in self._events():
            if sender == SYNC:
                break
            if (sender, event) == (REGISTRY, REGISTRY_GLOBAL):
                number, length = struct.unpack_from("=II", body)
                (version,) = struct.unpack("=I", body[-4:])
                offers.setdefault(body[8 : 8 + length - 1].decode(), (number, version))
        return offers

    def _subscribe(self, offers: dict[str, tuple[int, int]]) -> None:
        protocol = STANDARD if STANDARD in offers else KDE
        if not {"wl_seat", protocol} <= offers.keys():
            raise ConnectionRefusedError("The compositor keeps no idle time.")
        number, version = offers[protocol]
        self._bind(offers["wl_seat"][0], "wl_seat", 1, SEAT)
        self._bind(number, protocol, min(version, 2), NOTIFIER)
        if protocol == KDE:
            self._send(NOTIFIER, KDE_GET_IDLE_TIMEOUT, _words(NOTIFICATION, SEAT, PAUSE))
        elif version == 1:  # which takes a playing video for input
            self._send(NOTIFIER, GET_IDLE_NOTIFICATION, _words(NOTIFICATION, PAUSE, SEAT))
        else:
            self._send(NOTIFIER, GET_INPUT_IDLE_NOTIFICATION, _words(NOTIFICATION, PAUSE, SEAT))

    def _bind(self, number: int, interface: str, version: int, new_object: int) -> None:
        name = interface.encode() + b"\0"
        padded = name + bytes(-len(name) % 4)
        self._send(REGISTRY, REGISTRY_BIND, _words(number, len(name)) + padded + _words(version, new_object))

    def _send(self, receiver: int, request: int, body: bytes) -> None:
        self._socket.sendall(_words(receiver, (8 + len(body)) << 16 | request) + body)

    def _events(self) -> Iterator[tuple[int, int, bytes]]:
        """The sender, number and body of each."""
        while True:
            sender, size_and_event = struct.unpack("=II", self._peek(8))
            size, event = divmod(size_and_event, 1 << 16)
            if size < 8 or (sender, event) == (DISPLAY, DISPLAY_ERROR):
                raise ConnectionAbortedError("The compositor did not understand us.")
            body = self._peek(size)[8:]
            self._unread = self._unread[size:]
            yield sender, event, body

    def _peek(self, size: int) -> bytes:
        while len(self._unread) < size:
            if not (more := self._socket.recv(4096)):
                raise ConnectionResetError("The compositor hung up.")
            self._unread += more
        return self._unread[:size]


def _words(*numbers: int) -> bytes:
    return struct.pack(f"={len(numbers)}I", *numbers)
