"""How commands talk. click drops the colours where the output is not a terminal."""

import json
import os
import sys
import time
from collections.abc import Sequence

import click

# Else `-h` would be found inside any text that starts with a dash.
TAKES_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def paint(text: str, colour: str | None = None, *, bold: bool = False) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold or None)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(click.unstyle(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = (
            cell + " " * (width - len(click.unstyle(cell))) for cell, width in zip(row, widths, strict=True)
        )
        click.echo("  ".join(padded).rstrip())


def read_secret(name: str) -> str:
    """From stdin, where no process list or shell history sees it."""
    if has_keyboard():
        return str(click.prompt(name, hide_input=True, err=True)).strip()
    return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace").strip()


def progress(text: str) -> None:
    """Rewrite the current line of a terminal; empty text clears it."""
    if sys.stderr and sys.stderr.isatty():  # pythonw has none
        click.echo(f"\r{text:<70}\r", nl=False, err=True)


def ago(moment: float) -> str:
    seconds = max(time.time() - moment, 0)
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit} ago"
    return f"{seconds:.0f} s ago"


def has_keyboard() -> bool:
    """Whether stdin is a terminal."""
    if sys.platform == "win32":  # where NUL passes for one too
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(0))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return sys.stdin.isatty()
