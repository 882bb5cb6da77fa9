"""WorkBuddy: a desktop app around CodeBuddy, with settings of its own."""

from a4agent_cli.engines import codebuddy, family
from a4agent_cli.engines.protocol import Engine, folder_at

FOLDER = folder_at("~/.workbuddy", "WORKBUDDY_CONFIG_DIR")

ENGINE = Engine(
    "workbuddy",
    "WorkBuddy",
    program="",
    folder=FOLDER,
    mount=family.json_mount("workbuddy", FOLDER, codebuddy.HOOKS, comments=True),
    hooks=codebuddy.HOOKS,
    wire=codebuddy.Wire("workbuddy", "WorkBuddy"),
    next_step="Restart WorkBuddy.",
)
