"""pending and answer."""

import os
import textwrap
import time

import click

from a4agent_cli.commands import console
from a4agent_cli.errors import Problem
from a4agent_cli.records import Json
from a4agent_cli.store import waiting
from a4agent_cli.store.home import Home

PICK_UP_PATIENCE = 10


@click.command()
@console.json_option
@click.pass_obj
def pending(home: Home, as_json: bool) -> None:
    """List the requests that wait for an answer."""
    requests = [
        {**each["entry"], **{key: each.get(key, "") for key in ("code", "since", "detail", "grants")}}
        for each in waiting.requests(home)
    ]
    if as_json:
        console.print_json(requests)
        return
    for each in requests:
        about = " · ".join(each[key] for key in ("app", "title", "kind"))
        click.echo(f"{console.paint(each['code'], bold=True)}  {about} · {console.ago(each['since'])}")
        click.echo(textwrap.indent(f"{each['detail']}\n{each['grants']}".rstrip(), "     ") + "\n")
    click.echo(
        "Answer with: a4agent answer CODE approve|always|deny|TEXT" if requests else "Nothing is waiting."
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
    if not (request := _find(home, code)):
        raise Problem(f"No request has the code {code}. `a4agent pending` lists those that wait.")
    sender, deadline = os.urandom(8).hex(), time.monotonic() + PICK_UP_PATIENCE
    waiting.post(home, request["id"], {**_letter(request, " ".join(words).strip()), "sender": sender})
    while True:
        still_waits = _find(home, code)  # first, or its last receipt could slip past
        if receipt := waiting.take(home, sender):
            break
        if not still_waits:
            raise Problem(f"{code} was settled before your answer came. `a4agent history` says how.")
        if time.monotonic() > deadline:
            raise Problem(f"{code} has not taken the answer yet. See `a4agent pending`.")
        time.sleep(0.02)
    if not receipt["is_taken"]:
        raise Problem(f"{code} still waits. Give one option's label, or one of approve, always and deny.")
    click.echo(
        f"{code} has a further question:\n{receipt['next']}" if receipt["next"] else f"Answered {code}."
    )


def _letter(request: Json, text: str) -> Json:
    if not text:
        raise Problem("The answer is empty. Give approve, always, deny or some text.")
    verdict = text.lower()
    if request["entry"]["kind"] == "question" or verdict not in ("approve", "always", "deny"):
        return {"text": text}
    if verdict != "deny" and not console.has_keyboard():
        raise Problem("Approving needs a terminal on stdin. Type the command yourself.")
    if verdict != "deny" and not request["is_whole"]:
        raise Problem("This can't be shown in full. Run `a4agent mode home` and use the engine's own prompt.")
    if verdict == "always" and not request["grants"]:
        raise Problem("This request offers no Always. Use approve.")
    return {"verdict": verdict}


def _find(home: Home, code: str) -> Json:
    return next((each for each in waiting.requests(home) if each["code"] == code), {})
