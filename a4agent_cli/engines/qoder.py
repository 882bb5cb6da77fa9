"""Qoder. It needs a login, so all of this follows its documentation and its shipped code."""

from a4agent_cli.engines import family
from a4agent_cli.engines.protocol import Engine, folder_at
from a4agent_cli.install import Hook

FOLDER = folder_at("~/.qoder", "QODER_CONFIG_DIR")
WIRE = family.Relative("qoder", "Qoder", suggestions=("addRules",))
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


ENGINE = Engine(
    WIRE.id,
    WIRE.app,
    program="qodercli",
    folder=FOLDER,
    mount=family.json_mount(WIRE.id, FOLDER, HOOKS, comments=True),
    hooks=HOOKS,
    wire=WIRE,
    headless=family.headless("-p", **MODE_SPELLINGS),
    next_step="Restart Qoder.",
)
