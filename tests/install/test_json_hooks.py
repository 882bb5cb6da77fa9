import json
import subprocess
from random import Random

import pytest

from a4agent_cli.documents.json_document import JsonDocument
from a4agent_cli.errors import Problem
from a4agent_cli.install import Hook, command
from a4agent_cli.install.results import Entry
from a4agent_cli.store.home import Home
from tests.install.installers import (
    HOOKS,
    as_saved,
    gated_installer,
    json_data,
    json_installer,
    read,
    round_trip,
    write,
)

THEIRS = {"type": "command", "command": "~/src/a4agent/hooks/lint.sh"}
OLD = {"type": "command", "command": "/old/a4agent hook stop", "async": True}


@pytest.fixture
def installer(home, file):
    return json_installer(home, file)


@pytest.mark.parametrize("indent", [None, 2, 4, "\t"])
@pytest.mark.parametrize("hooks", [{}, {"Stop": []}, {"Stop": [{"hooks": [THEIRS]}]}])
def test_our_entries_are_laid_out_like_the_rest(installer, indent, hooks):
    installed = round_trip(installer, json.dumps({"hooks": hooks, "model": "opus"}, indent=indent))
    assert installed == json.dumps(json.loads(installed), indent=indent, ensure_ascii=False)


def test_our_groups_follow_the_users(installer, home, file):
    write(file, json.dumps({"hooks": {"PreToolUse": [{"hooks": [THEIRS]}]}}))
    installer.install()
    line = command.shell_line(command.hook_argv("question", "claude", home), "bash")
    assert json_data(file)["hooks"]["PreToolUse"] == [
        {"hooks": [THEIRS]},
        {"matcher": "ask|ask_async", "hooks": [{"type": "command", "command": line, "timeout": 86400}]},
    ]


@pytest.mark.posix
def test_the_installed_line_runs_from_an_awkward_path(box, file, monkeypatch):
    program = file.parent / "a4agent"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    program.chmod(0o700)
    monkeypatch.setattr(command, "launcher", lambda: [str(program)])
    home = Home(str(box.root / 'my "data" $HOME 数据'))
    json_installer(home, file).install()
    line = json_data(file)["hooks"]["Stop"][0]["hooks"][0]["command"]
    words = subprocess.check_output(["/bin/sh", "-c", line]).decode().splitlines()
    assert words == ["hook", "stop", "--engine", "claude", "--home", home.path]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n",
        "{}",
        "// nothing yet",
        "{ /* nothing yet */ }",
        '{\n  "hooks": { // none\n  }\n}\n',
        '{"a": 1 // why\n}',
        '{"url": "http://x/*", "big": 1e+21, "lone": "\\ud800"} // end',
        '{"\\u0068ooks": {"Other": 1, "Stop": [null, {"hooks": 2}, {"hooks": [3, {}]}]}}',
    ],
)
def test_unusual_files_come_back_unchanged(installer, text):
    round_trip(installer, text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n/* a\nb */\n"a": 1\n"b": 2}', "line 5"),
        ('{"a": 1,}', "not valid JSON"),
        ('{"a": NaN}', "not valid JSON"),
        ("{} {}", "not valid JSON"),
        ("oops", "not valid JSON"),
        ("{\0}\0", "not valid JSON"),
        ("[]", "JSON object"),
        ('{"hooks": {}, "hooks": {}}', "'hooks' twice"),
        ('{"hooks": []}', "hooks is not a set of keys"),
        ('{"hooks": null}', "hooks is not a set of keys"),
        ('{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        pytest.param('{"a":' + "[" * 50_000 + "]" * 50_000 + "}", "nested too deeply", id="nested"),
    ],
)
def test_a_file_that_we_cannot_edit_is_left_alone(installer, file, text, cause):
    write(file, text)
    with pytest.raises(Problem, match=cause) as refusal:
        installer.install()
    assert str(file) in str(refusal.value)
    assert read(file) == text


def test_an_edit_that_goes_wrong_is_never_written(installer, file, monkeypatch):
    write(file, '{"model": "opus"}')
    monkeypatch.setattr(JsonDocument, "_text_with", lambda *_: "{}")
    with pytest.raises(Problem, match="can't edit safely"):
        installer.install()
    assert read(file) == '{"model": "opus"}'


def test_an_upgrade_keeps_our_place_and_drops_what_is_no_longer_wanted(home, file):
    groups = [{"hooks": [OLD, THEIRS]}, {"hooks": [OLD]}]
    write(file, json.dumps({"hooks": {"Notification": [{"hooks": [OLD]}], "Stop": groups}}))
    json_installer(home, file, [Hook("Stop", "stop", {"timeout": 5})]).install()
    line = command.shell_line(command.hook_argv("stop", "claude", home), "bash")
    new = {"type": "command", "command": line, "timeout": 5}
    assert json_data(file) == {"hooks": {"Stop": [{"hooks": [new, THEIRS]}]}}


def test_what_the_user_added_since_outlives_uninstall(installer, file):
    installer.install()
    settings = json_data(file)
    settings["hooks"]["Stop"].append({"hooks": [THEIRS]})
    write(file, json.dumps(settings, indent=2))
    installer.uninstall()
    assert read(file) == json.dumps({"hooks": {"Stop": [{"hooks": [THEIRS]}]}}, indent=2)


def test_a_comment_among_our_entries_outlives_them(installer, file):
    installer.install()
    write(file, read(file).replace('"Stop"', '// keep me\n"Stop"'))
    installer.uninstall()
    assert "// keep me\n" in read(file)
    assert installer.entries() == []


def test_a_line_comment_never_swallows_the_bracket_after_our_entry(installer, file):
    write(file, f'{{"a": 1, // why\n"hooks": {json.dumps({"Stop": [{"hooks": [OLD]}]})}}}')
    installer.uninstall()
    assert read(file) == '{"a": 1 // why\n}'


def test_entries_lists_everybodys_handlers(installer, file):
    write(file, json.dumps({"hooks": {"Stop": [{"hooks": [OLD, THEIRS, {"type": "http", "url": "u"}]}]}}))
    assert installer.entries() == [
        Entry("Stop", ["/old/a4agent", "hook", "stop"], {"async": True}, True, OLD["command"], "bash"),
        Entry("Stop", [THEIRS["command"]], {}, False, THEIRS["command"], "bash"),
        Entry("Stop", [], {"url": "u"}, False),
    ]


def test_the_off_switch_is_reported_and_left_as_it_is(installer, file):
    assert installer.switched_off() == ""
    write(file, '{"disableAllHooks": true}')
    installer.install()
    assert installer.switched_off() == "disableAllHooks"


def test_a_comment_that_the_engine_cannot_read_is_kept_and_reported(installer, home, file):
    write(file, "{\n  // mine\n}")
    strict = json_installer(home, file, comments=False)
    assert "the comment on line 2" in strict.install()[0].remark
    assert strict.switched_off() == "the comment on line 2"
    assert installer.switched_off() == ""


@pytest.mark.parametrize("text", ["{}", '{"hooks": {}}', '{"hooks": {"enabled": false, "events": {}}}'])
def test_hooks_are_switched_on_with_a_remark_and_off_again(home, file, text):
    write(file, text)
    installer = gated_installer(home, file)
    assert installer.switched_off() == "hooks.enabled"
    assert "wakes your own hooks" in installer.install()[0].remark
    assert installer.switched_off() == ""
    argv = command.hook_argv("stop", "claude", home)
    handler = {"type": "process", "command": argv[0], "args": argv[1:], "timeout": 30}
    assert json_data(file)["hooks"]["events"]["Stop"] == [{"hooks": [handler]}]
    assert "off again" in gated_installer(home, file).uninstall()[0].remark
    assert read(file) == text


def test_hooks_that_the_user_switched_on_stay_on(home, file):
    gated_installer(home, file).install()
    round_trip(gated_installer(home, file), '{"hooks": {"enabled": true}}')


def random_settings(random, events_at):
    def group():
        return {"matcher": "Bash", "hooks": [THEIRS] * random.randrange(3)}

    names = random.sample(["SessionStart", *(hook.event for hook in HOOKS)], random.randrange(4))
    hooks = {name: [group() for _ in range(random.randrange(3))] for name in names}
    members = [("hooks", events_at(hooks)), ("名字", 'a "b" // c'), ("env", {"X": [1e21, None, {}]})]
    settings = dict(random.sample(members, random.randrange(4)))
    separators = random.choice([(",", ":"), (",", ": "), (" , ", " : ")])
    indent = random.choice([None, 0, 2, 4, "\t"])
    text = json.dumps(settings, indent=indent, separators=separators, ensure_ascii=False)
    comments = ["", "", "", "", " // 注释 }", " /* ] */", "\n", "\n/* a,\n b */"]
    return as_saved(random, "".join(line + random.choice(comments) + "\n" for line in text.split("\n")))


@pytest.mark.parametrize("seed", range(4))
def test_uninstall_after_install_returns_any_file_unchanged(home, file, seed):
    random = Random(seed)
    for _ in range(15):
        round_trip(json_installer(home, file), random_settings(random, lambda events: events))
        round_trip(gated_installer(home, file), random_settings(random, lambda events: {"events": events}))
