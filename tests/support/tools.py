"""The real programs that the tests run against."""

import shutil
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools"
NTFY = shutil.which("ntfy") or str(TOOLS / "ntfy/bin/ntfy")


def ntfy():
    return NTFY
