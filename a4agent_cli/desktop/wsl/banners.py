"""Windows toasts through PowerShell. Text reaches the script as base64, and the toast as text nodes."""

import base64
import os
from contextlib import suppress
from pathlib import Path

from a4agent_cli import other_programs
from a4agent_cli.desktop import toast
from a4agent_cli.desktop.notifier import LOGO, Card, Notifier
from a4agent_cli.desktop.wsl import powershell
from a4agent_cli.errors import Problem
from a4agent_cli.store.home import Home

TIMEOUT = 15
IF_NOTHING_APPEARS = "In Windows Settings > System > Notifications, allow a4agent and end Do not disturb."

# The identity is not that of an a4agent on Windows itself, so that each can be uninstalled alone.
NAMES = r"""
$id = 'a4agent.wsl'
$key = "HKCU:\Software\Classes\AppUserModelId\$id"
$logo = "$env:LOCALAPPDATA\$id.png"
"""
WINRT = """
$null = [Windows.Data.Xml.Dom.XmlDocument,Windows.Data.Xml.Dom,ContentType=WindowsRuntime]
$null = [Windows.UI.Notifications.ToastNotification,Windows.UI,ContentType=WindowsRuntime]
$manager = [Windows.UI.Notifications.ToastNotificationManager,Windows.UI,ContentType=WindowsRuntime]
"""
REGISTER = """
if (-not (Test-Path $key)) {
    [IO.File]::WriteAllBytes($logo, $picture)
    $null = New-Item $key -Force
    Set-ItemProperty $key DisplayName a4agent
    Set-ItemProperty $key IconUri $logo
}
"""
SHOW = """
$xml = New-Object Windows.Data.Xml.Dom.XmlDocument
$xml.LoadXml([Text.Encoding]::UTF8.GetString($layout))
$texts = $xml.GetElementsByTagName('text')
$null = $texts.Item(0).AppendChild($xml.CreateTextNode([Text.Encoding]::UTF8.GetString($title)))
$null = $texts.Item(1).AppendChild($xml.CreateTextNode([Text.Encoding]::UTF8.GetString($body)))
$toast = New-Object Windows.UI.Notifications.ToastNotification $xml
$toast.Tag = [Text.Encoding]::UTF8.GetString($tag)
$toast.Group = $id
$manager::CreateToastNotifier($id).Show($toast)
"""
WITHDRAW = "$manager::History.Remove([Text.Encoding]::UTF8.GetString($tag), $id, $id)"
UNREGISTER = "$key, $logo | Where-Object { Test-Path $_ } | ForEach-Object { Remove-Item $_ }"


class Toasts(Notifier):
    def show(self, card: Card) -> bytes | None:
        if not powershell.find():
            return None
        tag = os.urandom(8).hex().encode()
        _run(
            REGISTER + WINRT + SHOW,
            picture=Path(LOGO).read_bytes(),
            layout=toast.layout("", "", stays=card.stays).encode(),
            title=card.title.encode(),
            body=card.body.encode(),
            tag=tag,
        )
        return tag

    def withdraw(self, handle: bytes) -> None:
        _run(WINRT + WITHDRAW, tag=handle)


def notifier(home: Home) -> Notifier:
    return Toasts()


def problem() -> tuple[str, str] | None:
    try:
        _run(WINRT)
    except (Problem, OSError):
        return (
            "Windows PowerShell can't be run from here.",
            r"printf '[interop]\nenabled=true\n' | sudo tee -a /etc/wsl.conf  # then restart WSL",
        )
    return None


def unregister() -> None:
    with suppress(Problem, OSError):  # a name and a logo left behind must not keep the hooks installed
        _run(UNREGISTER)


def _run(script: str, **values: bytes) -> None:
    assignments = "".join(
        f"${name} = [Convert]::FromBase64String('{base64.b64encode(value).decode()}')\n"
        for name, value in values.items()
    )
    other_programs.output_of(*powershell.command(NAMES + assignments + script), timeout=TIMEOUT)
