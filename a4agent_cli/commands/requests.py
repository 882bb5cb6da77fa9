"""pending and answer."""

import os
import textwrap
import time

import click

from a4agent_cli import records
from a4agent_cli.commands import console
from a4agent_cli.errors import Problem
from a4agent_cli.records import Json
from a4agent_cli.store import mail, tickets
from a4agent_cli.store.home import Home
from a4agent_cli.store.mail import Letter
from a4agent_cli.store.tickets import Ticket

PICK_UP_PATIENCE = 10
ADVICE = {
    "too_long": "It can't be shown in full. Run `a4agent mode home` and use the engine's own prompt.",
    "not_offered": "It offers no Always. Use approve.",
    "does_not_fit": "That is not what its form asks for.",
    "tap_to_approve": "Give deny or a reason, or approve where that does not take a tap on the phone.",
}
USUAL_ADVICE = "Give one option's label."


@click.command()
@console.json_option
@click.pass_obj
def pending(home: Home, as_json: bool) -> None:
    """List the requests that wait for an answer."""
    waiting = tickets.requests(home)
    if as_json:
        console.print_json([_as_json(ticket) for ticket in waiting])
        return
    for ticket in waiting:
        entry = ticket.entry
        about = " · ".join(
            filter(None, (entry.title, entry.folder, entry.app, entry.kind, console.ago(ticket.since)))
        )
        click.echo(f"{console.paint(ticket.code, bold=True)}  {about}")
        click.echo(textwrap.indent(f"{ticket.detail}\n{ticket.grants}".rstrip(), "     ") + "\n")
    click.echo(
        "Answer with: a4agent answer CODE approve|always|deny|TEXT" if waiting else "Nothing is waiting."
    )


@click.command(context_settings=console.TAKES_TEXT)
@click.argument("code")
@click.argument("words", nargs=-1, required=True, metavar="approve|always|deny|TEXT")
@click.pass_obj
def answer(home: Home, code: str, words: tuple[str, ...]) -> None:
    """Answer a waiting request from any terminal.

    TEXT denies a permission with that reason, sends a plan back with that feedback, or answers a
    question by option numbers or in words. Approving needs a terminal on stdin, so that an agent's
    shell tool does not do it in passing.
    """
    code = code.upper()
    ticket = _find(home, code)
    if not ticket:
        raise Problem(f"No request has the code {code}. `a4agent pending` lists those that wait.")
    letter = _letter(ticket, " ".join(words).strip())._replace(sender=os.urandom(8).hex())
    mail.post(home, ticket.id, letter)
    receipt = _await_receipt(home, code, letter.sender)
    if receipt.refusal:
        raise Problem(f"{code} still waits. {ADVICE.get(receipt.refusal, USUAL_ADVICE)}")
    click.echo(f"{code} has a further question:\n{receipt.text}" if receipt.text else f"Answered {code}.")


def _as_json(ticket: Ticket) -> Json:
    shown = {"code": ticket.code, "since": ticket.since, "detail": ticket.detail, "grants": ticket.grants}
    return records.encode(ticket.entry) | shown


def _letter(ticket: Ticket, text: str) -> Letter:
    if not text:
        raise Problem("The answer is empty. Give approve, always, deny or some text.")
    verdict = text.lower()
    if ticket.entry.kind == "question" or verdict not in ("approve", "always", "deny"):
        return Letter("text", text=text)
    if verdict != "deny" and not console.has_keyboard():
        raise Problem("Approving needs a terminal on stdin. Type the command yourself.")
    return Letter("verdict", verdict=verdict)


def _await_receipt(home: Home, code: str, address: str) -> Letter:
    deadline = time.monotonic() + PICK_UP_PATIENCE
    while time.monotonic() < deadline:
        still_waits = _find(home, code)  # first, or its last receipt could slip past
        if receipt := mail.take(home, address):
            return receipt
        if not still_waits:
            raise Problem(f"{code} was settled before your answer came. `a4agent history` says how.")
        time.sleep(0.02)
    raise Problem(f"{code} has not taken the answer yet. See `a4agent pending`.")


def _find(home: Home, code: str) -> Ticket | None:
    return next((ticket for ticket in tickets.requests(home) if ticket.code == code), None)
