"""Ending a task with all that it has started."""

import subprocess
import time
from contextlib import suppress

import psutil

KILLING = 2  # seconds after which we give up on a process that can't be killed


def end_tree(root: "subprocess.Popen[bytes]", variable: str, token: str, grace: float) -> None:
    """Orphans are no longer descendants, but they still have the task's token in their environment."""
    deadline = time.monotonic() + grace
    asked: set[psutil.Process] = set()
    while time.monotonic() < deadline + KILLING and (members := _members(root, variable, token, asked)):
        for process in members:
            with suppress(psutil.Error):
                if time.monotonic() > deadline:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= members
        time.sleep(0.05)


def _members(
    root: "subprocess.Popen[bytes]", variable: str, token: str, known: set[psutil.Process]
) -> set[psutil.Process]:
    found = {
        each
        for each in psutil.process_iter(["environ"])
        if (each.info["environ"] or {}).get(variable) == token
    }
    if root.poll() is None:
        found.add(psutil.Process(root.pid))
    alive = set()
    for process in found | known:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive |= {process, *process.children(recursive=True)}
    return alive
