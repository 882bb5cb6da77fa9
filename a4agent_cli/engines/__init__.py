"""The registry. A hook imports its own engine and no other."""

import importlib

from a4agent_cli.engines.protocol import Engine
from a4agent_cli.errors import Problem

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


def get(engine_id: str) -> Engine:
    if engine_id not in IDS:
        raise Problem(f"There is no engine {engine_id!r}. Choose from: {', '.join(IDS)}.")
    engine: Engine = importlib.import_module(f"{__name__}.{engine_id}").ENGINE
    return engine


def every() -> list[Engine]:
    return [get(engine_id) for engine_id in IDS]
