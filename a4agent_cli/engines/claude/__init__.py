"""Claude Code."""

import os

from a4agent_cli.engines import claude_like
from a4agent_cli.engines.claude.dialog import Dialog
from a4agent_cli.engines.protocol import REPLY_MARK, folder_at
from a4agent_cli.events import Activity, Event, Finished
from a4agent_cli.install import Hook
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

# asyncRewake runs a hook in the background, and lets it start a new turn by exiting 2.
ENDING = {
    "timeout": 86400,
    "asyncRewake": True,
    "rewakeMessage": REPLY_MARK,
    "rewakeSummary": "Reply from phone",
}
HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": 86400}),
    Hook("Stop", "stop", ENDING),
    Hook("StopFailure", "stop", ENDING),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    Hook("SessionEnd", "activity", {"timeout": 10}),
)


class ClaudeCode(claude_like.ClaudeLike):
    def parse(self, home: Home, kind: str, payload: Json) -> Event | None:
        if "cursor_version" in payload:  # Cursor runs the hooks in Claude Code's settings too
            return None
        if not (event := super().parse(home, kind, payload)):
            return None
        entry, root = os.environ.get("CLAUDE_CODE_ENTRYPOINT"), os.environ.get("CLAUDE_PROJECT_DIR", "")
        event = event._replace(session=event.session._replace(root=root), is_headless=entry == "sdk-cli")
        if isinstance(event.what, Finished):
            # Under -p a background hook is waited for, so staying would hang the run.
            return event._replace(takes_reply=True, can_stay=entry == "cli")
        if isinstance(event.what, Activity):
            return event
        has_no_dialog = event.prompt == "visible" and (event.is_headless or payload.get("agent_id"))
        return event._replace(
            prompt="hidden" if has_no_dialog else event.prompt, settled=Dialog(payload).is_answered
        )

    def pid(self) -> int:
        return int(os.environ.get("CLAUDE_PID") or 0)


ENGINE = claude_like.engine(
    ClaudeCode("claude", "Claude Code", suggestions=("addRules", "addDirectories", "setMode")),
    program="claude",
    folder=folder_at("~/.claude", "CLAUDE_CONFIG_DIR"),
    hooks=HOOKS,
    layout={"comments": False},
    headless=claude_like.headless("-p", "--verbose"),
)
