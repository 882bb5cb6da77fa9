"""A launch agent, which launchd finds at the next login."""

import os
import plistlib

from a4agent_cli.store.files import remove, write_atomic


def obstacle(argv: list[str]) -> str:
    return ""


def enable(name: str, argv: list[str], environment: dict[str, str]) -> str:
    agent = {
        "Label": name,
        "ProgramArguments": argv,
        "EnvironmentVariables": environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "AbandonProcessGroup": True,  # a successor that it starts must outlive it
    }
    os.makedirs(os.path.dirname(_file(name)), exist_ok=True)
    write_atomic(_file(name), plistlib.dumps(agent), mode=0o644)
    return "launchd agent"


def disable(name: str) -> bool:
    return remove(_file(name))


def is_enabled(name: str) -> bool:
    return os.path.exists(_file(name))


def _file(name: str) -> str:
    return os.path.expanduser(f"~/Library/LaunchAgents/{name}.plist")
