"""The command line that starts this installation of a4agent."""

import os
import site
import sys

from a4agent_cli.other_programs import program_name

PROGRAM = "a4agent"
MODULE = ["-m", "a4agent_cli"]


def launcher() -> list[str]:
    """Start this installation so that no project can slip code in, by PYTHONPATH or the working folder.

    A module is preferred to the script: once the package is removed, Python ends with 1 for a missing
    module, but with 2 for a missing script, which engines take for a denial.
    """
    script = _user_script()
    if script is None:
        return [_python(), "-I", *MODULE]
    # -I would hide the packages of `pip install --user`.
    if sys.version_info >= (3, 11):
        return [_python(), "-E", "-P", *MODULE]
    return [_python(), "-E", script]


def _python() -> str:
    """Never pythonw.exe: it has no stdout for a hook, and older uv's opens a window that can't be hidden."""
    folder, name = os.path.split(sys.executable)
    return os.path.join(folder, "python.exe") if name.lower() == "pythonw.exe" else sys.executable


def _user_script() -> str | None:
    """Our script, if this is an installation by `pip install --user`."""
    if not site.ENABLE_USER_SITE:
        return None
    import importlib.metadata

    folders = [site.getusersitepackages()]
    for distribution in importlib.metadata.distributions(name=PROGRAM, path=folders):
        for file in distribution.files or []:
            if program_name(file.name) == PROGRAM:
                return os.path.abspath(file.locate())
    return None
