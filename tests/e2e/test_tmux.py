"""A user with no screen: banners in a real tmux and in an SSH terminal, and going to an agent's pane."""

import os
import sys

import pytest

from a4agent_cli.desktop import banners, focus, presence, queue
from a4agent_cli.errors import Problem
from a4agent_cli.store.locations import Location
from tests.support.desktop import Desktop, Tmux, banner
from tests.support.ntfy import code
from tests.support.sandbox import A4AGENT
from tests.support.tools import ROOT
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11 and /proc")

OVER_SSH = {"SSH_CONNECTION": "a 1 b 22"}


def location_in(pane_env):
    os.environ.update(pane_env)
    return presence.locate()


def show(home, **changes):
    queue.show(home, banner(**changes))
    banners.BannerDisplay(home, print).tick()


def await_text(tmux, text):
    until(lambda: text.encode() in tmux.received, lambda: f"{text!r} in {tmux.received[-600:]}")


def test_an_ending_in_another_window_is_shown_flagged_and_sent_over_ssh(box):
    tmux = Tmux(box, OVER_SSH)
    agent = tmux.open_pane()
    box.daemon()
    box.finish(env=agent, cwd=str(box.root / "shop"), transcript_path=None)

    await_text(tmux, "\x1b]9;a4agent: shop · Done · Claude Code\x1b\\")
    until(lambda: tmux.received.count("shop · Done · Claude Code".encode()) > 1, "the status line")
    until(lambda: tmux.is_flagged(agent["TMUX_PANE"]))


def test_nothing_is_shown_for_a_pane_in_view(box, home):
    tmux = Tmux(box, OVER_SSH)
    beside = location_in(tmux.open_pane("split-window"))
    show(home, title="In use", location=beside._replace(pane=tmux.current_pane()))
    show(home, title="Beside it", location=beside)
    tmux.run("resize-pane", "-Z", "-t", tmux.current_pane())
    show(home, title="Zoomed away", location=beside)

    await_text(tmux, "Zoomed away")
    assert b"In use" not in tmux.received
    assert b"Beside it" not in tmux.received


@pytest.mark.parametrize("title", ["#(: > pwned) #{pid}", "#[fg=red]100%d", "-p x;", "a\x1b]0;b\x07"])
def test_text_stays_text_on_the_status_line(box, home, title):
    tmux = Tmux(box)
    show(home, title=title, app="end;", location=location_in(tmux.open_pane()))
    await_text(tmux, title.replace("\x1b", " ").replace("\x07", " ") + " · Permission request · end;")
    assert b"\x1b]9;" not in tmux.received  # this terminal is on the machine itself
    assert not list(box.root.rglob("pwned"))


def test_long_lines_are_shortened_so_that_all_three_show(box, home):
    tmux = Tmux(box)
    show(home, title="t" * 200, kind="Question " + "q" * 200, location=location_in(tmux.open_pane()))
    await_text(tmux, "t… · Question q")
    await_text(tmux, "q… · Claude Code")


@pytest.mark.parametrize(
    ("emulator", "start"),
    [("xterm-ghostty", "9;a4agent: 4;1"), ("foot", "777;notify;a4agent;4,1"), ("vscode", "99;;4;1")],
)
def test_an_ssh_terminal_gets_its_own_kind_of_notification(home, emulator, start):
    keyboard, device = os.openpty()
    with open(keyboard, "rb", buffering=0) as screen, open(device):
        show(home, title="4;1\a", location=Location(ssh=True, terminal=os.ttyname(device), emulator=emulator))
        assert screen.read(999).decode() == f"\x1b]{start}  · Permission request · Claude Code\x1b\\\a"


def test_a_click_on_the_banner_selects_the_pane(box):
    desktop, tmux = Desktop(box), Tmux(box)
    agent = tmux.open_pane("new-session")
    box.daemon()
    box.finish(env=agent | desktop.env)
    desktop.click_banner()
    until(lambda: tmux.current_pane() == agent["TMUX_PANE"])


def test_the_documented_lines_count_a_waiting_session_and_go_to_it(box, phone):
    (box.bin / "a4agent").symlink_to(A4AGENT)
    tmux = Tmux(box)
    lines = (ROOT / "docs/desktop.md").read_text(encoding="utf-8").split("```tmux")[1].split("```")[0]
    (box.root / "tmux.conf").write_text(lines)
    first, second = tmux.open_pane(), tmux.open_pane("new-session")
    box.ask("make one", env=first, session_id="first")
    phone.receive("make one")
    box.ask("make two", env=second, session_id="second")
    push = phone.receive("make two")

    tmux.run("source-file", box.root / "tmux.conf")
    await_text(tmux, box.run("sessions", "--line").stdout.strip())
    tmux.press("\x02g")
    until(lambda: tmux.current_pane() == first["TMUX_PANE"])
    box.run("go", code(push))
    assert tmux.current_pane() == second["TMUX_PANE"]


def test_going_selects_the_pane_or_says_why_not(box, home):
    tmux = Tmux(box)
    location = location_in(tmux.open_pane())
    focus.go(home, location)
    assert tmux.current_pane() == location.pane

    tmux.detach()
    for place, reason in (
        (location, f"attach -t {location.pane}"),
        (location._replace(pane="%99"), "pane has closed"),
        (Location(ssh=True), "SSH terminal"),
        (Location(), "can't be raised"),
    ):
        with pytest.raises(Problem, match=reason):
            focus.go(home, place)
