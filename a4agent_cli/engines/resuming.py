"""Resuming a session headless, for an engine whose own flags decide whether that is safe."""

from collections.abc import Collection

from a4agent_cli.engines.print_mode import UNREADABLE, refuse_if_restricted
from a4agent_cli.events import Session


def restriction(flags: list[str], restricting: Collection[str]) -> str:
    """For `Session.restricted_by`. `flags` begins with the program, unless it could not be read."""
    return next((flag for flag in flags if flag in restricting), "") if flags else UNREADABLE


def arguments(session: Session | None, flag: str) -> list[str]:
    if not session:
        return []
    refuse_if_restricted(session)
    return [flag, session.id]
