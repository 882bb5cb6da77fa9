"""What each system's `banners` module provides."""

import os
from typing import Any, NamedTuple, Protocol, cast

from a4agent_cli.desktop import system
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location

LOGO = os.path.join(os.path.dirname(__file__), "logo.png")
ICON = os.path.join(os.path.dirname(__file__), "logo.ico")


class Card(NamedTuple):
    """A banner as it is drawn. Its text is plain: no notifier may take it for markup, script or an option."""

    title: str
    body: str
    location: Location
    stays: bool


class Notifier(Protocol):
    """A handle is whatever the system knows a banner by. The defaults suit a system that can only show."""

    def show(self, card: Card) -> Any:
        """Returns a handle, or None if there will be nothing to withdraw or click."""

    def withdraw(self, handle: Any) -> None: ...

    def clicks(self) -> list[Any]:
        """The handles clicked since the last call."""
        return []

    def recall(self, location: Location) -> bool:
        """Bring the agent's window to the front. Returns whether there is such a window."""
        return False

    def flash(self, location: Location) -> None:
        """Make the agent's window ask for attention."""
        return

    def close(self) -> None:
        return


class Backend(Protocol):
    IF_NOTHING_APPEARS: str

    def notifier(self, home: Home) -> Notifier: ...
    def problem(self) -> tuple[str, str] | None: ...
    def unregister(self) -> None: ...


def backend() -> Backend:
    return cast(Backend, system.load("banners"))
