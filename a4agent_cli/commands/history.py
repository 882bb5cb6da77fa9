"""history."""

import textwrap
import time

import click

from a4agent_cli import records
from a4agent_cli.commands import console
from a4agent_cli.store import history as stored_history
from a4agent_cli.store.home import Home


@click.command()
@click.option(
    "-n", "count", default=20, type=click.IntRange(1), metavar="N", help="How many entries; 20 by default."
)
@console.json_option
@click.pass_obj
def history(home: Home, count: int, as_json: bool) -> None:
    """Show what was asked and answered, and why not."""
    entries = stored_history.latest(home, count)
    if as_json:
        console.print_json([records.encode(entry) for entry in entries])
        return
    if not entries:
        click.echo("Nothing has happened yet.")
    room = console.columns() - 16
    for entry in entries:
        when = time.strftime("%m-%d %H:%M:%S", time.localtime(entry.time))
        where = " · ".join(filter(None, (entry.folder, entry.app)))
        title = console.fit(entry.title, max(room - console.width(where) - 3, 12))
        click.echo(f"{when}  {console.fit(f'{title} · {where}', room)}")
        click.echo(f"{'':16}{console.fit(': '.join(filter(None, (entry.kind, entry.summary))), room)}")
        source = f" ({entry.source})" if entry.source else ""
        result = ": ".join(filter(None, (entry.result + source, entry.answer, entry.why)))
        for line in textwrap.wrap(result, max(room, 20)):
            click.echo(f"{'':16}{console.paint(line, bold=True)}")
