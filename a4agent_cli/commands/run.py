"""run."""

import sys
import threading

import click

from a4agent_cli import engines, this_process
from a4agent_cli.commands import console
from a4agent_cli.errors import Problem
from a4agent_cli.events import Finished
from a4agent_cli.store import config as settings
from a4agent_cli.store.home import Home

VERDICTS = {"success": "is done", "failed": "failed", "timeout": "timed out", "cancelled": "was cancelled"}


@click.command(context_settings={**console.TAKES_TEXT, "allow_interspersed_args": False})
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), metavar="S", help="End it after S seconds."
)
@click.option("--engine", type=click.Choice(engines.IDS), help="Run this engine headless on PROMPT.")
@click.argument("words", nargs=-1, required=True, metavar="PROMPT | -- COMMAND...")
@click.pass_obj
def run(home: Home, timeout: float | None, engine: str | None, words: tuple[str, ...]) -> None:
    """Run a task, and report how it ended.

    \b
    a4agent run --engine claude "Fix the failing test"
    a4agent run --timeout 3600 -- make release

    Exits with the task's own code: 124 after a timeout, 130 after Ctrl-C.
    """
    from a4agent_cli import tasks
    from a4agent_cli.relay import relay
    from a4agent_cli.tasks.output import Streams

    if engine and len(words) > 1 and any(word.startswith("--") for word in words):
        raise click.UsageError("Put options before the prompt, and the prompt in quotes.")
    if engine and not "".join(words).strip():
        raise click.UsageError("The prompt is empty.")
    settings.load(home)  # a broken config should show now, not after hours of work
    task = tasks.of_engine(engines.get(engine), " ".join(words)) if engine else tasks.of_command(list(words))
    cancel = threading.Event()
    this_process.on_ending_signal(cancel.set)

    event, exit_code = tasks.run(home, task, Streams(sys.stdout.buffer, sys.stderr.buffer), timeout, cancel)
    assert isinstance(event.what, Finished)
    try:
        relay(home, event)
    except (Problem, OSError) as problem:
        click.echo(f"a4agent: the ending was not reported: {problem}", err=True)
    click.echo(f"Task #{event.session.task} {VERDICTS[event.what.outcome]}.", err=True)
    sys.exit(exit_code)
