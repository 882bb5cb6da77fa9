"""Mode `auto` on real idle time: an X server's, and that of tmux's clients with no display."""

import math
import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from a4agent_cli.desktop import presence
from a4agent_cli.desktop.watch import DeskWatcher
from a4agent_cli.store.home import Home
from a4agent_cli.store.locations import Location
from tests.support.desktop import Desktop, Display, MessageBus, Sway, Tmux, stop
from tests.support.ntfy import labels
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11 and D-Bus")

GRACE, AWAY_AFTER = 3, 5  # tmux counts in whole seconds, and a busy machine may hold up a key press

# Claude Code's own prompt stays usable while its hook waits. Codex's is hidden.
EVENTS = {
    "visible": ("permission", "claude", "claude/permission-bash"),
    "hidden": ("permission", "codex", "codex/permission-bash"),
    "ending": ("stop", "claude", "claude/stop"),
}


def sit_at(place, box):
    box.env |= place.env
    os.environ.update(place.env)
    place.sit_down()
    return place


def idle():
    return presence.idle_seconds(Home(), presence.locate())


@pytest.fixture
def auto(box, phone):
    box.configure(hook__mode="auto", hook__grace=GRACE, hook__away_after=AWAY_AFTER)
    box.daemon()


@pytest.fixture(params=[Display, Tmux], ids=["x11", "tmux"])
def user(request, box, auto):
    return sit_at(request.param(box), box)


def fire(box, event, session=None):
    """Start a hook in a session of its own, whose name is then the title of its push."""
    kind, engine, name = EVENTS[event]
    session = session or event
    changes = {"session_id": session, "cwd": str(box.root / session), "transcript_path": None}
    return box.hook(kind, engine, payload(name, **changes))


def test_quiet_at_the_keyboard_and_pushed_on_leaving_just_after(box, user, phone):
    visible, hidden, ending = (fire(box, event) for event in EVENTS)
    assert decision(hidden) is decision(ending) is None
    time.sleep(AWAY_AFTER + 1)
    assert not phone.pushes()

    user.leave()
    assert "Done" in phone.receive("ending")["message"]
    assert not labels(phone.receive("hidden"))  # its hook has returned, so only the terminal can answer
    phone.tap(phone.receive("visible"), "Approve")
    assert decision(visible)["behavior"] == "allow"
    assert len(phone.pushes()) == 3


def test_pushed_on_leaving_just_before_and_released_on_coming_back(box, user, phone):
    user.leave()
    visible, ending = fire(box, "visible"), fire(box, "ending")
    until(lambda: (idle() or 0) > GRACE)
    hidden = fire(box, "hidden")
    assert decision(ending) is None
    assert "Done" in phone.receive("ending")["message"]
    assert "Approve" in labels(phone.receive("visible"))
    assert "Approve" in labels(phone.receive("hidden"))
    assert hidden.poll() is None

    user.sit_down()
    assert decision(hidden, timeout=4) is None  # half a second, on a machine with time to spare
    until(lambda: "hidden" not in [push["title"] for push in phone.showing()], "its push to be withdrawn")
    assert visible.poll() is None


def test_a_clicked_banner_drops_the_push_that_was_held_back(box, auto, phone):
    desktop = sit_at(Desktop(box), box)
    assert decision(fire(box, "ending", "clicked")) is None
    desktop.click_banner()
    desktop.await_banners(0)
    assert decision(fire(box, "ending", "unseen")) is None
    desktop.leave()
    phone.receive("unseen")
    assert [push["title"] for push in phone.pushes()] == ["unseen"]


def test_detaching_from_tmux_is_leaving_at_once(box):
    tmux = sit_at(Tmux(box), box)
    assert idle() < math.inf
    tmux.detach()
    assert idle() == math.inf


def test_an_x_server_that_refuses_hangs_or_has_gone_tells_nothing(box):
    display = sit_at(Display(box), box)
    assert idle() is not None
    stranger = Home(str(box.root / "another data folder"))
    assert presence.idle_seconds(stranger, presence.locate()._replace(xauthority=os.devnull)) is None
    display.server.send_signal(signal.SIGSTOP)
    assert idle() is None
    stop(display.server)
    assert idle() is None


@pytest.mark.parametrize("maker", ["gnome", "freedesktop", "xfce"])
def test_a_locked_screen_is_away_whatever_the_keyboard_does(box, maker):
    bus, locked = MessageBus(box), False
    bus.serve(f"org.{maker}.ScreenSaver", GetActive=lambda: ("b", locked))
    os.environ["DBUS_SESSION_BUS_ADDRESS"] = bus.address
    sit_at(Display(box), box)
    assert idle() < math.inf
    locked = True
    assert idle() == math.inf
    assert presence.idle_seconds(Home(), presence.locate()._replace(bus="")) == math.inf


def test_logind_tells_of_a_lock_where_no_screen_saver_does(box):
    bus, sessions = MessageBus(box), {"c2": ("o", "/org/freedesktop/login1/session/c2")}
    hints = {"LockedHint": ("v", ("b", True))}
    bus.serve("org.freedesktop.login1", GetSession=sessions.get, Get=lambda _, name: hints[name])
    os.environ.update(DBUS_SYSTEM_BUS_ADDRESS=bus.address, XDG_SESSION_ID="c2", WAYLAND_DISPLAY="wayland-0")
    assert idle() == math.inf


def test_under_wayland_gnome_tells_and_x11_does_not(box):
    bus = MessageBus(box)
    sit_at(Display(box), box)
    os.environ.update(DBUS_SESSION_BUS_ADDRESS=bus.address, WAYLAND_DISPLAY="wayland-0")
    assert idle() is None
    bus.serve("org.gnome.Mutter.IdleMonitor", GetIdletime=lambda: ("t", 42_000))
    assert idle() == 42


def test_every_process_sees_the_input_of_every_known_place(box, home):
    tmux, display = Tmux(box), Display(box)
    in_tmux = presence.locate(
        box.spawn([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, env=tmux.env).pid
    )
    at_screen = Location(display=display.env["DISPLAY"], xauthority=display.env["XAUTHORITY"])
    places = [in_tmux, at_screen, Location(), Location(ssh=True, terminal="/dev/pts/closed")]

    def views():
        return [presence.idle_seconds(home, place) for place in places]

    until(lambda: min(views()) > 3)
    tmux.sit_down()
    until(lambda: max(views()) < 3)
    tmux.detach()
    display.sit_down()
    until(lambda: max(views()) < 3)
    stop(display.server)
    assert views() == [math.inf] * 4


def test_a_process_in_no_terminal_finds_the_default_tmux(box):
    tmux = Tmux(box, name="default")
    tmux.sit_down()
    assert idle() < math.inf
    tmux.detach()
    assert idle() == math.inf


def test_a_pane_counts_only_its_own_input(box):
    tmux = Tmux(box)
    pane = tmux.open_pane("new-session")["TMUX_PANE"]
    location = Location(tmux=tmux.socket, pane=pane)
    tmux.sit_down()
    assert presence.pane_idle_seconds(location) == math.inf
    tmux.leave()
    until(lambda: presence.idle_seconds(Home(), location) > 4)

    tmux.run("switch-client", "-t", pane)
    assert presence.pane_idle_seconds(location) < presence.idle_seconds(Home(), location) - 2
    assert presence.pane_idle_seconds(location._replace(pane="%99")) is None
    assert presence.pane_idle_seconds(location._replace(pane="")) is None


def test_under_sway_the_daemons_note_tells(box, home):
    sway = sit_at(Sway(box), box)
    assert idle() is None
    with closing(DeskWatcher(home)) as watcher:

        def noted():
            watcher.tick()
            return idle()

        assert noted() == 0
        sway.leave()
        until(lambda: noted() > 2)
        sway.sit_down()
        until(lambda: noted() == 0)
        stop(sway.server)
        until(lambda: noted() is None)


def test_the_daemons_note_spares_a_hook_the_message_bus(box, home):
    bus, locked = MessageBus(box), False
    bus.serve("org.gnome.ScreenSaver", GetActive=lambda: ("b", locked))
    os.environ["DBUS_SESSION_BUS_ADDRESS"] = bus.address
    sit_at(Display(box), box)
    assert idle() < math.inf
    locked = True
    with closing(DeskWatcher(home)) as watcher:
        watcher.tick()
    stop(bus.process)
    assert idle() == math.inf
    until(lambda: idle() < math.inf, "the note to go stale")
