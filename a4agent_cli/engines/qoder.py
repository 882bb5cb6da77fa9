"""Qoder. It needs a login, so all of this follows its documentation and its shipped code."""

import time
from contextlib import suppress

from a4agent_cli.engines import claude_like, print_mode, tools, transcript
from a4agent_cli.engines.protocol import folder_at, text_at
from a4agent_cli.events import Event, Permission, Plan
from a4agent_cli.install import Hook
from a4agent_cli.records import Json

HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": 86400}),
    Hook(
        "Notification", "notification", {"timeout": 30}
    ),  # where an app shows the prompts, some fire no more
    Hook("Stop", "stop", {"timeout": 30}),
    Hook("StopFailure", "stop", {"timeout": 30}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    Hook("PostToolUse", "activity", {"timeout": 10}),
)
MODE_SPELLINGS = {
    "acceptEdits": "accept_edits",
    "bypassPermissions": "bypass_permissions",
    "dontAsk": "dont_ask",
}
LARGEST_PLAN = 1024 * 1024
HEAD_START = 2  # seconds for the PermissionRequest hook, which starts at the same moment as the Notification


class Qoder(claude_like.ClaudeLike):
    def notification(self, payload: Json) -> Event | None:
        shown_at = time.time()
        event = super().notification(payload)
        if not event:
            return None
        details = payload.get("details") or {}
        if isinstance(event.what, Permission) and "toolName" in details:
            event = event._replace(what=tools.permission(details["toolName"], details.get("input")))
        time.sleep(HEAD_START)
        return event._replace(happened_at=shown_at)

    def plan(self, payload: Json) -> Plan:
        given = super().plan(payload)
        return given if given.text else Plan(_plan_on_disk(text_at(payload, "transcript_path")))


def _plan_on_disk(transcript_path: str) -> str:
    """Only the transcript names the plan's file. Without its text, a plan is not ours to approve."""
    attachments = (
        row.get("attachment") or {} for row in transcript.from_end(transcript_path, b"planFilePath")
    )
    own = (each for each in attachments if each.get("type") == "plan_mode" and not each.get("isSubAgent"))
    path = text_at(next(own, {}), "planFilePath")
    with suppress(OSError, ValueError), open(path, encoding="utf-8-sig") as file:
        return file.read(LARGEST_PLAN)
    return ""


ENGINE = claude_like.engine(
    Qoder("qoder", "Qoder", suggestions=("addRules",)),
    program="qodercli",
    folder=folder_at("~/.qoder", "QODER_CONFIG_DIR"),
    hooks=HOOKS,
    layout={"comments": True},
    headless=print_mode.headless("-p", **MODE_SPELLINGS),
    next_step="Restart Qoder.",
)
