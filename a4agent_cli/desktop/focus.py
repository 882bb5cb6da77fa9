"""Taking the user to an agent's terminal."""

from contextlib import closing

from a4agent_cli.desktop import presence, tmux
from a4agent_cli.desktop.notifier import Notifier, backend
from a4agent_cli.errors import Problem
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location


def go(home: Home, location: Location) -> None:
    """Select its tmux pane and bring its window to the front. A Problem says why it can't be shown."""
    with closing(backend().notifier(home)) as screen:
        go_through(screen, location)


def go_through(screen: Notifier, location: Location) -> None:
    if location.pane:
        client = tmux.select(location)
        screen.recall(presence.locate(client.pid))  # the window in which the pane began may be long gone
    elif location.ssh:
        raise Problem("That session is in an SSH terminal, which can't be raised from here. Run it in tmux.")
    elif not screen.recall(location):
        raise Problem("That session's window has closed, or can't be raised here. Run it in tmux.")
