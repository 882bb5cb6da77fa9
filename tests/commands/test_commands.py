"""The commands that people type."""

import json
import os
import socket
import stat
import subprocess
from urllib.parse import quote

import pytest
import zxingcpp
from PIL import Image

from tests.support.ntfy import Phone, closed, code
from tests.support.sandbox import decision, payload
from tests.support.waiting import free_port, until

NAME = quote(f"a4agent @ {socket.gethostname().partition('.')[0][:30]}")


def error_of(box, *arguments, **options):
    result = box.run(*arguments, check=False, **options)
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    return line


def test_config_sets_gets_and_unsets_dotted_keys_and_keeps_unknown_ones(box):
    box.configure(mine={"keep": 1})
    box.run("config", "set", "hook.timeout", "90")
    box.run("config", "set", "reply.enabled", "on")
    assert box.run("config", "get", "hook.timeout").stdout == "90\n"
    box.run("config", "unset", "hook.timeout")
    assert box.json("config", "list")["hook.timeout"] is None
    stored = json.loads((box.data / "phone_config.json").read_bytes())
    assert stored == {"mine": {"keep": 1}, "hook": {}, "reply": {"enabled": True}}


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("hook.mode", "away", "home, out or auto"),
        ("hook.timeout", "-1", "seconds"),
        ("hook.timeout", "NaN", "seconds"),
        ("enabled", "maybe", "true or false"),
        ("server", "https://example.invalid/ntfy", "no path"),
        ("server", "https://me:pw@example.invalid", "no path or login"),
        ("topic", "two words", "letters"),
        ("colour", "red", "no setting 'colour'"),
    ],
)
def test_a_bad_value_is_refused_in_one_line(box, key, value, cause):
    assert cause in error_of(box, "config", "set", key, value)
    assert not (box.data / "phone_config.json").exists()


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"hook": {"mode": "out"}}',
        '{\r\n\t"hook": {\r\n\t\t"mode": "out"\r\n\t}\r\n}\r\n',
        '// 我的设置\n{"hook": {"mode": "out" /* 我的设置 */}}',
    ],
)
def test_a_config_as_people_save_it(box, text):
    box.configure()
    (file := box.data / "phone_config.json").write_bytes(text.encode())
    assert box.run("mode").stdout == "out\n"
    box.run("mode", "home")
    assert file.read_bytes().decode("utf-8-sig") == text.lstrip("\ufeff").replace("out", "home")


def test_an_empty_config_has_the_defaults(box):
    box.configure()
    (box.data / "phone_config.json").write_text("")
    assert box.run("mode").stdout == "auto\n"
    box.run("mode", "out")
    assert box.run("mode").stdout == "out\n"


@pytest.mark.parametrize(
    "command", [["status"], ["topic"], ["mode", "out"], ["setup", "--yes"], ["topic", "reset"]]
)
def test_a_config_that_cannot_be_read_is_located_and_never_overwritten(box, command):
    box.configure()
    (file := box.data / "phone_config.json").write_text(broken := '{\n  "topic": "precious",\n  oops\n}')
    assert "line 3" in error_of(box, *command)
    assert file.read_text() == broken


@pytest.mark.posix
def test_a_symlinked_config_stays_a_link(box):
    box.data.mkdir()
    (target := box.root / "dotfiles.json").write_text("{}")
    (box.data / "phone_config.json").symlink_to(target)
    box.run("mode", "out")
    assert json.loads(target.read_bytes()) == {"hook": {"mode": "out"}}


def test_changes_at_the_same_time_are_all_kept_and_agree_on_one_topic(box):
    keys = ["events.success", "events.failed", "desktop"]
    setters = [box.start("config", "set", key, "false") for key in keys]
    (topic,) = {process.communicate()[0] for process in [box.start("topic") for _ in range(3)]}
    assert [process.wait() for process in setters] == [0, 0, 0]
    assert [box.json("config", "list")[key] for key in ["topic", *keys]] == [
        topic.strip(),
        False,
        False,
        False,
    ]
    assert len(bytes.fromhex(topic.removeprefix("a4ag-"))) >= 16
    assert box.run("topic", "reset").stdout == box.run("topic").stdout != topic


@pytest.mark.posix
def test_only_the_owner_can_read_the_data_folder(box, phone):
    box.data.chmod(0o755)
    box.run("mode", "out", umask=0)
    box.run("run", "--", *box.program, "--version", umask=0)
    paths = [box.data, *box.data.rglob("*")]
    assert len(paths) > 10
    assert [
        path for path in paths if stat.S_IMODE(path.stat().st_mode) != (0o700 if path.is_dir() else 0o600)
    ] == []


@pytest.mark.parametrize(
    ("settings", "address"),
    [
        ({}, "ntfy://ntfy.sh/{}?display=" + NAME),
        (
            {"server": "http://nas.invalid:8080"},
            "ntfy://nas.invalid:8080/{}?display=" + NAME + "&secure=false",
        ),
        ({"phone": "ios"}, "https://ntfy.sh/{}"),
    ],
)
def test_the_qr_code_decodes_to_the_subscribe_address(box, settings, address):
    box.configure(**settings)
    drawn = box.run("qr", env={"PYTHONIOENCODING": "utf-8"}).stdout
    box.run("qr", "--png", "code.png")
    rows = [line for line in drawn.splitlines() if line[:1] in ("█", "▀")]
    pixels = bytes(255 * (block in light) for row in rows for light in ("█▀", "█▄") for block in row)
    picture = Image.frombytes("L", (len(rows[0]), 2 * len(rows)), pixels)
    pictures = (
        picture.resize((picture.width * 6, picture.height * 6), Image.NEAREST),
        Image.open(box.project / "code.png"),
    )
    address = address.format(box.run("topic").stdout.strip())
    assert [zxingcpp.read_barcode(each.convert("L")).text for each in pictures] == [address, address]
    assert address in drawn
    assert "\x1b" not in drawn


def test_setup_does_everything_twice_over_and_uninstall_undoes_it(box, server):
    (box.root / ".claude").mkdir()
    (settings := box.root / ".claude/settings.json").write_text(mine := '{"model": "opus"}')
    box.run("setup", "--server", server.url, "--yes")
    phone, installed = Phone(server, box.run("topic").stdout.strip()), settings.read_text()

    again = box.start("setup")
    phone.tap(phone.receive("Tap either button"), "Approve")
    assert "It works" in again.communicate()[0]
    assert (again.returncode, settings.read_text()) == (0, installed)
    status = box.json("status")
    assert status["enabled"] and status["daemon"]
    assert [engine["id"] for engine in status["engines"] if engine["joined"]] == ["claude"]
    assert not (box.root / ".codex").exists()

    box.run("uninstall")
    assert settings.read_text() == mine
    assert not any(box.json("status")[key] for key in ("enabled", "daemon", "autostart"))
    box.run("uninstall", "--purge")
    assert not box.data.exists()
    until(lambda: not box.processes())


def test_purge_waits_for_the_hooks_that_it_releases(box, phone):
    hook = box.ask()
    phone.receive()
    box.run("uninstall", "--purge")
    assert decision(hook) is None
    assert not box.data.exists()
    phone.gets_empty()


def test_purge_keeps_files_that_are_not_ours(box):
    box.run("topic")
    (box.data / "tasks.md").write_text("mine")
    box.run("uninstall", "--purge")
    assert [path.name for path in box.data.iterdir()] == ["tasks.md"]


def test_setup_takes_a_token_and_does_not_carry_it_to_another_server(box, own_server, server):
    private, token = closed(own_server, box.run("topic").stdout.strip())
    box.run("setup", "--server", private.url, "--token-stdin", "--yes", "--no-daemon", input=token)
    assert box.json("config", "list")["token"] == "***"
    assert "nothing was changed" in error_of(
        box, "setup", "--server", f"http://127.0.0.1:{free_port()}", "--yes"
    )
    box.run("setup", "--server", server.url, "--yes", "--no-daemon")
    assert box.json("config", "list")["token"] is None


def test_setup_saves_the_proxy_that_it_sees(box, link):
    box.run("setup", "--server", "http://ntfy.invalid", "--yes", "--no-daemon", env={"http_proxy": link.url})
    assert box.run("config", "get", "proxy").stdout.strip() == link.url


def test_a_test_that_gets_no_tap_says_what_to_do(box, phone):
    box.configure(hook__mode="home")
    assert "Instant delivery" in error_of(box, "test", "--timeout", "8")
    phone.receive("No answer came in time")


def test_one_engines_broken_settings_stop_no_other(box):
    for folder in (".claude", ".qoder"):
        (box.root / folder).mkdir()
    (box.root / ".claude/settings.json").write_text("{oops")
    assert "Claude Code" in error_of(box, "install-hooks", "--all")
    rows = {row["id"]: row for row in box.json("status")["engines"]}
    assert rows["qoder"]["joined"]
    assert "not valid JSON" in rows["claude"]["step"]


def test_a_dry_run_shows_the_diff_and_writes_nothing(box):
    before = set(box.root.rglob("*"))
    assert "+[[hooks.Stop]]" in box.run("install-hooks", "--engine", "codex", "--dry-run").stdout
    assert set(box.root.rglob("*")) == before


@pytest.mark.parametrize(("engine", "variable"), [("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")])
def test_an_engines_own_variable_moves_its_settings(box, engine, variable):
    output = box.run("install-hooks", "--engine", engine, env={variable: str(box.root / "elsewhere")}).stdout
    assert len(list((box.root / "elsewhere").iterdir())) == 1
    assert ("Trust" in output) == (engine == "codex")


def test_status_says_what_would_happen_and_when_an_engine_was_last_heard(box, phone):
    box.finish()
    assert "Right now a request would go to the phone at once." in box.run("status").stdout
    assert [row["id"] for row in box.json("status")["engines"] if row["last_heard"]] == ["claude"]


@pytest.mark.posix
def test_answer_approves_only_from_a_terminal(box, phone):
    hook = box.ask("make deploy")
    its_code = code(phone.receive())
    assert [(each["code"], each["detail"]) for each in box.json("pending")] == [(its_code, "make deploy")]
    assert "needs a terminal" in error_of(box, "answer", its_code, "approve")
    assert "still waits" in error_of(box, "answer", its_code, "yes")
    keyboard, terminal = os.openpty()
    assert "no Always" in error_of(box, "answer", its_code, "always", stdin=terminal, input=None)
    box.run("answer", its_code.lower(), "approve", stdin=terminal, input=None)
    os.close(keyboard), os.close(terminal)
    assert decision(hook) == {"behavior": "allow"}
    phone.gets_empty()
    assert "No request" in error_of(box, "answer", its_code, "deny", stdin=subprocess.DEVNULL, input=None)


def test_answer_works_through_several_questions_before_the_phone_is_asked(box, phone):
    box.configure(hook__mode="auto", hook__grace=3600)
    hook = box.hook("permission", "claude", payload("claude/permission-question-multi"))
    its_code = until(lambda: box.json("pending"))[0]["code"]
    assert "Which checks" in box.run("answer", its_code, "2").stdout
    box.run("answer", its_code, "1", "3")
    box.run("answer", its_code, "shop")
    assert list(decision(hook)["updatedInput"]["answers"].values()) == ["PostgreSQL", "Lint, Types", "shop"]
    assert phone.events() == []


def test_history_tells_what_was_approved_and_why_the_phone_stayed_silent(box, phone):
    hook = box.ask("git push --force")
    phone.tap(phone.receive(), "Approve")
    decision(hook)
    box.configure(hook__mode="home")
    decision(box.ask("ls"))
    box.configure(server=f"http://127.0.0.1:{free_port()}")
    box.finish()
    approved, at_home, failed = box.json("history")
    assert (approved["summary"], approved["result"], approved["source"]) == (
        "Bash: git push --force",
        "approved",
        "phone",
    )
    assert at_home["why"] == "the mode is home"
    assert "can't reach" in failed["why"]
    assert len(box.run("history", "-n", "1").stdout.splitlines()) >= 3


def test_a_usage_error_is_one_line(box):
    assert "See `a4agent mode --help`" in error_of(box, "mode", "away")


def test_a_mistyped_command_gets_a_suggestion(box):
    assert "Did you mean 'status'?" in error_of(box, "stauts")
