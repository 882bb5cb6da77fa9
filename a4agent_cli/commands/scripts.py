"""ask and notify: for scripts, CI jobs and agents that have no hooks."""

import os
import sys
from typing import NoReturn

import click

from a4agent_cli import this_process
from a4agent_cli.commands import console
from a4agent_cli.errors import Problem, PushFailed
from a4agent_cli.events import (
    LONGEST_WAIT,
    Answer,
    Confirmation,
    Event,
    Message,
    Option,
    Query,
    Question,
    Request,
    Session,
)
from a4agent_cli.store import config as settings
from a4agent_cli.store import log, sessions
from a4agent_cli.store.home import Home

DENIED = 1
SILENCE = 124
COULD_NOT_ASK = 125
INTERRUPTED = 130
LONGEST_TEXT = 1_000_000

text_argument = click.argument("words", nargs=-1, required=True, metavar="TEXT")


class HelpOnlyByItself(click.Command):
    """Help exits 0, which in `ask Run make --help && ./deploy` would pass for Approve."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if len(args) > 1:
            ctx.help_option_names = []
        return super().parse_args(ctx, args)


@click.command(cls=HelpOnlyByItself, context_settings=console.TAKES_TEXT)
@click.option(
    "--option", "options", multiple=True, metavar="A", help="Offer this answer. Give it once for each."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, LONGEST_WAIT, min_open=True),
    metavar="S",
    help="Wait S seconds, not 12 hours.",
)
@text_argument
@click.pass_obj
def ask(home: Home, options: tuple[str, ...], timeout: float | None, words: tuple[str, ...]) -> None:
    """Ask the phone, in any mode.

    \b
    a4agent ask "Deploy to production?" && ./deploy
    a4agent ask --option staging --option production "Deploy where?"

    Exits 0 for Approve, 1 for Deny, 124 if no answer came, 125 if the phone could not be asked, and
    130 after Ctrl-C. With options, the answer is printed. A TEXT of - is read from stdin.
    """
    text = _text(words)
    if len(set(options)) < len(options) or not all(option.strip() for option in options):
        raise click.UsageError("Each option must have a text of its own.")
    request = Question((Query(text, tuple(map(Option, options))),)) if options else Confirmation(text)
    try:
        answer = ask_phone(home, request, timeout)
    except PushFailed as failure:
        _exit(COULD_NOT_ASK, f"{failure}. Run `a4agent doctor` for the fix.")
    except Exception as error:  # none may pass for Deny
        log.failure(home, "asking", error)
        _exit(COULD_NOT_ASK, str(error) or repr(error))
    if not answer:
        _exit(SILENCE, "No answer came in time.")
    if answer.verdict == "deny":
        _exit(DENIED, f"Denied: {answer.text}" if answer.text else "Denied.")
    if options:
        click.echo(answer.choices[0].joined())


@click.command(context_settings=console.TAKES_TEXT)
@click.option("--title", default="", metavar="T", help="The first line. By default, the folder's name.")
@text_argument
@click.pass_obj
def notify(home: Home, title: str, words: tuple[str, ...]) -> None:
    """Send one push and one banner.

    Exits 1 if the push has not arrived. A TEXT of - is read from stdin.
    """
    from a4agent_cli.relay import relay

    try:
        relay(home, Event(_session(title), Message(_text(words))))
    except PushFailed as failure:
        raise Problem(f"{failure}. Run `a4agent doctor` for the fix.") from None
    _require_pushes(home)


def ask_phone(home: Home, request: Request, timeout: float | None, title: str = "") -> Answer | None:
    """None if no answer came in time."""
    from a4agent_cli.relay import relay

    _require_pushes(home)
    this_process.on_ending_signal(lambda: sys.exit(INTERRUPTED))  # which withdraws the push on its way
    event = Event(
        _session(title), request, max_wait=timeout or LONGEST_WAIT, force_phone=True, has_own_timeout=True
    )
    with console.waiting("Waiting for the phone", timeout):
        return relay(home, event)


def _session(title: str) -> Session:
    return Session(sessions.SCRIPT, "a4agent", os.urandom(4).hex(), os.getcwd(), name=title)


def _require_pushes(home: Home) -> None:
    if not settings.load(home).pushes:
        raise Problem("Phone pushes are off. Run `a4agent setup` first.")


def _text(words: tuple[str, ...]) -> str:
    if len(words) > 1 and any(word.startswith("--") for word in words):
        raise click.UsageError("Check the options' spelling, and put the text in quotes.")
    text = console.read_stdin(LONGEST_TEXT + 1) if words == ("-",) else " ".join(words).strip()
    if not text:
        raise click.UsageError("The text is empty.")
    if len(text.encode(errors="replace")) >= LONGEST_TEXT:
        raise click.UsageError("The text is longer than 1 MB.")
    return text


def _exit(status: int, message: str) -> NoReturn:
    click.echo("a4agent: " + " ".join(message.split()), err=True)
    sys.exit(status)
