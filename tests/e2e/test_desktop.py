"""Banners and autostart on a real X11 desktop: Xvfb, openbox, dunst and xterm."""

import json
import os
import shlex
import signal
import sys
import threading

import pytest
from PIL import Image

from a4agent_cli.desktop import autostart, banners, focus, presence, queue
from a4agent_cli.desktop.notifier import LOGO
from tests.support.desktop import Desktop, banner, installed, stand_in, stop
from tests.support.sandbox import PAYLOADS, decision, payload
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11 and D-Bus")


@pytest.fixture
def desktop(box):
    desktop = Desktop(box)
    box.env |= desktop.env
    os.environ.update(desktop.env)
    return desktop


@pytest.fixture
def clicked():
    return []


@pytest.fixture
def screen(home, clicked):
    screen = banners.BannerDisplay(home, clicked.append)
    yield screen
    screen.close()


def colours(image):
    return {colour for _, colour in image.convert("RGB").getcolors(maxcolors=1 << 24)}


def test_a_hooks_banner_appears_and_goes_when_the_phone_answers(box, desktop, phone):
    box.daemon()
    transcript = str(PAYLOADS / "claude/transcript.jsonl")
    hook = box.hook("permission", "claude", payload("claude/permission-bash", transcript_path=transcript))
    push = phone.receive("Permission request")
    desktop.await_banners(1)
    with Image.open(LOGO) as logo:
        tile, dot = (logo.convert("RGBA").getpixel(spot)[:3] for spot in ((20, 80), (77, 19)))
    until(lambda: {tile, dot} <= colours(desktop.screenshot()), "the logo to be on the screen")

    phone.tap(push, "Approve")
    assert decision(hook)["behavior"] == "allow"
    desktop.await_banners(0)
    (shown,) = desktop.past_banners()
    assert (shown["appname"], shown["summary"]) == ("a4agent", push["title"])
    assert shown["body"].split("\n") == push["message"].split("\n")[:2]


@pytest.mark.parametrize("preamble", ["", "unset WINDOWID;"], ids=["with WINDOWID", "without"])
def test_the_terminal_asks_for_attention_and_a_click_brings_it_back(box, desktop, preamble):
    box.daemon()
    go = box.root / "payload"
    os.mkfifo(go)
    hook = shlex.join([*box.program, "hook", "stop", "--engine", "claude"])
    terminal = desktop.open_terminal("sh", "-c", f"{preamble} {hook} < {go}; sleep 600")
    desktop.open_terminal()
    desktop.run("xdotool", "windowminimize", "--sync", terminal)

    go.write_text(json.dumps(payload("claude/stop")))
    desktop.await_banners(1)
    until(lambda: desktop.wants_attention(terminal))
    assert desktop.focused() != terminal
    desktop.click_banner()
    until(lambda: desktop.focused() == terminal)
    until(lambda: not desktop.wants_attention(terminal))


def test_a_click_goes_to_the_terminals_workspace(desktop, home, screen, clicked):
    terminal = desktop.open_terminal()
    desktop.run("xdotool", "set_desktop", 2)
    until(lambda: desktop.focused() != terminal)
    queue.show(home, banner(location=presence.locate()._replace(window=int(terminal))))
    screen.tick()
    desktop.click_banner()
    until(lambda: screen.tick() or clicked)
    until(lambda: desktop.focused() == terminal)
    assert desktop.run("xdotool", "get_desktop") == "0"


def test_a_busy_x_server_still_raises_the_terminal(desktop, home):
    terminal = desktop.open_terminal()
    desktop.open_terminal()
    location = presence.locate()._replace(window=int(terminal))
    desktop.server.send_signal(signal.SIGSTOP)
    threading.Timer(1.5, desktop.server.send_signal, [signal.SIGCONT]).start()

    focus.go(home, location)

    until(lambda: desktop.focused() == terminal)


def test_a_click_counts_even_if_the_terminal_has_closed(desktop, home, screen, clicked):
    queue.show(home, banner(location=presence.locate()._replace(window=0x7654321)))
    screen.tick()
    desktop.click_banner()
    assert until(lambda: screen.tick() or clicked) == ["claude-1"]


def test_agent_text_is_not_markup(desktop, home, screen):
    queue.show(home, banner(title="cat <in >out\0 登录", kind="<i>a & b</i>"))
    screen.tick()
    desktop.await_banners(1)
    screen.close()
    (shown,) = until(desktop.past_banners)
    assert "<b>cat &lt;in &gt;out  登录</b>\n&lt;i&gt;a &amp; b&lt;/i&gt;\n" in shown["message"]


def test_only_a_banner_that_somebody_waits_on_stays(desktop, home, screen):
    stop(desktop.dunst)
    desktop.start_dunst(timeout=1)
    queue.show(home, banner())
    queue.show(home, banner(id="B", kind="Done", waiting=False))
    screen.tick()
    assert [each["body"] for each in until(desktop.past_banners)] == ["Done\nClaude Code"]
    assert desktop.banners() == 1


@pytest.mark.parametrize("with_bus", [False, True], ids=["the server", "the bus too"])
def test_after_a_restart_an_old_banner_is_not_taken_for_a_new_one(desktop, home, screen, clicked, with_bus):
    queue.show(home, banner(id="old", session="old"))
    screen.tick()
    stop(desktop.dunst)
    if with_bus:
        stop(desktop.bus.process)
        desktop.bus.start()
    desktop.start_dunst()

    queue.show(home, banner(id="new", session="new"))
    queue.withdraw(home, "old")
    screen.tick()
    desktop.click_banner()
    assert until(lambda: screen.tick() or clicked) == ["new"]


def test_a_daemon_from_outside_the_desktop_finds_it_through_the_hook(box):
    box.daemon()
    desktop = Desktop(box)
    assert decision(box.hook("stop", "claude", payload("claude/stop"), env=desktop.env)) is None
    desktop.await_banners(1)


def test_without_a_screen_the_queue_is_drained_and_doctor_is_told_why(box, desktop, home, screen):
    assert banners.problem() is None
    for process, reason in ((desktop.dunst, "No notification server"), (desktop.bus.process, "no desktop")):
        stop(process)
        assert reason in until(banners.problem)[0]
        queue.show(home, banner())
        screen.tick()
        assert not box.entries("notify-queue")


def test_a_desktop_starts_the_autostart_entry_word_for_word(box, home):
    os.environ["DISPLAY"] = ":7"
    calls = stand_in(box, "my 程序")
    words = ["a b", "100%f", "$HOME", "`id`", "it's", '"quoted"', "back\\slash", "中文"]
    autostart.enable(home, [str(box.bin / "my 程序"), *words])
    (entry,) = (box.root / ".config/autostart").iterdir()
    box.spawn([installed("gio"), "launch", entry])
    assert until(calls) == [words]
