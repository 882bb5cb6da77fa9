"""The calls into Windows. Wine checks how they are made, but not all that Windows would do with them."""

import ctypes
import json
import re
import sys
import winreg
from ctypes import byref
from ctypes.wintypes import HWND, LPWSTR
from unittest import mock
from xml.etree import ElementTree

import pytest

from a4agent_cli.desktop import autostart, banners, presence, queue
from a4agent_cli.desktop.windows.autostart import RUN
from a4agent_cli.desktop.windows.banners import IDENTITY
from a4agent_cli.errors import Problem
from a4agent_cli.store import windows
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location
from tests.support.desktop import banner
from tests.support.waiting import until

EVERYONE, SYSTEM = "WD", "SY"

user32 = ctypes.windll.user32

EDITOR = """
import subprocess, sys, tkinter
window = tkinter.Tk()
window.title(sys.argv[1])
window.update()
hook = "import json; from a4agent_cli.desktop import presence; print(json.dumps(presence.locate()._asdict()))"
location = subprocess.check_output([sys.executable, "-c", hook], creationflags=subprocess.CREATE_NO_WINDOW)
print(location.decode(), flush=True)
window.mainloop()
"""


def values(key):
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, key) as opened:
        return dict(winreg.EnumValue(opened, index)[:2] for index in range(winreg.QueryInfoKey(opened)[1]))


def allowed(path):
    """Those whom the ACL lets in."""
    advapi32, descriptor, text = ctypes.windll.advapi32, ctypes.c_void_p(), LPWSTR()
    assert not advapi32.GetNamedSecurityInfoW(path, 1, 4, None, None, None, None, byref(descriptor))
    assert advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, 4, byref(text), None)
    return set(re.findall(r";([\w-]+)\)", text.value))


def test_the_data_folder_is_for_its_owner_alone(box, home):
    """Wine keeps only what Unix modes can say: it adds SYSTEM, and files inherit nothing."""
    box.data.mkdir()
    assert EVERYONE in allowed(home.path)
    home.restrict()
    assert allowed(home.path) - {SYSTEM} == {windows._user_sid()}


def test_dpapi_round_trip_and_a_damaged_blob():
    secret = "密码\0with a NUL".encode()
    blob = windows.protect(secret)
    assert secret not in blob
    assert windows.unprotect(blob) == secret
    with pytest.raises(OSError):
        windows.unprotect(blob[:-8])


def test_idle_time_grows_and_input_resets_it():
    until(lambda: presence.idle_seconds(Home(), Location()) > 2)
    user32.mouse_event(1, 5, 5, 0, None)
    assert presence.idle_seconds(Home(), Location()) < 2


def test_the_run_key_names_a_python_without_a_console(home, own_profile):
    autostart.enable(home, [sys.executable, "-m", "a4agent_cli", "daemon", "--home", r"C:\my data"])
    assert autostart.is_enabled(home)
    assert list(values(RUN).values()) == [
        r'"C:\My Tools 工具\Scripts\pythonw.exe" -m a4agent_cli daemon --home "C:\my data" start'
    ]
    assert (autostart.disable(home), autostart.disable(home)) == (True, False)
    assert not values(RUN)


def test_a_command_too_long_for_the_run_key_is_refused(home, own_profile):
    assert "shell:startup" in autostart.obstacle(home, [sys.executable, "x" * 260])
    assert autostart.obstacle(home, [sys.executable]) == ""
    with pytest.raises(Problem, match="shell:startup"):
        autostart.enable(home, [sys.executable, "x" * 260])


def test_a_borrowed_profile_leaves_the_registry_alone(home):
    with pytest.raises(Problem, match="USERPROFILE"):
        autostart.enable(home, [sys.executable])
    assert not values(RUN)
    assert "USERPROFILE" in banners.problem()[0]


def test_a_toast_has_our_identity_and_a_click_recalls_the_window(box, home, own_profile, monkeypatch):
    assert banners.problem() is None
    winrt = mock.Mock()  # Wine has no toasts
    monkeypatch.setitem(sys.modules, "winrt.windows.data.xml.dom", winrt)
    monkeypatch.setitem(sys.modules, "winrt.windows.ui.notifications", winrt)
    location = json.loads(box.spawn([sys.executable, "-c", EDITOR, "An editor"]).stdout.readline())
    assert location["window"] == user32.FindWindowW(None, "An editor")
    window = HWND(location["window"])
    user32.CloseWindow(window)  # which only minimises it
    until(lambda: user32.IsIconic(window))

    clicked = []
    screen = banners.BannerDisplay(home, clicked.append)
    queue.show(home, banner(title="cat <in & {x}", location=Location(**location)))
    screen.tick()
    toast = ElementTree.fromstring(winrt.XmlDocument().load_xml.call_args.args[0])
    assert list(toast.itertext()) == ["cat <in & {x}", "Permission request\nClaude Code"]
    assert values(IDENTITY) == {"DisplayName": "a4agent", "IconUri": home.file("logo.ico")}

    winrt.ToastNotification().add_activated.call_args.args[0](None, None)
    screen.tick()
    assert clicked == ["claude-1"]
    until(lambda: not user32.IsIconic(window) and user32.GetForegroundWindow() == location["window"])
    winrt.ToastNotificationManager.history.remove_grouped_tag_with_id.assert_called_once()

    banners.unregister()
    assert not values(IDENTITY)
