"""Banners for a user with no screen here: in tmux, and as the terminal's own notification over SSH."""

import os
import sys
from contextlib import suppress

from a4agent_cli.desktop import presence, system, terminal, tmux
from a4agent_cli.desktop.notifier import Card
from a4agent_cli.errors import Problem

BELL = "\a"
SEPARATOR = " · "
LONGEST = 250  # characters, so that one write takes it all


def show(card: Card) -> None:
    location = card.location
    with suppress(Problem, OSError):  # the pane or the terminal has closed
        if location.pane:
            _show_in_tmux(card)
        elif location.terminal and terminal.is_open(location):
            _write(location.terminal, _notification(card, location.emulator) + BELL)


def _show_in_tmux(card: Card) -> None:
    pane = tmux.find_pane(card.location)
    clients = tmux.clients(card.location)
    elsewhere = [client for client in clients if not client.shows(pane) and not client.is_program]
    if not any(client.shows(pane) for client in clients):
        _write(pane.terminal, BELL)  # at which tmux flags the window
    for client in elsewhere:
        seen_from = presence.locate(client.pid)
        if seen_from.ssh or card.location.ssh:
            # Through the pane, tmux would drop it.
            _write(client.name, _notification(card, seen_from.emulator or client.emulator))
        # tmux 3.2 fails when a client is named.
        tmux.display(card.location, _one_line(card, client.width), client if len(clients) > 1 else None)


def _one_line(card: Card, room: int) -> str:
    """The longest of the lines is shortened until all of them fit."""
    lines = [line[:room] for line in (card.title, *card.body.split("\n"))]
    while len(SEPARATOR.join(lines)) > room and len(longest := max(lines, key=len)) > 2:
        lines[lines.index(longest)] = longest[:-2] + "…"
    return SEPARATOR.join(lines)


def _notification(card: Card, emulator: str) -> str:
    """A terminal ignores a sequence that it does not know. The card has no control characters."""
    text = _one_line(card, LONGEST)
    if emulator.lower().startswith(("foot", "rxvt", "wezterm")):
        return f"\x1b]777;notify;{system.NAME};{text.replace(';', ',')}\x1b\\"
    if emulator == "vscode":
        return f"\x1b]99;;{text}\x1b\\"
    return f"\x1b]9;{system.NAME}: {text}\x1b\\"  # text that began with a number would be a command


def _write(device: str, text: str) -> None:
    if sys.platform == "win32":  # where a terminal has no path
        return
    descriptor = os.open(device, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
    with open(descriptor, "wb", buffering=0) as stream:
        if stream.isatty():
            stream.write(text.encode())
