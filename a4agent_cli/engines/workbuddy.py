"""WorkBuddy: a desktop app around CodeBuddy, with settings of its own."""

from a4agent_cli.engines import claude_like, codebuddy
from a4agent_cli.engines.protocol import folder_at

ENGINE = claude_like.engine(
    codebuddy.CodeBuddy("workbuddy", "WorkBuddy"),
    program="",
    folder=folder_at("~/.workbuddy", "WORKBUDDY_CONFIG_DIR"),
    hooks=codebuddy.HOOKS,
    layout={"comments": True},
    next_step="Restart WorkBuddy.",
)
