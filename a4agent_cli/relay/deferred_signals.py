"""Keeps a signal from ending a process halfway through putting a push up or taking it down.

An engine sends one when its own prompt is answered, which is just when a wait ends by itself.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from a4agent_cli.this_process import ENDING_SIGNALS


class DeferredSignals:
    """While this is entered, the handler of an ending signal runs only within `allowed`, or on leaving."""

    def __init__(self) -> None:
        self._handlers: dict[int, Callable[[int, FrameType | None], object]] = {}
        self._pending = 0
        self._is_allowed = False

    def __enter__(self) -> "DeferredSignals":
        with suppress(ValueError):  # not the main thread, so no signal interrupts it
            for number in ENDING_SIGNALS:
                handler = signal.getsignal(number)
                if callable(handler):
                    signal.signal(number, self._receive)
                    self._handlers[number] = handler
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        self._handle_pending()

    @contextmanager
    def allowed(self) -> Iterator[None]:
        try:
            self._is_allowed = True
            self._handle_pending()
            yield
        finally:
            self._is_allowed = False

    def _receive(self, number: int, _frame: FrameType | None) -> None:
        self._pending = number
        if self._is_allowed:
            self._handle_pending()

    def _handle_pending(self) -> None:
        if number := self._pending:
            self._pending = 0
            self._handlers[number](number, None)
