"""run."""

import os
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import click

from a4agent_cli import engines, this_process
from a4agent_cli.commands import console
from a4agent_cli.errors import Problem
from a4agent_cli.events import Finished
from a4agent_cli.store import config as settings
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.tasks.output import Streams

LAST_WORDS = 2  # seconds to wait for a stderr that nobody reads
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

    if engine and len(words) > 1 and any(word.startswith("--") for word in words):
        raise click.UsageError("Put options before the prompt, and the prompt in quotes.")
    if engine and not "".join(words).strip():
        raise click.UsageError("The prompt is empty.")
    settings.load(home)  # a broken config should show now, not after hours of work
    task = tasks.of_engine(engines.get(engine), " ".join(words)) if engine else tasks.of_command(list(words))
    streams = _own_streams()
    signals = _Signals()

    event, exit_code = tasks.run(home, task, streams, timeout, signals.cancel, partial(relay, home))
    assert isinstance(event.what, Finished)
    ending = event.what
    remarks = [line for line in ending.text.splitlines()[-1:] if line.startswith(tasks.LOST)]
    if ending.outcome == "cancelled" and signals.unasked:
        remarks = [signals.unasked]
        ending = Finished("failed", f"{ending.text}\n{signals.unasked}".strip(), is_log=True)
    try:
        relay(home, event._replace(what=ending))
    except (Problem, OSError) as problem:
        remarks.append(f"The ending was not reported: {problem}")
    lines = [f"a4agent: {remark}" for remark in remarks]
    _say_last(streams, [*lines, f"Task #{event.session.task} {VERDICTS[ending.outcome]}."])
    sys.exit(exit_code)


class _Signals:
    """Any of them ends the task, but only Ctrl-C is known to be the user's wish."""

    def __init__(self) -> None:
        self.cancel = threading.Event()
        self.unasked = ""  # what happened, in words
        for number in this_process.ENDING_SIGNALS:
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # nohup stays nohup
                signal.signal(number, self._receive)

    def _receive(self, number: int, frame: object) -> None:
        if self.cancel.is_set():
            return
        if number == signal.SIGTERM:
            self.unasked = "It was ended by SIGTERM."
        elif number != signal.SIGINT:
            self.unasked = "Its terminal was closed, or the SSH connection dropped (SIGHUP)."
        self.cancel.set()


def _own_streams() -> "Streams":
    from a4agent_cli.tasks.forward import unbuffered
    from a4agent_cli.tasks.output import Streams

    is_piped = sys.stdin and not console.has_keyboard()
    return Streams(
        stdout=unbuffered(1) if sys.stdout else None,
        stderr=unbuffered(2) if sys.stderr else None,
        stdin=open(0, "rb", buffering=0, closefd=False) if is_piped else None,
    )


def _say_last(streams: "Streams", lines: list[str]) -> None:
    """Neither a stalled nor a broken stderr may hold up or change the exit."""
    from a4agent_cli.tasks.forward import write_all

    def write() -> None:
        with suppress(OSError):
            if streams.stderr:
                text = "".join(line + os.linesep for line in lines)
                write_all(streams.stderr, text.encode(sys.stderr.encoding, errors="replace"))

    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    writer.join(LAST_WORDS)
