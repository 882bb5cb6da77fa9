"""Taking the user to an agent's terminal."""

from contextlib import closing

from a4agent_cli.desktop import notifier, tmux
from a4agent_cli.errors import Problem
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location


def go(home: Home, location: Location) -> None:
    """Select its tmux pane, else bring its window to the front. A Problem says why neither can be done."""
    if location.pane:
        try:
            return tmux.select(location)
        except OSError as error:
            raise Problem(f"tmux could not be run: {error.strerror}. Check your PATH.") from error
    if location.ssh:
        raise Problem("That session is in an SSH terminal, which can't be raised from here. Run it in tmux.")
    with closing(notifier.backend().notifier(home)) as screen:
        if not screen.recall(location):
            raise Problem("That session's window has closed, or can't be raised here. Run it in tmux.")
    return None
