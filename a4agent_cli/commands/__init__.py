"""The commands that people type. Each parses, calls and prints; the work is done elsewhere."""

import importlib
import io
import sys
from collections import UserDict
from typing import Any

import click

from a4agent_cli import __version__
from a4agent_cli.errors import Problem
from a4agent_cli.store import log
from a4agent_cli.store.home import Home

# Each command's module, in the order of --help.
MODULES = {
    **dict.fromkeys(("setup", "test", "uninstall"), "setup"),
    **dict.fromkeys(("mode", "config"), "settings"),
    **dict.fromkeys(("topic", "qr"), "pairing"),
    **dict.fromkeys(("status", "doctor"), "reports"),
    "history": "history",
    **dict.fromkeys(("pending", "answer"), "requests"),
    **dict.fromkeys(("sessions", "go"), "sessions"),
    "run": "run",
    **dict.fromkeys(("ask", "notify"), "scripts"),
    **dict.fromkeys(("daemon", "opencode"), "background"),
    **dict.fromkeys(("install-hooks", "uninstall-hooks", "hook"), "hooks"),
}


class LazyCommands(UserDict[str, Any]):
    """Imports only the command that is run."""

    def __getitem__(self, name: str) -> Any:
        module = importlib.import_module(f"{__name__}.{self.data[name]}")
        return getattr(module, name.replace("-", "_"))


class InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=InOrder, commands=LazyCommands(MODULES), context_settings={"help_option_names": ["-h", "--help"]}
)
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
