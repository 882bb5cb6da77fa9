"""How commands talk. click drops the colours where the output is not a terminal."""

import json
import os
import shutil
import sys
import threading
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

# Else `-h` would be found inside any text that starts with a dash.
TAKES_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def paint(text: str, colour: str | None = None, *, bold: bool = False) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold or None)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = (cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        click.echo("  ".join(padded).rstrip())


def read_stdin(limit: int = -1) -> str:
    return sys.stdin.buffer.read(limit).decode("utf-8-sig", errors="replace").strip()


def read_secret(name: str) -> str:
    """From stdin, where no process list or shell history sees it."""
    if has_keyboard():
        return str(click.prompt(name, hide_input=True, err=True)).strip()
    return read_stdin()


def progress(text: str) -> None:
    """Rewrite the current line of a terminal; empty text clears it."""
    if sys.stderr and sys.stderr.isatty():  # pythonw has none
        click.echo(f"\r{text:<70}\r", nl=False, err=True)


@contextmanager
def waiting(text: str, seconds: float | None) -> Iterator[None]:
    """Show on a terminal that we wait, and for how much longer."""
    deadline = time.monotonic() + (seconds or 0)
    is_over = threading.Event()

    def keep_showing() -> None:
        while not is_over.wait(0.25):
            left = f": {max(deadline - time.monotonic(), 0):.0f} s left" if seconds else ""
            progress(f"{text}{left}. Ctrl-C gives up.")
        progress("")

    display = threading.Thread(target=keep_showing, daemon=True)
    display.start()
    try:
        yield
    finally:
        is_over.set()
        display.join()


def ago(moment: float) -> str:
    from a4agent_cli.session_list import age

    return f"{age(time.time() - moment)} ago"


def fit(text: str, columns: int) -> str:
    """Cut to a width on the screen."""
    if width(text) <= columns:
        return text
    text = text[:columns]
    while text and width(text) >= columns:
        text = text[:-1]
    return text + "…"


def width(text: str) -> int:
    """Chinese characters take two columns."""
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in click.unstyle(text))


def columns() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def has_keyboard() -> bool:
    """Whether stdin is a terminal."""
    if sys.platform == "win32":  # where NUL passes for one too
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(0))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return sys.stdin.isatty()
