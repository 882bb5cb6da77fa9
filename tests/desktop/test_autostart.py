import os
import plistlib

import pytest

from a4agent_cli.desktop import autostart, system
from a4agent_cli.errors import Problem
from a4agent_cli.store.home import Home
from tests.support.desktop import stand_in

pytestmark = pytest.mark.posix

ARGV = ["/opt/my tools/工具/python", "-m", "a4agent_cli", "daemon", '100% "$HOME" \\']


@pytest.fixture(autouse=True)
def linux(monkeypatch):
    monkeypatch.setattr(system, "current", lambda: "linux")


@pytest.fixture
def systemd(box):
    """A user manager is running. Its desktop target is active once `box.root / "desktop"` exists."""
    (box.root / "run/systemd").mkdir(parents=True)
    (box.root / "run/systemd/private").touch()
    os.environ["XDG_RUNTIME_DIR"] = str(box.root / "run")
    inactive = f"not os.path.exists({str(box.root / 'desktop')!r})"
    return stand_in(box, "systemctl", f"import os; sys.exit('is-active' in sys.argv and {inactive})")


@pytest.fixture(params=["systemd", "xdg", "launchd"])
def anywhere(request, monkeypatch):
    if request.param == "systemd":
        request.getfixturevalue("systemd")
    if request.param == "launchd":
        monkeypatch.setattr(system, "current", lambda: "macos")
    os.environ["DISPLAY"] = ":7"


def entries(box):
    found = (path for folder in (".config", "Library") for path in (box.root / folder).rglob("a4agent-*"))
    return {path.parent.name: path for path in found}


def test_enabling_twice_and_disabling_leaves_nothing(box, home, anywhere):
    assert not autostart.is_enabled(home)
    assert autostart.enable(home, ARGV) == autostart.enable(home, ARGV)
    assert autostart.is_enabled(home)
    assert (autostart.disable(home), autostart.disable(home)) == (True, False)
    assert not autostart.is_enabled(home)
    assert not entries(box)


def test_another_data_folder_has_its_own_entry(box, home, anywhere):
    autostart.enable(home, ARGV)
    assert not autostart.disable(Home(str(box.root / "other")))
    assert autostart.is_enabled(home)


def test_a_server_gets_a_unit_that_starts_at_any_login(box, home, systemd):
    os.environ |= {"DSH_HOME": "/dsh", "SOME_API_KEY": "must not be written down"}
    assert "enable-linger" in autostart.enable(home, ARGV)
    unit = entries(box)["default.target.wants"].read_text(encoding="utf-8").splitlines()
    assert "Restart=on-failure" in unit
    assert (
        f'ExecStart="/usr/bin/env" "A4AGENT_HOME={box.data}" "DSH_HOME=/dsh" "PATH={box.bin}" '
        r'"/opt/my tools/工具/python" "-m" "a4agent_cli" "daemon" "100%% \"$$HOME\" \\"'
    ) in unit
    assert systemd() == [["--user", "daemon-reload"]]


def test_the_unit_follows_the_desktop_once_systemd_knows_of_it(box, home, systemd):
    os.environ["DISPLAY"] = ":7"
    assert autostart.enable(home, ARGV) == "systemd user unit"
    assert '"DISPLAY=:7"' in entries(box)["default.target.wants"].read_text(encoding="utf-8")

    (box.root / "desktop").touch()
    autostart.enable(home, ARGV)
    assert entries(box).keys() == {"user", "graphical-session.target.wants"}
    unit = entries(box)["user"].read_text(encoding="utf-8")
    assert "PartOf=graphical-session.target" in unit
    assert "DISPLAY" not in unit


def test_a_desktop_without_systemd_gets_an_autostart_entry(box, home):
    os.environ["WAYLAND_DISPLAY"] = "wayland-0"
    assert autostart.enable(home, ARGV) == "XDG autostart entry"
    entry = entries(box)["autostart"].read_text(encoding="utf-8")
    assert r'"/opt/my tools/工具/python" "-m" "a4agent_cli" "daemon" "100%% \\"\\$HOME\\" \\\\"' in entry


@pytest.mark.parametrize("variables", [{}, {"DISPLAY": "localhost:10.0", "SSH_CONNECTION": "a 1 b 22"}])
def test_where_nothing_starts_programs_the_error_has_a_fix(home, variables):
    os.environ.update(variables)
    with pytest.raises(Problem, match="a4agent daemon start"):
        autostart.enable(home, ARGV)


def test_wsl_has_a_display_but_reads_no_autostart_entries(home, monkeypatch):
    monkeypatch.setattr(system, "current", lambda: "wsl")
    os.environ["DISPLAY"] = ":0"
    with pytest.raises(Problem, match="a4agent daemon start"):
        autostart.enable(home, ARGV)


def test_launchd_restarts_only_a_daemon_that_failed(box, home, monkeypatch):
    monkeypatch.setattr(system, "current", lambda: "macos")
    autostart.enable(home, ARGV)
    agent = plistlib.loads(entries(box)["LaunchAgents"].read_bytes())
    assert agent["ProgramArguments"] == ARGV
    assert agent["EnvironmentVariables"] == {"PATH": str(box.bin), "A4AGENT_HOME": str(box.data)}
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})


@pytest.mark.linux
def test_an_obstacle_is_named_before_anything_is_tried(home):
    assert "~/.profile" in autostart.obstacle(home, ["a4agent"])
    os.environ["DISPLAY"] = ":7"
    assert autostart.obstacle(home, ["a4agent"]) == ""
    assert not autostart.is_enabled(home)
