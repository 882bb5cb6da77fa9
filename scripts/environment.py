"""Gives each script the project's own virtual environment, so that a machine needs only Python."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / os.environ.get("A4AGENT_VENV", ".venv")
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"


def run(*command):
    """Run one step; if it fails it has said why, and its exit code is ours."""
    if code := subprocess.call(command, cwd=ROOT):
        sys.exit(code)


def prepare(extra="test"):
    wanted, installed = ROOT / "pyproject.toml", VENV / f"installed-{extra}.toml"
    if installed.exists() and installed.read_bytes() == wanted.read_bytes():
        return
    print(f"Installing a4agent and its {extra} tools into {VENV}", flush=True)
    if not shutil.which("pip", path=BIN):
        run(sys.executable, "-m", "venv", VENV)
    run(
        PYTHON,
        "-m",
        "pip",
        "install",
        "-q",
        "--disable-pip-version-check",
        "--prefer-binary",
        "--editable",
        f".[{extra}]",
    )
    shutil.copyfile(wanted, installed)


def enter():
    """Carry on with the calling script inside the environment, where it can import the tests' support."""
    if Path(sys.prefix).resolve() != VENV.resolve():
        prepare()
        try:
            sys.exit(subprocess.call([PYTHON, *sys.argv]))
        except KeyboardInterrupt:
            sys.exit(130)
    sys.path.insert(0, str(ROOT))
