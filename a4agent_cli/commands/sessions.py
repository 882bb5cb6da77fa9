"""sessions and go."""

import os
import time
from collections import Counter

import click

from a4agent_cli import session_list
from a4agent_cli.commands import console
from a4agent_cli.errors import Problem
from a4agent_cli.notice import places
from a4agent_cli.notice.text import headline
from a4agent_cli.records import Json
from a4agent_cli.session_list import Row
from a4agent_cli.store import grants
from a4agent_cli.store.home import Home

COLOURS = {"waiting": "yellow", "working": "green", "failed": "red"}


@click.command()
@console.json_option
@click.option("--line", "as_line", is_flag=True, help="Print a short count, for a status bar.")
@click.pass_obj
def sessions(home: Home, as_json: bool, as_line: bool) -> None:
    """List live and recent sessions."""
    rows = session_list.rows(home)
    if as_line:
        counts = Counter(row.state for row in rows if row.is_live)
        click.echo(", ".join(f"{count} {state}" for state, count in counts.items()))
        return
    described = _describe(home, rows)
    if as_json:
        console.print_json(described)
    elif described:
        _print_table(described)
    else:
        click.echo("No session has been heard from in the last 12 hours.")


@click.command()
@click.argument("code", required=False)
@click.pass_obj
def go(home: Home, code: str | None) -> None:
    """Switch to a session's tmux pane or window.

    CODE is that of a session or of its request. Without one, it is the session that has waited longest.
    """
    from a4agent_cli.desktop import focus

    rows = session_list.rows(home)
    if code:
        its_codes = session_list.codes_of(home, rows)
        chosen = [row for row in rows if code.upper() in (its_codes[row.key], *row.request_codes)]
        if not chosen:
            raise Problem(f"No session has the code {code.upper()}. `a4agent sessions` lists them.")
    else:
        idle = [row for row in rows if row.is_live and row.state != "working"]
        chosen = sorted(idle, key=lambda row: (row.state != "waiting", row.since))
        if not chosen:
            raise Problem("No session is waiting for you. `a4agent sessions` lists them all.")
    focus.go(home, chosen[0].record.location)


def _describe(home: Home, rows: list[Row]) -> list[Json]:
    codes = session_list.codes_of(home, rows)
    titles = session_list.titles_of(rows)
    granted = grants.by_session(home)
    return [
        {
            "code": codes[row.key],
            "title": titles[row.key],
            "engine": row.record.session.engine,
            "state": row.state,
            "live": row.is_live,
            "folder": row.record.session.cwd,
            "branch": headline(places.branch_of(row.record.session), 200),
            "age": round(max(time.time() - row.since, 0)),
            "grants": [grant.summary for grant in granted.get(row.key, []) if row.is_live],
            "requests": list(row.request_codes),
        }
        for row in rows
    ]


def _print_table(described: list[Json]) -> None:
    title_room = max(console.columns() - 68, 20)
    table = [
        [console.paint(name, bold=True) for name in ("Code", "State", "Age", "Engine", "Folder", "Title")]
    ]
    for each in described:
        state = (
            console.paint(each["state"], COLOURS.get(each["state"]))
            if each["live"]
            else f"{each['state']}, closed"
        )
        folder = headline(os.path.basename(each["folder"]), 60)
        where = f"{folder} ({each['branch']})" if each["branch"] else folder
        cells = [each["code"], state, session_list.age(each["age"]), each["engine"], console.fit(where, 24)]
        table.append([*cells, console.fit(each["title"], title_room)])
        table += ([*[""] * 5, console.fit(f"approved: {grant}", title_room)] for grant in each["grants"])
    console.print_table(table)
