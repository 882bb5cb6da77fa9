"""The commands that people type. Each parses, calls and prints; the work is done elsewhere."""

import io
import sys

import click

from a4agent_cli import __version__
from a4agent_cli.commands import (
    background,
    hooks,
    pairing,
    reports,
    requests,
    run,
    scripts,
    sessions,
    settings,
    setup,
)
from a4agent_cli.errors import Problem
from a4agent_cli.store import log
from a4agent_cli.store.home import Home

COMMANDS = (
    *(setup.setup, setup.test, setup.uninstall),
    *(settings.mode, settings.config, pairing.topic, pairing.qr),
    *(reports.status, reports.doctor, reports.history, requests.pending, requests.answer),
    *(sessions.sessions, sessions.go, run.run, scripts.ask, scripts.notify),
    *(background.daemon, background.opencode, hooks.install_hooks, hooks.uninstall_hooks, hooks.hook),
)


class InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=InOrder, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="a4agent")
@click.pass_context
def cli(context: click.Context) -> None:
    """Walk away from your coding agent: approve, answer and hear back on your phone.

    Start with `a4agent setup`.
    """
    context.obj = Home()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # not every console has every character
    try:
        sys.exit(cli.main(prog_name="a4agent", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "a4agent"
        _fail(f"{error.format_message()} See `{command} --help`.", 2)
    except click.Abort:
        sys.exit(130)
    except Problem as problem:
        _fail(str(problem))
    except OSError as error:
        _fail(f"{error}. Check that the folder exists, can be written to and has room.")
    except Exception as error:
        home = Home()
        log.failure(home, "command", error)
        _fail(f"This is a bug: {error!r}. Please report it with the end of {home.file(log.FILE)}.")


def _fail(message: str, status: int = 1) -> None:
    click.echo("a4agent: " + " ".join(message.split()), err=True)
    sys.exit(status)
