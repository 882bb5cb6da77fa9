"""Break one thing, and doctor prints its fix."""

import json

import pytest

from tests.support.ntfy import closed
from tests.support.waiting import free_port

TOPIC = "a4ag-" + "7" * 32
INSTALL = "a4agent install-hooks --engine claude"


def finding(box, check, **options):
    result = box.run("doctor", "--json", check=False, **options)
    report = json.loads(result.stdout)
    assert result.returncode == any(each["status"] == "broken" for each in report["checks"])
    (found,) = (each for each in report["checks"] if each["check"] == check)
    return found["status"], f"{found['detail']} | {found['fix']}"


def expect(box, check, status, *words, **options):
    found_status, text = finding(box, check, **options)
    assert found_status == status, text
    assert all(word in text for word in words), text


@pytest.fixture
def edit_claude(box, phone):
    box.run("install-hooks", "--engine", "claude")
    file = box.root / ".claude/settings.json"

    def edit(change):
        settings = json.loads(file.read_bytes())
        change(settings, settings["hooks"]["PermissionRequest"])
        file.write_text(json.dumps(settings))

    return edit


def test_with_nothing_broken_it_exits_0(box, edit_claude):
    assert "ok       claude: joined" in box.run("doctor").stdout


def test_config(box, phone):
    box.configure(topic="short")
    expect(box, "config", "warning", "a4agent topic reset")
    box.configure(enabled=False)
    expect(box, "config", "broken", "a4agent setup")
    box.configure(enabled="perhaps")
    expect(box, "config", "broken", "a4agent config unset enabled")


@pytest.mark.posix
def test_a_data_folder_that_others_can_read(box, phone):
    box.data.chmod(0o755)
    expect(box, "config", "broken", "chmod 700")


def test_server(box, phone):
    box.configure(server=f"http://127.0.0.1:{free_port()}")
    expect(box, "server", "broken", "can't reach", "config set server")


def test_address(box, phone):
    expect(box, "address", "warning", "a phone can't reach", "config set server")


def test_proxy(box, link):
    box.configure(server="http://ntfy.invalid")
    expect(box, "proxy", "warning", f"config set proxy {link.url}", env={"HTTP_PROXY": link.url})
    box.configure(proxy=f"http://me:hunter2@127.0.0.1:{free_port()}")
    expect(box, "proxy", "broken", "me:***@", "a4agent config unset proxy")


def test_token_and_buttons(box, own_server, subscribe):
    server, token = closed(own_server, TOPIC)
    subscribe(server, topic=TOPIC)
    expect(box, "token", "broken", "none is set", "config set token -")
    box.configure(token="tk_" + "x" * 29)
    expect(box, "token", "broken", "does not accept", "config set token -")
    box.configure(token=token)
    expect(box, "buttons", "ok")
    server.admin("access", "--reset", "everyone")
    expect(box, "buttons", "broken", "ntfy access everyone")
    box.configure(topic="another-topic")
    expect(box, "token", "broken", "ntfy access USER")


def test_quota(box, own_server, subscribe):
    phone = subscribe(own_server(limited=True, visitor_message_daily_limit=5))
    for _ in range(5):
        phone.type("filler")
    expect(box, "quota", "broken", "0 of 5", "until 08:00", env={"TZ": "CST-8"})


def test_an_engine_that_is_not_joined(box, phone):
    expect(box, "engines", "warning", "install-hooks")
    (box.root / ".claude").mkdir()
    expect(box, "claude", "broken", "not joined", INSTALL)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda _, groups: groups[0]["hooks"][0].update(command="/gone/a4agent hook permission"),
            "does not run",
        ),
        (lambda _, groups: groups[0]["hooks"][0].update(timeout=60), "too short"),
        (lambda _, groups: groups.append(groups[0]), "twice"),
        (lambda settings, _: settings["hooks"].pop("Stop"), "incomplete"),
    ],
)
def test_a_damaged_entry_is_mended_by_the_fix(box, edit_claude, change, cause):
    edit_claude(change)
    expect(box, "claude", "broken", cause, INSTALL)
    box.run(*INSTALL.split()[1:])
    expect(box, "claude", "ok")


@pytest.mark.posix
def test_an_entry_is_run_through_the_engines_shell(box, edit_claude):
    def break_the_quoting(_, groups):
        groups[0]["hooks"][0]["command"] += ' --home "${"'

    edit_claude(lambda settings, groups: settings.update(hooks={"PermissionRequest": groups}))
    edit_claude(break_the_quoting)
    expect(box, "claude", "broken", "does not run")


def test_status_names_the_upgrade_step_while_it_is_due(box, edit_claude):
    edit_claude(lambda settings, _: settings["hooks"].pop("PostToolBatch"))
    assert f"Update its hooks: {INSTALL}" in box.run("status").stdout
    expect(box, "claude", "broken", "earlier version", INSTALL)
    box.run("install-hooks")
    assert "Update" not in box.run("status").stdout


def test_hooks_that_are_disabled(box, edit_claude):
    edit_claude(lambda settings, _: settings.update(disableAllHooks=True))
    expect(box, "claude", "broken", "remove disableAllHooks")


def test_another_notifier(box, edit_claude):
    edit_claude(lambda _, groups: groups.append({"hooks": [{"type": "command", "command": "a4phone hook"}]}))
    expect(box, "claude", "warning", "a4phone", "remove it")


def test_codex_that_has_not_trusted_the_hooks(box, phone):
    box.run("install-hooks", "--engine", "codex")
    expect(box, "codex", "broken", "Trust all")


def test_an_opencode_server_that_cannot_be_reached(box, phone):
    box.run("install-hooks", "--engine", "opencode")
    expect(box, "opencode", "ok")
    (box.data / "opencode.json").write_text(json.dumps({"url": f"http://127.0.0.1:{free_port()}"}))
    expect(box, "opencode", "broken", "can't be reached", "a4agent opencode connect")


def test_daemon(box, phone):
    expect(box, "daemon", "warning", "a4agent daemon start")
    box.configure(reply__enabled=True)
    expect(box, "daemon", "broken", "a4agent daemon start")
    box.daemon()
    expect(box, "daemon", "warning", "a4agent daemon autostart on", env={"DISPLAY": ":7"})


@pytest.mark.linux
def test_it_does_not_advise_an_autostart_that_setup_calls_impossible(box, phone):
    box.daemon()
    refusal = box.run("daemon", "autostart", "on", check=False).stderr
    assert finding(box, "daemon")[1].endswith(refusal.removeprefix("a4agent: ").strip())


@pytest.mark.linux
def test_banners_and_presence_with_no_screen(box, phone):
    box.configure(hook__mode="auto")
    expect(box, "banners", "warning", "config set desktop false")
    expect(box, "presence", "warning", "a4agent mode out")
