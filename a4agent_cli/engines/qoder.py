"""Qoder. It needs a login, so all of this follows its documentation and its shipped code."""

from a4agent_cli.engines import claude_like
from a4agent_cli.engines.protocol import folder_at
from a4agent_cli.install import Hook

HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": 86400}),
    Hook("Stop", "stop", {"timeout": 30}),
    Hook("StopFailure", "stop", {"timeout": 30}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
)
MODE_SPELLINGS = {
    "acceptEdits": "accept_edits",
    "bypassPermissions": "bypass_permissions",
    "dontAsk": "dont_ask",
}


ENGINE = claude_like.engine(
    claude_like.ClaudeLike("qoder", "Qoder", suggestions=("addRules",)),
    program="qodercli",
    folder=folder_at("~/.qoder", "QODER_CONFIG_DIR"),
    hooks=HOOKS,
    layout={"comments": True},
    headless=claude_like.headless("-p", **MODE_SPELLINGS),
    next_step="Restart Qoder.",
)
