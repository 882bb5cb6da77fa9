"""daemon and opencode."""

import sys

import click

from a4agent_cli import daemon as service
from a4agent_cli.commands import console
from a4agent_cli.desktop import autostart as login
from a4agent_cli.engines.opencode import server
from a4agent_cli.errors import Problem
from a4agent_cli.store import config as settings
from a4agent_cli.store.files import Locked
from a4agent_cli.store.home import Home


@click.group(invoke_without_command=True)
@click.option("--home", metavar="DIR", help="The data folder. Wins over A4AGENT_HOME.")
@click.option("--if-needed", is_flag=True, help="Exit 0 if it runs already, as a service manager needs.")
@click.pass_context
def daemon(context: click.Context, home: str | None, if_needed: bool) -> None:
    """Show banners, follow OpenCode and take replies.

    It also keeps the machine awake while a session works. Without a subcommand it runs in the foreground.
    """
    context.obj = Home(home)
    if context.invoked_subcommand:
        return
    console.progress("The daemon is running. Ctrl-C stops it.")
    try:
        service.run(context.obj)
    except Locked:
        if not if_needed:
            raise
    finally:
        console.progress("")


@daemon.command()
@click.pass_obj
def start(home: Home) -> None:
    """Run it in the background."""
    click.echo(f"The daemon is running (pid {service.start(home)}).")


@daemon.command()
@click.pass_obj
def stop(home: Home) -> None:
    """Stop it."""
    click.echo("The daemon has stopped." if service.stop(home) else "The daemon was not running.")


@daemon.command()
@click.pass_obj
def status(home: Home) -> None:
    """Say whether it runs. Exits 1 if not, or if it has stalled."""
    state = service.describe(home)
    if state.startswith("running"):
        click.echo(f"The daemon is {state}.")
        return
    if state == "not running":
        click.echo("The daemon is not running. Start it with: a4agent daemon start")
    else:
        click.echo(f"The daemon is {state}. End that process, then run: a4agent daemon start")
    sys.exit(1)


@daemon.command()
@click.argument("switch", type=click.Choice(["on", "off"]))
@click.pass_obj
def autostart(home: Home, switch: str) -> None:
    """Start it at every login, or not."""
    if switch == "on":
        click.echo(f"Autostart is on ({login.enable(home, service.command_line(home))}).")
    else:
        login.disable(home)
        click.echo("Autostart is off.")


@click.group()
def opencode() -> None:
    """Name an OpenCode server that can't be discovered."""


@opencode.command()
@click.argument("url")
@click.option("--password-stdin", is_flag=True, help="Read the server's password from stdin.")
@click.pass_obj
def connect(home: Home, url: str, password_stdin: bool) -> None:
    """Follow the server at URL.

    The background service of 2.x is found by itself. This is for `opencode serve`, and for 1.x,
    which opens a port only when started so:

    \b
    OPENCODE_SERVER_PASSWORD=... opencode serve --port 4096
    opencode attach http://127.0.0.1:4096 --dir .
    """
    if not settings.SERVER.accepts(url):
        raise Problem(f"URL must be {settings.SERVER.expected}, such as http://127.0.0.1:4096.")
    password = console.read_secret("Password") if password_stdin else ""
    try:
        with server.probe(url, password):
            server.save(home, url, password)
    except Problem as problem:
        raise Problem(f"{problem}. Check the address, and give its password with --password-stdin.") from None
    settings.change(home, {"hook.opencode": True})
    click.echo(
        f"Connected to {url}." + ("" if service.is_running(home) else " Now run: a4agent daemon start")
    )


@opencode.command()
@click.pass_obj
def disconnect(home: Home) -> None:
    """Forget that server, and look for the service again."""
    server.forget(home)
    click.echo("Forgotten.")
