"""How Claude Code is joined, run and stopped."""

import re
import sys
from typing import Literal

from a4agent_cli import other_programs
from a4agent_cli.engines import claude_like, print_mode
from a4agent_cli.engines.claude import status
from a4agent_cli.engines.claude.hook_format import HOOK_FORMAT, STAYING_PROMPT
from a4agent_cli.engines.claude.prompts import REPLY_SUMMARY
from a4agent_cli.engines.definition import Fault
from a4agent_cli.engines.protocol import REPLY_MARK
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session, State
from a4agent_cli.install import Hook
from a4agent_cli.store.home import Home

# asyncRewake runs a hook in the background, and lets it speak to the model by exiting 2.
STAYING = {
    "timeout": 86400,
    "asyncRewake": True,
    "rewakeMessage": REPLY_MARK,
    "rewakeSummary": REPLY_SUMMARY,
}
HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": 86400}),
    Hook("Elicitation", "question", {"timeout": 86400}),
    Hook("Notification", "notification", {"timeout": 30}),
    Hook("Stop", "stop", STAYING),
    Hook("StopFailure", "stop", STAYING),
    Hook("UserPromptSubmit", STAYING_PROMPT, STAYING),
    Hook("PostToolBatch", "activity", {"timeout": 10}),
    Hook("ElicitationResult", "activity", {"timeout": 10}),
    Hook("SessionEnd", "activity", {"timeout": 30}),  # which pushes the ending of a `claude -p`
)
# On Windows it picks Git Bash or PowerShell, so there it gets a list of arguments, which needs neither.
SHELL = "args" if sys.platform == "win32" else "bash"
FIRST_WITH_ARGS = (2, 1, 139)


def stop(home: Home, session: Session) -> Literal["requested"]:
    """Only a hook can end a turn: SIGINT would quit the session."""
    if not any(entry.ours and entry.event == "PostToolBatch" for entry in ENGINE.installer(home).entries()):
        raise Problem("Claude Code lacks the hook that stops a turn. Run: a4agent install-hooks")
    return "requested"


def state(home: Home, session: Session) -> State | None:
    """No hook tells of Esc, or of a Yes in the terminal."""
    import psutil

    current = status.read(session)
    if not current or not psutil.pid_exists(session.pid):  # a killed engine leaves its file behind
        return None
    if current.is_idle():
        return "done"
    return "waiting" if current.is_asking() else "working"


def diagnose(home: Home) -> Fault | None:
    program = ENGINE.executable()
    if SHELL != "args" or not program:
        return None
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", other_programs.output_of(program, "--version", timeout=30))
    if found and tuple(map(int, found.groups())) < FIRST_WITH_ARGS:
        return Fault(f"Claude Code {found[0]} is too old to run these hooks", "claude update")
    return None


ENGINE = claude_like.engine(
    HOOK_FORMAT,
    program="claude",
    folder=status.settings_folder,
    hooks=HOOKS,
    layout={"comments": False, "shell": SHELL},
    headless=print_mode.headless("-p", "--verbose"),
    stop=stop,
    state=state,
    diagnose=diagnose,
)
