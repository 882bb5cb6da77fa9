import base64
import re
from unittest import mock

import pytest

from a4agent_cli.desktop import banners, queue, system
from a4agent_cli.desktop.notifier import Card, Notifier
from a4agent_cli.desktop.wsl import powershell
from a4agent_cli.errors import Problem
from a4agent_cli.store.locations import Location
from tests.support.desktop import banner, stand_in

AWKWARD = """-help [x] <b>'"; $(reboot) `id` 登录"""


@pytest.fixture
def notifier(monkeypatch):
    """A system whose handle for a banner is its title."""
    fake = mock.Mock(Notifier, show=mock.Mock(side_effect=lambda card: card.title))
    fake.clicks.return_value = []
    monkeypatch.setattr(banners, "backend", lambda: mock.Mock(notifier=lambda home: fake))
    return fake


@pytest.fixture
def macos(monkeypatch):
    monkeypatch.setattr(system, "current", lambda: "macos")


@pytest.fixture
def wsl(box, monkeypatch):
    monkeypatch.setattr(system, "current", lambda: "wsl")
    monkeypatch.setattr(powershell, "USUAL_FOLDER", str(box.bin))


def show(home, *shown, on_click=print):
    screen = banners.BannerDisplay(home, on_click)
    for each in shown:
        queue.show(home, each)
        screen.tick()
    return screen


def withdrawn(notifier):
    return [call.args[0] for call in notifier.withdraw.call_args_list]


def test_three_lines_and_a_fourth_for_a_hint(home, notifier):
    show(home, banner(), banner(id="B", hint="Press any key", waiting=False))
    assert [call.args[0] for call in notifier.show.call_args_list] == [
        Card("Refactor the login form", "Permission request\nClaude Code", Location(), stays=True),
        Card(
            "Refactor the login form",
            "Permission request\nClaude Code\nPress any key",
            Location(),
            stays=False,
        ),
    ]


def test_characters_that_no_system_can_show_become_spaces(home, notifier):
    show(home, banner(title="a\0b\nc\x1bd\ud83de"))
    assert notifier.show.call_args.args[0].title == "a b c d e"


def test_a_banner_replaces_an_earlier_one_with_its_id(home, notifier):
    show(home, banner(title="first"), banner(title="second"))
    assert withdrawn(notifier) == ["first"]


def test_a_click_is_reported_once_even_if_the_window_is_gone(home, notifier):
    clicked = []
    notifier.recall.return_value = False
    screen = show(home, banner(title="ours", location=Location(window=7)), on_click=clicked.append)
    notifier.clicks.return_value = ["somebody else's", "ours", "ours"]
    screen.tick()
    notifier.recall.assert_called_once_with(Location(window=7))
    assert clicked == ["claude-1"]


def test_the_oldest_banner_goes_when_too_many_are_remembered(home, notifier, monkeypatch):
    monkeypatch.setattr(banners, "REMEMBERED", 2)
    show(home, *(banner(id=name, title=name) for name in "abcd"))
    assert withdrawn(notifier) == ["a", "b"]


def test_closing_takes_down_only_what_would_stay_for_ever(home, notifier):
    show(home, banner(title="request"), banner(id="B", title="ending", waiting=False)).close()
    assert withdrawn(notifier) == ["request"]


def test_a_banner_that_fails_does_not_block_the_next(home, notifier):
    notifier.show.side_effect = [OSError, "handle"]
    screen = banners.BannerDisplay(home, print)
    queue.show(home, banner(title="first"))
    queue.show(home, banner(id="B", title="second"))
    with pytest.raises(OSError):
        screen.tick()
    screen.tick()
    assert [call.args[0].title for call in notifier.show.call_args_list] == ["first", "second"]


@pytest.mark.posix
def test_terminal_notifier_shows_and_withdraws(box, home, macos):
    calls = stand_in(box, "terminal-notifier")
    screen = show(home, banner(title=AWKWARD, location=Location(bundle="com.apple.Terminal")))
    queue.withdraw(home, "A12")
    screen.tick()
    shown, (remove, group) = calls()
    assert remove == "-remove"
    assert dict(zip(shown[::2], shown[1::2], strict=True)) == {
        "-title": "\\" + AWKWARD,
        "-message": "\\Permission request\nClaude Code",
        "-group": group,
        "-activate": "com.apple.Terminal",
    }


@pytest.mark.posix
def test_osascript_gets_the_text_as_arguments(box, home, macos):
    assert banners.problem()[1] == "brew install terminal-notifier"
    calls = stand_in(box, "osascript")
    assert banners.problem() is None
    show(home, banner(title=AWKWARD)).close()
    ((_, script, *arguments),) = calls()
    assert arguments == ["--", AWKWARD, "Permission request\nClaude Code"]
    assert "reboot" not in script


@pytest.mark.posix
def test_a_notifier_that_fails_says_why(box, home, macos):
    stand_in(box, "terminal-notifier", "sys.exit('not allowed')")
    with pytest.raises(Problem, match="terminal-notifier exited with 1: not allowed"):
        show(home, banner())


@pytest.mark.posix
@pytest.mark.parametrize(
    ("version", "diagnosis", "cause"),
    [
        ("3.1.0", "print('No problems found.')", ""),
        ("3.1.0", "print('Problems found:\\n  - Sounds are disabled, so -sound will be silent.')", ""),
        ("3.1.0", "print('Problems found:\\n  - Alert style is None.')", "does not let"),
        ("3.1.0", "print('authorization       denied'); sys.exit(3)", "does not let"),
        ("2.0.0", "sys.exit(1)", "too old"),
    ],
)
def test_terminal_notifier_is_asked_whether_it_may_notify(box, macos, version, diagnosis, cause):
    answers = f"if '-version' in sys.argv: print('terminal-notifier {version}.')\nelse: {diagnosis}"
    stand_in(box, "terminal-notifier", answers)
    assert cause in banners.problem()[0] if cause else banners.problem() is None


@pytest.mark.posix
def test_a_test_banner_waits_while_macos_asks_for_permission(box, home, macos):
    calls = stand_in(box, "terminal-notifier", "if '-message' in sys.argv: time.sleep(6)")
    assert banners.show_sample(home).startswith(
        "A test banner was sent. Did none appear? Open System Settings"
    )
    assert "\\Banners work on this computer." in calls()[0]


@pytest.mark.posix
def test_a_test_banner_that_is_refused_says_what_to_do(box, home, macos):
    stand_in(box, "terminal-notifier", "sys.exit(3)")
    assert re.search("could not be shown.*System Settings", banners.show_sample(home))


@pytest.mark.posix
def test_on_macos_a_click_selects_the_pane(box, home, macos):
    calls = stand_in(box, "terminal-notifier")
    stand_in(box, "tmux")
    show(home, banner(location=Location(tmux="/my socket", pane="%3")))
    assert calls()[0][-2:] == ["-execute", f"\\{box.bin}/tmux -S '/my socket' switch-client -t %3"]


@pytest.mark.posix
def test_in_wsl_a_failing_powershell_does_not_stop_uninstall(box):
    calls = stand_in(box, "powershell.exe", "sys.exit('Access is denied')")
    box.run("install-hooks", "--engine", "claude")
    box.run("uninstall", env={"WSL_DISTRO_NAME": "Debian"})
    assert calls()
    assert not (box.root / ".claude/settings.json").exists()


def script_and_values(call):
    script = base64.b64decode(call[-1]).decode("utf-16-le")
    values = re.findall(r"\$(\w+) = \[Convert\]::FromBase64String\('(.*)'\)", script)
    return script, {name: base64.b64decode(value) for name, value in values}


@pytest.mark.posix
def test_powershell_gets_the_text_as_data(box, home, wsl):
    calls = stand_in(box, "powershell.exe")
    show(home, banner(title=AWKWARD)).close()
    banners.unregister()
    (showing, shown), (withdrawing, named), (unregistering, _) = map(script_and_values, calls())
    assert (shown["title"].decode(), shown["body"]) == (AWKWARD, b"Permission request\nClaude Code")
    assert "reboot" not in showing
    assert len(calls()[0][-1]) < 20_000  # a Windows command line holds 32,767 characters
    assert "History.Remove" in withdrawing
    assert named == {"tag": shown["tag"]}
    assert "Remove-Item" in unregistering


@pytest.mark.posix
def test_wsl_without_powershell_only_drains_the_queue(box, home, wsl):
    show(home, banner())
    banners.unregister()
    assert not box.entries("notify-queue")
    assert "interop" in banners.problem()[1]
