"""The daemon's side of the queue: it puts banners on the screen and takes them off again."""

import re
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from a4agent_cli.desktop import focus, queue, terminal_banners
from a4agent_cli.desktop.notifier import Card, backend
from a4agent_cli.desktop.queue import Banner
from a4agent_cli.errors import Problem
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

REMEMBERED = 200
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class BannerDisplay:
    def __init__(self, home: Home, on_click: Callable[[str], None]) -> None:
        self._home = home
        self._on_click = on_click
        self._notifier = backend().notifier(home)
        self._shown: dict[str, tuple[Banner, Any]] = {}  # by id and oldest first, each with its handle

    def tick(self) -> None:
        for clicked in self._notifier.clicks():
            for banner in [banner for banner, handle in self._shown.values() if handle == clicked]:
                self._follow(banner)
        for entry in queue.drain(self._home):
            if isinstance(entry, Banner):
                self._show(entry)
            else:
                self._withdraw(entry)

    def close(self) -> None:
        """Take down the banners that would stay for ever, since no later daemon will know them."""
        with suppress(Problem, OSError):
            for banner, _ in list(self._shown.values()):
                if banner.waiting:
                    self._withdraw(banner.id)
        self._notifier.close()

    def _show(self, banner: Banner) -> None:
        self._withdraw(banner.id)
        card = _card(banner)
        terminal_banners.show(card)
        if (handle := self._notifier.show(card)) is None:
            return
        self._shown[banner.id] = banner, handle
        if len(self._shown) > REMEMBERED:
            self._withdraw(next(iter(self._shown)))
        self._notifier.flash(banner.location)

    def _withdraw(self, banner_id: str) -> None:
        if banner_id in self._shown:
            _, handle = self._shown.pop(banner_id)
            self._notifier.withdraw(handle)

    def _follow(self, banner: Banner) -> None:
        with suppress(Problem):  # the pane or the window is gone
            focus.go_through(self._notifier, banner.location)
        self._on_click(banner.session)
        self._withdraw(banner.id)


def problem() -> tuple[str, str] | None:
    """Why banners can't be shown here, and the fix."""
    return backend().problem()


def show_sample(home: Home) -> str:
    """Show a test banner now, since no system says for sure that it will. Returns what to tell the user."""
    card = Card("a4agent", "Banners work on this computer.", Location(), stays=False)
    try:
        with closing(backend().notifier(home)) as screen:
            screen.show(card)  # first, since on macOS this is what asks for permission
    except (Problem, OSError, ImportError) as error:
        return f"A test banner could not be shown ({error}). {backend().IF_NOTHING_APPEARS}"
    if obstacle := problem():
        return f"A test banner could not be shown. {obstacle[0]} `a4agent doctor` says what to do."
    return f"A test banner was sent. Did none appear? {backend().IF_NOTHING_APPEARS}"


def unregister() -> None:
    """Take our name and logo back from the system."""
    backend().unregister()


def _card(banner: Banner) -> Card:
    lines = (banner.title, banner.kind, banner.app, banner.hint)
    title, *body = (UNPRINTABLE.sub(" ", line) for line in lines)
    return Card(title, "\n".join(filter(None, body)), banner.location, stays=banner.waiting)
