"""setup, test and uninstall."""

import os
import time

import click

from a4agent_cli import daemon, engines
from a4agent_cli.commands import console, hooks, pairing, reports, scripts
from a4agent_cli.desktop import autostart, banners, presence
from a4agent_cli.doctor import server as server_checks
from a4agent_cli.errors import Problem, PushFailed
from a4agent_cli.events import Confirmation
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import backoff
from a4agent_cli.records import Json
from a4agent_cli.store import config as settings
from a4agent_cli.store import tickets
from a4agent_cli.store.home import Home

TAP_PATIENCE = 120
NO_TAP_ADVICE = {
    "android": "Turn on Instant delivery in ntfy, and set ntfy's battery use to Unrestricted in Android",
    "ios": "Allow ntfy's notifications, also in Focus; a server of your own needs upstream-base-url",
}


@click.command()
@click.option("--server", metavar="URL", help="An ntfy server of your own, in place of ntfy.sh.")
@click.option("--token-stdin", is_flag=True, help="Read that server's access token from stdin.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and wait for no tap.")
@click.option("--no-daemon", is_flag=True, help="No banners, replies or OpenCode.")
@click.pass_obj
def setup(home: Home, server: str | None, token_stdin: bool, yes: bool, no_daemon: bool) -> None:
    """Set everything up. Safe to repeat."""
    asks = not yes and console.has_keyboard()
    _step(1, "The server")
    config = _configure(home, server, token_stdin)
    server_works = reports.print_findings(server_checks.examine(home, config))

    _step(2, "Your agents")
    all_joined = hooks.install(home, [engine for engine in engines.every() if engine.is_found()])

    _step(3, "This computer")
    _prepare_computer(home, config, asks=asks, with_daemon=not no_daemon)

    _step(4, "Your phone")
    if asks:
        phone = click.prompt(
            "Which do you have?", type=click.Choice(["android", "ios"]), default=config.phone
        )
        settings.change(home, {"phone": phone})
    config = settings.load(home)
    pairing.print_subscription(config)

    _step(5, "A test")
    if not server_works:
        raise Problem("The server does not work yet. Apply the fix from step 1, then run `a4agent test`.")
    if yes:
        click.echo("Skipped. Once the phone is subscribed, run: a4agent test")
    else:
        if asks:
            click.pause("Once you have subscribed, lock the phone and press any key.")
        _round_trip(home, TAP_PATIENCE)
    click.echo("\n" + _when_it_rings(home, config))
    if not all_joined:
        raise Problem("Not every engine was joined. Mend what step 2 says, then run `a4agent install-hooks`.")


@click.command()
@click.option("--timeout", default=TAP_PATIENCE, type=click.IntRange(1), metavar="S", help="Seconds to wait.")
@click.pass_obj
def test(home: Home, timeout: int) -> None:
    """Send a real request to the phone, and wait for a tap."""
    _round_trip(home, timeout)


@click.command()
@click.option("--purge", is_flag=True, help="Also delete the data folder, with the topic and the history.")
@click.pass_obj
def uninstall(home: Home, purge: bool) -> None:
    """Undo all of setup."""
    if daemon.stop(home):
        click.echo("The daemon has stopped.")
    if autostart.disable(home):
        click.echo("Autostart is off.")
    all_left = hooks.uninstall(home)
    banners.unregister()
    if os.path.exists(home.file(settings.FILE)):
        settings.change(home, {"enabled": False})
        _let_hooks_finish(home)
    if not all_left:
        raise Problem("Some hooks are still there. Mend what is named above, then run this again.")
    if not purge:
        click.echo(f"Pushes are off. Your settings stay in {home.path}.")
    elif foreign := home.purge():
        click.echo(f"Deleted our files in {home.path}, and kept {len(foreign)} that are not ours.")
    else:
        click.echo(f"Deleted {home.path}.")


def _let_hooks_finish(home: Home) -> None:
    """Those that were waiting withdraw their pushes and write their history, which would undo a purge."""
    from a4agent_cli.daemon import background

    deadline = time.monotonic() + 10
    while tickets.live(home) and time.monotonic() < deadline:
        time.sleep(1)
    while background.is_at_work(home) and time.monotonic() < deadline:
        time.sleep(0.5)


def _step(number: int, title: str) -> None:
    click.echo(console.paint(("\n" if number > 1 else "") + f"[{number}/5] {title}", bold=True))


def _configure(home: Home, server: str | None, token_stdin: bool) -> settings.Config:
    from a4agent_cli import net

    before = settings.load(home)
    changes: Json = {"enabled": True}
    if server and (server := settings.setting("server").parse(server).rstrip("/")) != before.server:
        _require_ntfy(home, settings.Config({**before.values, "server": server}))
        changes |= {"server": server, "token": None} if "server" in before.values else {"server": server}
    if token_stdin:
        changes["token"] = settings.setting("token").parse(console.read_secret("Token"))
    # Apps and autostart don't inherit this shell's variables.
    if not before.proxy and settings.PROXY.accepts(proxy := net.proxy_for(server or before.server)):
        changes["proxy"] = proxy
    settings.change(home, changes)
    return settings.ensure_topic(home)


def _require_ntfy(home: Home, config: settings.Config) -> None:
    """A mistyped address must not replace one that works."""
    try:
        _check_health(home, config)
    except PushFailed as failure:
        raise Problem(f"{failure}. Check the address; nothing was changed.") from None


def _check_health(home: Home, config: settings.Config) -> None:
    from a4agent_cli.phone.ntfy import Ntfy

    with Ntfy(home, config) as ntfy:
        ntfy.check_health()


def _prepare_computer(home: Home, config: settings.Config, *, asks: bool, with_daemon: bool) -> None:
    if with_daemon:
        daemon.start(home)
        try:
            click.echo(
                f"The daemon runs, and starts at login ({autostart.enable(home, daemon.command_line(home))})."
            )
        except Problem as problem:
            click.echo(f"The daemon runs, but won't start at login. {problem}")
    else:
        click.echo("No daemon. For banners, replies and OpenCode, run: a4agent daemon start")
    if with_daemon and config.desktop:
        click.echo(banners.show_sample(home))
    if config.mode == "auto" and presence.idle_seconds(home, presence.locate()) is None:
        click.echo("Nothing here tells when you are away, so some requests would come without buttons.")
        if not asks:
            click.echo("To always get buttons, run: a4agent mode out")
        elif click.confirm("Always ask the phone (mode out)?", default=True):
            settings.change(home, {"hook.mode": "out"})


def _round_trip(home: Home, patience: int) -> None:
    config = settings.load(home)
    say = Words(config.language)
    if config.pushes:
        click.echo("Sending a test request. Tap a button on the phone.")
    backoff.clear(home)
    try:
        if config.pushes:  # so that a server which is down fails the test at once
            _check_health(home, config)
        answer = scripts.ask_phone(home, Confirmation(say("test_text")), patience, say("test_title"))
    except PushFailed as failure:
        raise Problem(f"{failure}. Run `a4agent doctor` for the fix.") from None
    if answer and answer.text:
        raise Problem(
            "Your text arrived, but that proves nothing of the buttons. Run `a4agent test`, and tap one."
        )
    if not answer:
        advice = NO_TAP_ADVICE[config.phone]
        raise Problem(
            f"No tap came. Check the subscription (`a4agent qr`). {advice}. Then run `a4agent test`."
        )
    click.echo(console.paint(f"It works: the phone answered {answer.verdict}.", "green"))


def _when_it_rings(home: Home, config: settings.Config) -> str:
    if config.mode == "auto" and presence.idle_seconds(home, presence.locate()) is None:
        return "The phone rings when an agent ends or needs you. To keep requests here: a4agent mode home"
    return {
        "auto": "The phone rings when an agent needs you or ends, but only while you are away.",
        "out": "The phone rings when an agent needs you or ends. For quiet at the desk: a4agent mode auto",
        "home": "The phone rings only when an agent ends. Before you leave: a4agent mode out",
    }[config.mode]
