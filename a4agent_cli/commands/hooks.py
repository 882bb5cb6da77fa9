"""install-hooks, uninstall-hooks, and the help for hook."""

import difflib
import sys
from collections.abc import Callable
from typing import Any

import click

from a4agent_cli import engines
from a4agent_cli.commands import console
from a4agent_cli.engines.definition import Engine
from a4agent_cli.errors import Problem
from a4agent_cli.install.results import Edit
from a4agent_cli.store.home import Home

DIFF_COLOURS = {"+": "green", "-": "red"}
NONE_FOUND = "No engine was found. Name one: a4agent install-hooks --engine " + "|".join(engines.IDS)


def _choosing_engines(command: Callable[..., None]) -> Any:
    for option in (
        click.pass_obj,
        click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing."),
        click.option(
            "--engine", "named", multiple=True, type=click.Choice(engines.IDS), help="Found or not."
        ),
        click.option("--all", "every", is_flag=True, help="Every engine found. This is the default."),
    ):
        command = option(command)
    return command


@click.command()
@_choosing_engines
def install_hooks(home: Home, every: bool, named: tuple[str, ...], dry_run: bool) -> None:
    """Join engines, adding only our own entries."""
    chosen = [
        each for each in engines.every() if each.id in named or ((every or not named) and each.is_found())
    ]
    if not install(home, chosen, dry_run=dry_run):
        sys.exit(1)


@click.command()
@_choosing_engines
def uninstall_hooks(home: Home, every: bool, named: tuple[str, ...], dry_run: bool) -> None:
    """Remove our entries, and nothing else."""
    if not uninstall(home, () if every else named, dry_run=dry_run):
        sys.exit(1)


@click.command()
@click.argument("kind")
@click.option("--engine", required=True, type=click.Choice(engines.IDS), help="Whose JSON is on stdin.")
@click.option("--home", metavar="DIR", help="The data folder. Wins over A4AGENT_HOME.")
def hook(kind: str, engine: str, home: str | None) -> None:
    """What engines call.

    KIND names the event, such as permission or stop. A hook reads the engine's JSON
    on stdin, prints one decision or nothing, and exits 0. Faults go to a4agent.log in the data folder.
    """


def install(home: Home, chosen: list[Engine], *, dry_run: bool = False) -> bool:
    """One engine's failure stops no other. Returns whether all went well."""
    if not chosen:
        click.echo(NONE_FOUND)
    went_well = True
    for engine in chosen:
        try:
            edits = engine.installer(home).install(dry_run=dry_run)
        except Problem as problem:
            click.echo(f"{engine.app}: {problem}", err=True)
            went_well = False
            continue
        if edits:
            _report_edits(
                engine, "would join in" if dry_run else "joined in", edits, engine.next_step, dry_run
            )
        else:
            _report(engine, "already joined.")
    return went_well


def uninstall(home: Home, named: tuple[str, ...] = (), *, dry_run: bool = False) -> bool:
    went_well = True
    for engine in (engine for engine in engines.every() if engine.id in named or not named):
        try:
            edits = engine.installer(home).uninstall(dry_run=dry_run)
        except Problem as problem:
            click.echo(f"{engine.app}: {problem}", err=True)
            went_well = False
            continue
        if edits:
            _report_edits(engine, "would be removed from" if dry_run else "removed from", edits, "", dry_run)
        elif named or engine.is_found():
            _report(engine, "was not joined.")
    return went_well


def _report_edits(engine: Engine, verb: str, edits: list[Edit], next_step: str, shows_diffs: bool) -> None:
    paths = " and ".join(edit.path for edit in edits)
    _report(engine, f"{verb} {paths}.", *(edit.remark for edit in edits), next_step)
    if shows_diffs:
        for edit in edits:
            _print_diff(edit)


def _report(engine: Engine, *sentences: str) -> None:
    click.echo(f"{console.paint(engine.app, bold=True)}: " + " ".join(filter(None, sentences)))


def _print_diff(edit: Edit) -> None:
    lines = difflib.unified_diff(
        edit.before.splitlines(), edit.after.splitlines(), edit.path, edit.path, lineterm=""
    )
    for line in lines:
        click.echo(console.paint(line, DIFF_COLOURS.get(line[0])))
