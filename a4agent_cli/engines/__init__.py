"""The registry. A hook imports its own engine and no other."""

import importlib
from typing import TYPE_CHECKING

from a4agent_cli.engines.protocol import HookFormat
from a4agent_cli.errors import Problem

if TYPE_CHECKING:
    from a4agent_cli.engines.definition import Engine

IDS = (
    "claude",
    "codex",
    "qoder",
    "workbuddy",
    "codebuddy",
    "zcode",
    "dsh",
    "opencode",
    "qwen",
    "copilot",
    "kilo",
    "gemini",
    "kimi",
    "pi",
)
# These have a `definition` apart from their `hook_format`, so that a hook loads only the latter.
LARGE = ("claude", "codex")


def get(engine_id: str) -> "Engine":
    if engine_id not in IDS:
        raise Problem(f"There is no engine {engine_id!r}. Choose from: {', '.join(IDS)}.")
    module = f"{engine_id}.definition" if engine_id in LARGE else engine_id
    engine: Engine = importlib.import_module(f"{__name__}.{module}").ENGINE
    return engine


def hook_format(engine_id: str) -> HookFormat:
    if engine_id in LARGE:
        loaded: HookFormat = importlib.import_module(f"{__name__}.{engine_id}.hook_format").HOOK_FORMAT
        return loaded
    engine = get(engine_id)
    if not engine.hook_format:
        raise Problem(f"{engine.app} has no hooks")
    return engine.hook_format


def every() -> "list[Engine]":
    return [get(engine_id) for engine_id in IDS]
