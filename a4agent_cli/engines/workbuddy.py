"""WorkBuddy: a desktop app around CodeBuddy. Each of its two editions has settings of its own."""

import os

from a4agent_cli.engines import codebuddy
from a4agent_cli.engines.definition import Engine
from a4agent_cli.engines.protocol import folder_at
from a4agent_cli.install import Installer
from a4agent_cli.store.home import Home

EDITIONS = ("~/.workbuddy", "~/.workbuddy-ai")  # the second is WorkBuddy AI, the overseas one


def _folders() -> list[str]:
    """Of the editions that are here, else of the first."""
    candidates = [folder_at(each, "WORKBUDDY_CONFIG_DIR")() for each in EDITIONS]
    return [each for each in dict.fromkeys(candidates) if os.path.isdir(each)] or candidates[:1]


def _installer(home: Home) -> Installer:
    from a4agent_cli.install.json_hooks import JsonHooks
    from a4agent_cli.install.several_files import SeveralFiles

    files = [os.path.join(folder, "settings.json") for folder in _folders()]
    return SeveralFiles(
        [JsonHooks(home, "workbuddy", file, codebuddy.HOOKS, comments=True) for file in files]
    )


ENGINE = Engine(
    "workbuddy",
    "WorkBuddy",
    program="",
    folder=lambda: _folders()[0],
    installer=_installer,
    hooks=codebuddy.HOOKS,
    hook_format=codebuddy.CodeBuddy("workbuddy", "WorkBuddy"),
    next_step="Restart WorkBuddy.",
)
