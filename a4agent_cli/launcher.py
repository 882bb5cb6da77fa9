"""The command line that starts this installation of a4agent."""

import ntpath
import os
import site
import sys

PROGRAM = "a4agent"
MODULE = ["-m", "a4agent_cli"]


def launcher() -> list[str]:
    """Start this installation so that no project can slip code in, by PYTHONPATH or the working folder.

    A module is preferred to the script: once the package is removed, Python ends with 1 for a missing
    module, but with 2 for a missing script, which engines take for a denial.
    """
    script = _user_script()
    if script is None:
        return [sys.executable, "-I", *MODULE]
    # -I would hide the packages of `pip install --user`.
    if sys.version_info >= (3, 11):
        return [sys.executable, "-E", "-P", *MODULE]
    return [sys.executable, "-E", script]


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


def program_name(path: str) -> str:
    return ntpath.basename(path).lower().removesuffix(".exe")  # ntpath knows both kinds of slash
