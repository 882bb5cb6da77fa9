"""Resuming a session headless, for an engine whose own flags decide whether that is safe."""

from collections.abc import Collection

from a4agent_cli.errors import Problem
from a4agent_cli.events import Session

UNREADABLE = "?"  # in place of such a flag, where the command line can't be read


def restriction(flags: list[str], restricting: Collection[str]) -> str:
    """For `Session.restricted_by`. `flags` begins with the program, unless it could not be read."""
    return next((flag for flag in flags if flag in restricting), "") if flags else UNREADABLE


def refuse_if_restricted(session: Session) -> None:
    """A resumed run must not be allowed more than the session was."""
    if session.restricted_by == UNREADABLE:
        raise Problem("the session's command line could not be read, so a resumed run might lack its limits.")
    if session.restricted_by:
        raise Problem(
            f"the session was started with {session.restricted_by}, which a resumed run would lack."
        )


def arguments(session: Session | None, flag: str) -> list[str]:
    if not session:
        return []
    refuse_if_restricted(session)
    return [flag, session.id]
