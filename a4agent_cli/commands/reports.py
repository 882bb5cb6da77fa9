"""status and doctor."""

import sys
from collections.abc import Iterable

import click

from a4agent_cli import daemon, policy
from a4agent_cli import doctor as checks
from a4agent_cli.commands import console
from a4agent_cli.desktop import autostart, presence
from a4agent_cli.doctor.finding import Finding
from a4agent_cli.doctor.installs import statuses
from a4agent_cli.phone import quota
from a4agent_cli.store import config as settings
from a4agent_cli.store import heartbeat, tickets
from a4agent_cli.store.home import Home

COLOURS = {"ok": "green", "warning": "yellow", "broken": "red"}
AWAKE_MEANINGS = {
    "held": "kept awake, since a session works or waits",
    "released": "allowed until a session works or waits",
    "low battery": "allowed, since the battery is low",
    "unavailable": "can't be prevented on this system",
    "no daemon": "allowed, since only the daemon can prevent it",
    "off": "allowed, since keep_awake is off",
}


@click.command()
@console.json_option
@click.pass_obj
def status(home: Home, as_json: bool) -> None:
    """Show the state on one screen."""
    config = settings.load(home)
    idle = presence.idle_seconds(home, presence.locate(), config.away_after)
    user = policy.presence(config, idle)
    rows = statuses(home)
    pending = len(tickets.requests(home))
    has_daemon = bool(heartbeat.daemon_pid(home))
    at_login = autostart.is_enabled(home)
    today = quota.last_known(home, config)
    forecast = _forecast(config, idle, today)
    awake = _awake(home, config, has_daemon)
    if as_json:
        phone = {"enabled": config.pushes, "server": config.server, "phone": config.phone}
        desk = {"mode": config.mode, "presence": user, "now": forecast, "keep_awake": awake}
        service = {"daemon": has_daemon, "autostart": at_login, "pending": pending}
        left = (
            {"left": today.left, "limit": today.limit, "renewed": quota.renewal()}
            if today and today.limit
            else None
        )
        console.print_json(
            {**phone, **desk, **service, "quota": left, "engines": [row._asdict() for row in rows]}
        )
        return

    console.print_table(
        [
            (
                "Phone",
                f"{config.phone}, through {config.server}" if config.pushes else "off; run: a4agent setup",
            ),
            ("Quota", _quota(today)),
            ("Mode", f"{config.mode} (presence: {user})"),
            ("Daemon", daemon.describe(home) + (", starts at login" if at_login else "")),
            ("Sleep", AWAKE_MEANINGS[awake]),
            ("Waiting", f"{pending}; see: a4agent pending" if pending else "nothing"),
        ]
    )
    click.echo(f"\n{forecast}\n")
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
        if row.found or row.joined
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


def _forecast(config: settings.Config, idle: float | None, today: quota.Quota | None) -> str:
    if today and not today.has(2):  # a push and its tap
        return f"Until {quota.renewal()}, a request can't be answered on the phone."
    later = f"after {config.grace:g} s" if idle is None else "once you are away"
    phrases = {
        "leave": "stay in the terminal",
        "defer": "stay in the terminal",
        "tell": "stay in the terminal, with a push that says to come back",
        "hold": f"go to the phone {later}",
        "ask": "go to the phone at once",
    }
    visible = phrases[policy.for_request(config, config.mode, "visible", policy.Idle(idle))]
    hidden = phrases[policy.for_request(config, config.mode, "hidden", policy.Idle(idle))]
    if visible == hidden:
        return f"Right now a request would {visible}."
    return f"Right now a request would {visible}; if it hides the engine's prompt, it would {hidden}."


def _quota(today: quota.Quota | None) -> str:
    if not today:
        return "not asked yet today"
    if not today.limit:
        return "the server states none"
    left = f"{today.left} of {today.limit} messages left, renewed at {quota.renewal()}"
    return f"{left}; until then, endings stay off the phone" if today.is_low else left


def _awake(home: Home, config: settings.Config, has_daemon: bool) -> str:
    if not config.keep_awake:
        return "off"
    if not has_daemon:
        return "no daemon"
    from a4agent_cli.daemon.awake import last_state

    return last_state(home)


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"
