"""Gives each script the project's own virtual environment, so that a machine needs only Python."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 10)
ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / os.environ.get("A4AGENT_VENV", ".venv")
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"


def run(*command):
    """Run one step; if it fails it has said why, and its exit code is ours."""
    if code := subprocess.call(command, cwd=ROOT):
        sys.exit(code)


def suitable_python():
    """This one if it is new enough, else another on PATH. macOS's own is 3.9, which can run this file."""
    if sys.version_info >= OLDEST:
        return sys.executable
    for minor in range(20, OLDEST[1] - 1, -1):
        if is_suitable(f"python3.{minor}"):
            return shutil.which(f"python3.{minor}")
    sys.exit(
        f"a4agent needs Python 3.10 or later, and this is {platform.python_version()}. Install a newer one "
        "from python.org, or with `brew install python`, then run this again."
    )


def is_suitable(python):
    check = [str(python), "-c", f"import sys; sys.exit(sys.version_info < {OLDEST})"]
    return bool(shutil.which(str(python))) and not subprocess.call(check, stderr=subprocess.DEVNULL)


def make_venv(folder):
    """One whose Python is too old, or has gone, is made anew. Returns the folder of its programs."""
    programs = folder / BIN.name
    if not (is_suitable(programs / "python") and shutil.which("pip", path=programs)):
        is_a_venv = (folder / "pyvenv.cfg").exists()
        run(suitable_python(), "-m", "venv", *(["--clear"] if is_a_venv else []), folder)
    return programs


def pip_install(programs, *arguments):
    run(
        programs / "python",
        "-m",
        "pip",
        "install",
        "-q",
        "--disable-pip-version-check",
        "--prefer-binary",
        *arguments,
    )


def prepare(extra="test"):
    wanted, installed = ROOT / "pyproject.toml", VENV / f"installed-{extra}.toml"
    if installed.exists() and installed.read_bytes() == wanted.read_bytes():
        return
    print(f"Installing a4agent and its {extra} tools into {VENV}", flush=True)
    pip_install(make_venv(VENV), "--editable", f".[{extra}]")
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
