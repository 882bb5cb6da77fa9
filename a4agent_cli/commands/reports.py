"""status, doctor and history."""

import sys
import time
from collections.abc import Iterable

import click

from a4agent_cli import doctor as checks
from a4agent_cli import policy
from a4agent_cli.commands import console
from a4agent_cli.desktop import autostart, presence
from a4agent_cli.doctor.engines import statuses
from a4agent_cli.doctor.finding import Finding
from a4agent_cli.store import config as settings
from a4agent_cli.store import heartbeat, waiting
from a4agent_cli.store import history as records
from a4agent_cli.store.home import Home

COLOURS = {"ok": "green", "warning": "yellow", "broken": "red"}


@click.command()
@console.json_option
@click.pass_obj
def status(home: Home, as_json: bool) -> None:
    """Show the state on one screen."""
    config = settings.load(home)
    idle = presence.idle_seconds(home, presence.locate(), config.away_after)
    pid, rows, pending = heartbeat.daemon_pid(home), statuses(home), len(waiting.requests(home))
    user, now, at_login = policy.presence(config, idle), _forecast(config, idle), autostart.is_enabled(home)
    if as_json:
        phone = {"enabled": config.pushes, "server": config.server, "phone": config.phone}
        desk = {"mode": config.mode, "presence": user, "now": now, "daemon": bool(pid), "autostart": at_login}
        console.print_json({**phone, **desk, "pending": pending, "engines": [row._asdict() for row in rows]})
        return
    console.print_table(
        [
            (
                "Phone",
                f"{config.phone}, through {config.server}" if config.pushes else "off; run: a4agent setup",
            ),
            ("Mode", f"{config.mode} (presence: {user})"),
            ("Daemon", (f"running (pid {pid})" if pid else "not running") + ", starts at login" * at_login),
            ("Waiting", f"{pending}; see: a4agent pending" if pending else "nothing"),
        ]
    )
    click.echo(f"\n{now}\n")
    header = [
        console.paint(title, bold=True) for title in ("Engine", "Found", "Joined", "Last heard", "To do")
    ]
    cells = (
        (
            row.app,
            _yes(row.found),
            _yes(row.joined),
            console.ago(row.last_heard) if row.last_heard else "-",
            row.step,
        )
        for row in rows
    )
    console.print_table([header, *cells])


@click.command()
@console.json_option
@click.pass_obj
def doctor(home: Home, as_json: bool) -> None:
    """Find what is broken, and print the fix.

    Exits 1 if anything is broken; warnings don't count.
    """
    if as_json:
        findings = list(checks.examine(home))
        is_sound = all(finding.status != "broken" for finding in findings)
        console.print_json({"ok": is_sound, "checks": [finding._asdict() for finding in findings]})
    else:
        is_sound = print_findings(checks.examine(home))
    sys.exit(0 if is_sound else 1)


@click.command()
@click.option(
    "-n", "count", default=20, type=click.IntRange(1), metavar="N", help="How many entries; 20 by default."
)
@console.json_option
@click.pass_obj
def history(home: Home, count: int, as_json: bool) -> None:
    """Show what was asked and answered, and why not."""
    entries = records.latest(home, count)
    if as_json:
        console.print_json(entries)
        return
    if not entries:
        click.echo("Nothing has happened yet.")
    for entry in entries:
        when = time.strftime("%m-%d %H:%M:%S", time.localtime(entry["time"]))
        source = f" ({entry['source']})" if "source" in entry else ""
        result = ": ".join(filter(None, (entry["result"] + source, entry.get("answer"), entry.get("why"))))
        click.echo(
            f"{when}  {entry['app']} · {entry['title']} · {entry['kind']}: {console.paint(result, bold=True)}"
        )
        if entry["summary"]:
            click.echo(f"{'':16}{entry['summary']}")


def print_findings(findings: Iterable[Finding]) -> bool:
    """Print each as it comes. Returns whether nothing is broken."""
    is_sound = True
    console.progress("Checking...")
    for check, verdict, detail, fix in findings:
        console.progress("")
        click.echo(f"{console.paint(f'{verdict:<8}', COLOURS[verdict])} {check}: {detail}")
        if fix:
            click.echo(f"{'':9}{console.paint(fix, bold=True)}")
        is_sound &= verdict != "broken"
        console.progress("Checking...")
    console.progress("")
    return is_sound


def _forecast(config: settings.Config, idle: float | None) -> str:
    later = f"after {config.grace:g} s" if idle is None else "once you are away"
    phrases = {
        "leave": "stay in the terminal",
        "defer": "stay in the terminal",
        "tell": "stay in the terminal, with a push that says to come back",
        "hold": f"go to the phone {later}",
        "ask": "go to the phone at once",
    }
    visible, hidden = (phrases[policy.for_request(config, prompt, idle)] for prompt in ("visible", "hidden"))
    exception = (
        "" if visible == hidden else f"; if it hides the engine's prompt, as in Codex, it would {hidden}"
    )
    return f"Right now a request would {visible}{exception}."


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"
