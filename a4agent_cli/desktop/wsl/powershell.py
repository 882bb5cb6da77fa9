import base64
import os
import shutil

# A service's PATH lacks the Windows folders. It has to be Windows PowerShell: pwsh has no WinRT.
USUAL_FOLDER = "/mnt/c/Windows/System32/WindowsPowerShell/v1.0"


def find() -> str | None:
    return shutil.which("powershell.exe", path=os.pathsep.join([*os.get_exec_path(), USUAL_FOLDER]))


def command(script: str) -> list[str]:
    """The command line that runs a script, which stops at its first error."""
    encoded = base64.b64encode(f"$ErrorActionPreference = 'Stop'\n{script}".encode("utf-16-le")).decode()
    options = ["-NoProfile", "-NonInteractive", "-InputFormat", "None"]  # stdin is left to the script
    return [find() or "powershell.exe", *options, "-EncodedCommand", encoded]
