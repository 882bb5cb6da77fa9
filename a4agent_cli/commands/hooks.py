"""install-hooks, uninstall-hooks, and the help for hook."""

import difflib
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from a4agent_cli import engines
from a4agent_cli.commands import console
from a4agent_cli.engines.protocol import Engine
from a4agent_cli.errors import Problem
from a4agent_cli.install import Edit
from a4agent_cli.store.home import Home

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

    KIND is permission, question, stop, prompt, activity or model. A hook reads the engine's JSON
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
            went_well = _failed(engine, problem)
            continue
        done = (
            f"{'would join' if dry_run else 'joined'} in {engine.installer(home).path}."
            if edits
            else "already joined."
        )
        _report(
            engine,
            [done, *(edit.remark for edit in edits), engine.next_step if edits else ""],
            edits * dry_run,
        )
    return went_well


def uninstall(home: Home, named: tuple[str, ...] = (), *, dry_run: bool = False) -> bool:
    went_well = True
    for engine in (engine for engine in engines.every() if engine.id in named or not named):
        try:
            edits = engine.installer(home).uninstall(dry_run=dry_run)
        except Problem as problem:
            went_well = _failed(engine, problem)
            continue
        if edits or named or engine.is_found():
            done = (
                f"{'would be ' * dry_run}removed from {engine.installer(home).path}."
                if edits
                else "was not joined."
            )
            _report(engine, [done, *(edit.remark for edit in edits)], edits * dry_run)
    return went_well


def _report(engine: Engine, sentences: Iterable[str], diffs: list[Edit]) -> None:
    click.echo(f"{console.paint(engine.app, bold=True)}: " + " ".join(filter(None, sentences)))
    for edit in diffs:
        lines = difflib.unified_diff(
            edit.before.splitlines(), edit.after.splitlines(), edit.path, edit.path, lineterm=""
        )
        for line in lines:
            click.echo(console.paint(line, {"+": "green", "-": "red"}.get(line[0])))


def _failed(engine: Engine, problem: Problem) -> bool:
    click.echo(f"{engine.app}: {problem}", err=True)
    return False
