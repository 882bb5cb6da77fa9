"""The file in which Claude Code notes what a session is doing. It is internal, so it may be missing."""

import os
from typing import NamedTuple

from a4agent_cli.engines.protocol import folder_at, text_at
from a4agent_cli.events import Session
from a4agent_cli.store.files import read_json

settings_folder = folder_at("~/.claude", "CLAUDE_CONFIG_DIR")

KNOWN = ("busy", "waiting", "idle", "shell")  # the last is idle, with a command in the background
USERS_OWN_DIALOG = "dialog open"  # such as that of /model
SLOWEST_START = 5  # seconds from an event until its hook reads the status


class Status(NamedTuple):
    name: str
    waiting_for: str
    changed_at: float
    prompted_at: float  # when a person last typed a prompt; 0 outside a terminal

    def is_asking(self) -> bool:
        return self.name == "waiting" and self.waiting_for != USERS_OWN_DIALOG

    def is_idle(self) -> bool:
        return self.name != "busy" and not self.is_asking()


def read(session: Session) -> Status | None:
    fields = read_json(path(session.pid))
    is_about_it = fields.get("sessionId") == session.id  # /clear starts another session in the same process
    if not is_about_it or fields.get("status") not in KNOWN:
        return None
    return Status(
        fields["status"],
        text_at(fields, "waitingFor"),
        _seconds(fields.get("statusUpdatedAt")),
        _seconds(fields.get("promptedAt")),
    )


def path(pid: int) -> str:
    return os.path.join(settings_folder(), "sessions", f"{pid}.json")


def _seconds(milliseconds: object) -> float:
    return milliseconds / 1000 if isinstance(milliseconds, int) else 0
