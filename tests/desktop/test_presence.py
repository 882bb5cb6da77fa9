import ctypes
import json
import math
import os
import socket
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace
from unittest import mock

import pytest

from a4agent_cli.desktop import presence, system, terminal, watch
from a4agent_cli.desktop.keep_awake import KeepAwake
from a4agent_cli.desktop.linux import wayland
from a4agent_cli.desktop.macos import presence as macos
from a4agent_cli.desktop.watch import DeskWatcher
from a4agent_cli.desktop.wsl import powershell, reporter
from a4agent_cli.store import locations
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location
from tests.support.desktop import stand_in, stop
from tests.support.waiting import until

pytestmark = pytest.mark.posix


def told(value):
    return mock.Mock(side_effect=value) if isinstance(value, Exception) else mock.Mock(return_value=value)


@pytest.mark.parametrize(
    ("at_desk", "locked", "in_terminal", "idle"),
    [
        (None, False, None, None),
        (5, False, None, 5),
        (5, True, None, math.inf),
        (None, True, None, math.inf),
        (None, False, 7, 7),
        (None, False, math.inf, math.inf),
        (5, False, math.inf, 5),  # detached, but still at the desk
        (5, True, 6, math.inf),  # typed in tmux, then locked the screen
        (900, True, 2, 2),  # left the desk locked and attached from a laptop
        (OSError(), OSError(), 7, 7),
        (5, ValueError(), KeyError(), 5),
    ],
)
def test_the_sources_together(monkeypatch, at_desk, locked, in_terminal, idle):
    desk = SimpleNamespace(idle_seconds=told(at_desk), is_locked=told(locked))
    monkeypatch.setattr(presence, "_desk", lambda: desk)
    monkeypatch.setattr(terminal, "idle_seconds", told(in_terminal))
    assert presence.idle_seconds(Home(), Location(tmux="socket")) == idle


def test_the_lock_is_not_asked_for_once_the_user_is_away_anyway(monkeypatch):
    monkeypatch.setattr(
        presence, "_desk", lambda: SimpleNamespace(idle_seconds=told(90), is_locked=told(True))
    )
    assert presence.idle_seconds(Home(), Location(), away_after=60) == 90
    assert presence.idle_seconds(Home(), Location(), away_after=120) == math.inf


def test_over_ssh_the_terminal_tells_and_the_display_does_not(box):
    device = box.root / "tty"
    device.touch()
    os.utime(device, (time.time() - 300, time.time()))
    os.environ.update(SSH_CONNECTION="a 1 b 22", SSH_TTY=str(device), DISPLAY=":0")
    location = presence.locate()
    assert location == Location(ssh=True, terminal=str(device))
    assert presence.idle_seconds(Home(), location) == pytest.approx(300, abs=30)
    device.unlink()
    assert presence.idle_seconds(Home(), location) is None


@pytest.mark.linux
def test_a_hook_without_a_terminal_finds_that_of_its_engine(box):
    hook = [sys.executable, "-c", "from a4agent_cli.desktop.presence import locate; print(locate().terminal)"]
    engine = f"import subprocess; subprocess.run({hook}, input=b'', start_new_session=True)"
    keyboard, device = os.openpty()
    with open(keyboard), open(device):
        process = box.spawn([sys.executable, "-c", engine], stdin=device, env={"SSH_CONNECTION": "a 1 b 22"})
        assert process.communicate(timeout=30) == (os.ttyname(device) + "\n", "")


def test_the_tmux_socket_may_have_a_comma_in_its_path():
    os.environ.update(TMUX="/tmp/a,b/default,412,0", SSH_TTY="/dev/pts/9")
    assert presence.locate() == Location(ssh=True, tmux="/tmp/a,b/default")


@pytest.mark.parametrize(
    "behaviour", ["sys.exit('no server running')", "print('nonsense')", "time.sleep(60)"]
)
def test_a_tmux_that_fails_tells_nothing(box, behaviour):
    stand_in(box, "tmux", behaviour)
    assert presence.idle_seconds(Home(), Location(ssh=True, tmux="socket")) is None


def test_finding_the_location_imports_nothing_heavy(box):
    code = (
        "import sys; before = set(sys.modules); from a4agent_cli.desktop import presence; presence.locate();"
        "new = set(sys.modules) - before; import json; print(json.dumps(list(new)))"
    )
    process = box.spawn([sys.executable, "-c", code], env={"DISPLAY": ":7", "TMUX": "socket,1,0"})
    imported = set(json.loads(process.communicate(timeout=30)[0]))
    assert "a4agent_cli.desktop.presence" in imported
    assert not imported & {"ctypes", "dataclasses", "jeepney", "logging", "pathlib", "psutil", "subprocess"}


@pytest.mark.parametrize(
    ("variables", "location"),
    [
        ({"__CFBundleIdentifier": "org.alacritty", "TERM_PROGRAM": "vscode"}, {"bundle": "org.alacritty"}),
        ({"TERM_PROGRAM": "iTerm.app"}, {"bundle": "com.googlecode.iterm2"}),
        ({"TERM_PROGRAM": "unheard-of"}, {}),
    ],
)
def test_on_macos_the_location_names_the_terminal_app(monkeypatch, variables, location):
    monkeypatch.setattr(system, "current", lambda: "macos")
    os.environ.update(variables)
    assert presence.locate() == Location(**location)


@pytest.mark.parametrize(("locked", "idle"), [(False, 4.5), (True, math.inf)])
def test_on_macos_core_graphics_tells(monkeypatch, locked, idle):
    framework = mock.Mock()
    framework.CGEventSourceSecondsSinceLastEventType.return_value = 4.5
    framework.CFDictionaryContainsKey.return_value = locked
    monkeypatch.setattr(system, "current", lambda: "macos")
    monkeypatch.setattr(ctypes, "CDLL", lambda path: framework)
    monkeypatch.setattr(macos, "_frameworks", macos._frameworks.__wrapped__)
    assert presence.idle_seconds(Home(), Location()) == idle
    assert framework.CFRelease.call_count == 2


@pytest.fixture
def in_wsl(box, monkeypatch):
    monkeypatch.setattr(system, "current", lambda: "wsl")
    monkeypatch.setattr(powershell, "USUAL_FOLDER", str(box.bin))
    yield
    reporter.close()


def test_in_wsl_one_powershell_answers_many_questions(box, in_wsl):
    lock = box.root / "locked"
    report = f"print('inf' if os.path.exists({str(lock)!r}) else 2500, end='\\r\\n', flush=True)"
    calls = stand_in(box, "powershell.exe", f"import os\nwhile True: {report}; time.sleep(0.05)")
    until(lambda: presence.idle_seconds(Home(), Location()) == 2.5)
    lock.touch()
    until(lambda: presence.idle_seconds(Home(), Location()) == math.inf)
    assert len(calls()) == 1


def test_in_wsl_without_powershell_nothing_tells(in_wsl):
    assert presence.idle_seconds(Home(), Location()) is None


REPORTS_UNTIL_STDIN_CLOSES = "print(2500, flush=True); sys.stdin.read()"


def test_in_wsl_a_slow_powershell_is_waited_for(box, in_wsl):
    stand_in(box, "powershell.exe", f"time.sleep(4); {REPORTS_UNTIL_STDIN_CLOSES}")
    assert presence.idle_seconds(Home(), Location()) == 2.5


def test_in_wsl_powershell_ends_with_the_hook(box, phone):
    calls = stand_in(box, "powershell.exe", REPORTS_UNTIL_STDIN_CLOSES)
    box.configure(hook__mode="auto")
    box.finish(env={"WSL_DISTRO_NAME": "Debian"})
    assert calls()
    until(lambda: not box.processes())


def test_in_wsl_the_daemons_powershell_serves_hooks_for_as_long_as_they_ask(box, home, in_wsl, monkeypatch):
    calls = stand_in(box, "powershell.exe", "print('inf', flush=True); sys.stdin.read()")
    locations.remember(home, Location())
    with closing(DeskWatcher(home)) as watcher:
        watcher.tick()
        monkeypatch.setattr(watch, "DEMAND", 0)
        watcher.tick()
        assert presence.idle_seconds(home, Location()) == math.inf
        until(lambda: not box.processes())
    assert len(calls()) == 1


def test_in_wsl_the_same_powershell_keeps_windows_awake(box, home, in_wsl):
    orders = box.root / "orders"
    orders.touch()
    obey = f"while order := sys.stdin.read(1): open({str(orders)!r}, 'a').write(order)"
    calls = stand_in(box, "powershell.exe", f"print(2500, flush=True)\n{obey}")
    with closing(KeepAwake()) as awake, closing(DeskWatcher(home)) as watcher:
        assert awake.update(True) == "held"
        watcher.tick()  # no hook has asked, which would otherwise end it
        assert awake.update(False) == "released"
        until(lambda: orders.read_text() == "10")
        watcher.tick()
        until(lambda: not box.processes())
    assert len(calls()) == 1


def test_in_wsl_without_powershell_sleep_cannot_be_prevented(in_wsl):
    assert KeepAwake().update(True) == "unavailable"


def test_few_places_are_remembered_and_a_damaged_one_is_passed_over(box, home):
    for number in range(40):
        presence.idle_seconds(home, Location(ssh=True, terminal=f"/dev/pts/closed{number}"))
    assert len(locations.known(home)) == locations.REMEMBERED
    (box.data / "locations/damaged.json").write_text('{"location": 7}')
    assert presence.idle_seconds(home, Location(ssh=True)) is None


@pytest.mark.linux
def test_a_terminal_stops_counting_when_its_shell_has_gone(box, home):
    keyboard, device = os.openpty()
    with open(keyboard), open(device):
        shell = box.spawn([sys.executable, "-c", "input()"], stdin=device, env={"SSH_CONNECTION": "a 1 b 22"})
        until(lambda: presence.locate(shell.pid).ssh)  # its environment can't be read while it starts
        assert presence.idle_seconds(home, presence.locate(shell.pid)) is not None
        assert presence.idle_seconds(home, Location(ssh=True)) is not None
        stop(shell)
        assert presence.idle_seconds(home, Location(ssh=True)) is None


@pytest.mark.linux
def test_a_detached_tmux_does_not_speak_for_a_desktop_that_tells_nothing(box, home):
    stand_in(box, "tmux")
    (box.root / "wayland-0").touch()
    assert presence.idle_seconds(home, Location(tmux="socket"), 60) == math.inf
    assert presence.idle_seconds(home, Location(wayland=str(box.root / "wayland-0")), 60) is None


def wayland_message(sender, number, body=b""):
    return struct.pack("=II", sender, (8 + len(body)) << 16 | number) + body


@pytest.mark.parametrize(("version", "request_number"), [(1, 1), (2, 2), (3, 2)])
def test_the_standard_wayland_protocol_is_preferred(box, version, request_number):
    offers = [(b"org_kde_kwin_idle\0", 1), (b"wl_seat\0", 9), (b"ext_idle_notifier_v1\0", version)]
    with socket.socket(socket.AF_UNIX) as server, ThreadPoolExecutor() as pool:
        server.bind(str(box.root / "wayland"))
        server.listen()
        connecting = pool.submit(wayland.IdleListener, str(box.root / "wayland"))
        with server.accept()[0] as client:
            for number, (name, offered) in enumerate(offers):
                text = struct.pack("=II", number, len(name)) + name + bytes(-len(name) % 4)
                client.sendall(wayland_message(2, 0, text + struct.pack("=I", offered)))
            client.sendall(wayland_message(3, 0, bytes(4)))
            with closing(connecting.result()) as listener:
                subscription = wayland_message(5, request_number, struct.pack("=III", 6, 1000, 4))
                assert client.recv(4096).endswith(subscription)
                client.sendall(wayland_message(6, 0))
                assert listener.input_at() < time.time()
                client.sendall(wayland_message(6, 1))
                assert listener.input_at() == locations.NOW
