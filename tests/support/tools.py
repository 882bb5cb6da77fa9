"""The real programs that the tests run against, each installed into .tools/ when it is first needed.

`python -m tests.support.tools [NAME...]` installs them ahead of time; without a name, all of them.
"""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools"
REAL_ENV = dict(os.environ)  # installers need the user's proxy and mirrors, which the sandbox clears
SYSTEM = f"{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"


class Tool(NamedTuple):
    registry: str
    package: str
    version: str
    program: str  # its path within the installation


# npm's install scripts are not run, so where they would link a native program we name it ourselves.
PINNED = {
    "ntfy": Tool("conda", "ntfy", "2.21.0", "bin/ntfy"),
    "tmux": Tool("conda", "tmux", "3.6a", "bin/tmux"),
    "actionlint": Tool("conda", "actionlint", "1.7.12", "bin/actionlint"),
    "node": Tool("conda", "nodejs", "24.16.0", "bin/node"),
    "claude": Tool(
        "npm", "@anthropic-ai/claude-code", "2.1.358", f"@anthropic-ai/claude-code-{SYSTEM}/claude"
    ),
    "claude-sdk": Tool("pypi", "claude-agent-sdk", "0.2.205", "bin/python"),
    "codex": Tool("npm", "@openai/codex", "0.177.4", ".bin/codex"),
    "opencode2": Tool("npm", "@opencode/cli", "2.2.5", f"@opencode/cli-{SYSTEM}/bin/opencode"),
    "opencode1": Tool("npm", "opencode-ai", "1.19.5", f"opencode-{SYSTEM}/bin/opencode"),
    "codebuddy": Tool("npm", "@tencent-ai/codebuddy-code", "2.192.0", ".bin/codebuddy"),
    "qwen": Tool("npm", "@qwen-code/qwen-code", "0.24.4", ".bin/qwen"),
    "dsh": Tool("pypi", "deepseek-harness-runtime-bin", "0.2.1rc2", "bin/dsh"),
    "copilot": Tool("npm", "@github/copilot", "1.0.102", f"@github/copilot-{SYSTEM}/copilot"),
    "kilo": Tool("npm", "@kilocode/cli", "7.7.7", f"@kilocode/cli-{SYSTEM}/bin/kilo"),
    "gemini": Tool("npm", "@google/gemini-cli", "0.72.0", ".bin/gemini"),
    "kimi": Tool("npm", "@moonshot-ai/kimi-code", "2.11.1", ".bin/kimi"),
    "pi": Tool("npm", "@earendil-works/pi-coding-agent", "1.11.0", ".bin/pi"),
}
ANY_VERSION = ("ntfy", "tmux")  # one that is on PATH will do


def ntfy():
    if not can_have_ntfy():
        pytest.skip("conda-forge builds the ntfy server for Linux alone; put one on PATH")
    return program("ntfy")


def can_have_ntfy():
    return sys.platform == "linux" or bool(_on_path("ntfy"))


def program(name):
    """The path of one of the pinned programs."""
    if on_path := _on_path(name):
        return on_path
    if not _receipt(name).exists():
        subprocess.run([sys.executable, "-m", __spec__.name, name], cwd=ROOT, env=REAL_ENV, check=True)
    tool = PINNED[name]
    return str(_folder(name) / ("node_modules" if tool.registry == "npm" else "") / tool.program)


def _on_path(name):
    return name in ANY_VERSION and shutil.which(name, path=REAL_ENV.get("PATH"))


def _folder(name):
    return TOOLS / f"{name}-{PINNED[name].version}"


def _receipt(name):
    """Written last, so an installation that was cut short has none."""
    return _folder(name) / "installed"


def _install(name):
    tool, folder = PINNED[name], _folder(name)
    TOOLS.mkdir(exist_ok=True)
    with FileLock(TOOLS / f"{name}.lock"):
        if _on_path(name) or _receipt(name).exists():
            return
        print(f"Installing {tool.package} {tool.version} into {folder}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        {"conda": _from_conda, "npm": _from_npm, "pypi": _from_pypi}[tool.registry](tool, folder)
        _receipt(name).touch()


def _from_conda(tool, folder):
    import rattler

    async def solve_and_install():
        spec, system = f"{tool.package}=={tool.version}", rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [spec], virtual_packages=system)
        await rattler.install(records, folder, show_progress=False)

    asyncio.run(solve_and_install())


def _from_npm(tool, folder):
    node = Path(program("node")).parent
    quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
    command = [node / "npm", "install", *quietly, "--prefix", folder, f"{tool.package}@{tool.version}"]
    subprocess.run(command, env=REAL_ENV | {"PATH": f"{node}{os.pathsep}{REAL_ENV['PATH']}"}, check=True)


def _from_pypi(tool, folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", f"{tool.package}=={tool.version}"], check=True)


if __name__ == "__main__":
    for each in sys.argv[1:] or PINNED:
        _install(each)
