"""Clears up after waiting processes that were killed."""

from a4agent_cli.desktop import queue
from a4agent_cli.phone import withdrawals
from a4agent_cli.store import history, tickets
from a4agent_cli.store.home import Home


def sweep(home: Home) -> None:
    for ticket_id in tickets.ids(home):
        with tickets.claim_orphan(home, ticket_id) as orphan:
            if orphan and orphan.banner:
                queue.withdraw(home, orphan.banner)
                history.add(home, orphan.entry, "withdrawn", why="its hook was killed")
            if orphan and orphan.pushes:
                withdrawals.add(home, orphan.channel, orphan.pushes, is_in_flight=not orphan.pushed_at)
    tickets.discard_strays(home)
