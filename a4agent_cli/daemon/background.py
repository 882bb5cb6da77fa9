"""Where no daemon runs, a short-lived process does what must not keep an agent waiting."""

import os
import time

from a4agent_cli import this_process
from a4agent_cli.relay.delivery.worker import OutboxWorker
from a4agent_cli.store import heartbeat, log, mail
from a4agent_cli.store.files import Locked, is_locked, lock
from a4agent_cli.store.home import Home

LOCK = "background.lock"
TICK = 0.1


def main(folder: str) -> None:
    home = Home(folder)
    outbox = OutboxWorker(home)
    try:
        # Looking again after the lock is released catches what came while another found it taken.
        while _has_work(home, outbox):
            with lock(home.file(LOCK), timeout=0):
                _work(home, outbox)
    except Locked:
        pass
    except Exception as error:
        log.failure(home, "working in the background", error)


def start_if_needed(home: Home) -> None:
    """For what a daemon leaves unsent."""
    if _has_work(home, OutboxWorker(home)):
        this_process.start_background_worker(home.path)


def is_at_work(home: Home) -> bool:
    """Or about to be."""
    return is_locked(home.file(LOCK)) or _has_work(home, OutboxWorker(home))


def _work(home: Home, outbox: OutboxWorker) -> None:
    while _has_work(home, outbox):
        if mail.has_letters(home, mail.COMMANDS):
            from a4agent_cli.daemon import phone_commands

            phone_commands.run_next(home)
        outbox.tick()
        if _has_work(home, outbox):
            time.sleep(TICK)


def _has_work(home: Home, outbox: OutboxWorker) -> bool:
    if heartbeat.daemon_pid(home) or not os.path.isdir(home.path):
        return False
    return outbox.has_work() or mail.has_letters(home, mail.COMMANDS)
