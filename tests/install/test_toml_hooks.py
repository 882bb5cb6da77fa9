import json
from random import Random

import pytest

from a4agent_cli.documents.toml_document import BEGIN, END
from a4agent_cli.errors import Problem
from a4agent_cli.install import Hook
from a4agent_cli.install.command import hook_argv, shell_line
from tests.install.installers import HOOKS, as_saved, ours, read, round_trip, toml_data, toml_installer, write
from tests.support.sandbox import PAYLOADS

THEIRS = {"hooks": [{"type": "command", "command": "say done"}]}


def their_group(event):
    return f'[[hooks.{event}]]\n[[hooks.{event}.hooks]]\ntype = "command"\ncommand = "say done"\n'


@pytest.fixture
def installer(home, file):
    return toml_installer(home, file)


def test_our_block_is_appended_between_the_markers_without_trust(installer, home, file):
    text = 'model = "x"\n\n' + their_group("Stop")
    write(file, text)
    installer.install()
    assert read(file).startswith(f"{text}\n{BEGIN}\n[[hooks.PermissionRequest]]\n")
    assert read(file).endswith(f"timeout = 30\n{END}\n")
    line = shell_line(hook_argv("stop", "codex", home), "native")
    hooks = toml_data(file)["hooks"]
    assert hooks["Stop"] == [THEIRS, {"hooks": [{"type": "command", "command": line, "timeout": 30}]}]
    assert hooks["PreToolUse"][0]["matcher"] == "ask|ask_async"
    assert "state" not in hooks


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# nothing yet",
        "[hooks]\n",
        "[hooks]\nStop = []\n",
        '[hooks]\nStop = [{ hooks = [{ type = "command", command = "say done" }] }] # mine\n',
        '[hooks]\nStop = [\n  { hooks = [{ type = "command", command = "say done" }] },\n]\n',
        'hooks.Stop = [{ hooks = [] }]\nmodel = "x"\n',
        their_group("Stop") + their_group("PreToolUse") + "[tui]\n" + their_group("Stop"),
        f'notes = """\n[[hooks.Stop]]\n{BEGIN}\n{END}\n# end"""\nratio = nan\ngrid = [\n  [1],\n]\n',
    ],
)
def test_any_layout_gets_valid_hooks_and_comes_back_unchanged(installer, file, text):
    write(file, round_trip(installer, text))
    hooks = toml_data(file)["hooks"]
    assert all("a4agent" in hooks[hook.event][-1]["hooks"][0]["command"] for hook in HOOKS)


@pytest.mark.parametrize("text", ["hooks = {}\n", "hooks = { Stop = [{ hooks = [] }] } # mine\n"])
def test_hooks_in_one_inline_table_come_back_but_for_their_spacing(installer, file, text):
    write(file, text)
    installer.install()
    assert set(toml_data(file)["hooks"]) == {hook.event for hook in HOOKS}
    installer.uninstall()
    assert read(file).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('model = "x"\n[tui\n', "line 2"),
        ("a = 1\na = 2\n", "not valid TOML"),
        ("[t]\na = 1\na = 2\n", "not valid TOML"),
        ("hooks = true\n", "hooks is not a set of keys"),
        ("[hooks.Stop]\n", "hooks.Stop is not a list"),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, "nested", id="nested"),
    ],
)
def test_a_file_that_we_cannot_edit_is_left_alone(installer, file, text, cause):
    write(file, text)
    with pytest.raises(Problem, match=cause):
        installer.install()
    assert read(file) == text


def test_what_the_engine_wrote_between_the_markers_outlives_upgrade_and_uninstall(installer, file):
    text = read(PAYLOADS / "codex/config.after-trust.toml")
    write(file, text)
    state = toml_data(file)["hooks"]["state"]
    installer.install()
    assert len(ours(installer)) == len(HOOKS)
    assert toml_data(file)["hooks"]["state"] == state
    installer.uninstall()
    theirs = text[: text.index(BEGIN)] + text[text.index("[hooks.state]") :]
    assert read(file) == theirs.replace(END + "\n", "")


def test_an_upgrade_changes_only_the_lines_that_differ(installer, home, file):
    installer.install()
    before = read(file)
    toml_installer(home, file, [*HOOKS[:2], Hook("Stop", "stop", {"timeout": 5, "async": True})]).install()
    assert read(file) == before.replace("timeout = 30\n", "timeout = 5\nasync = true\n")
    installer.install()
    assert read(file) == before


def test_events_come_and_go_inside_one_block(installer, home, file):
    write(file, 'model = "x"\n')
    toml_installer(home, file, HOOKS[1:]).install()
    toml_installer(home, file, HOOKS[:2]).install()
    assert [entry.event for entry in ours(installer)] == ["PreToolUse", "PermissionRequest"]
    assert read(file).count(BEGIN) == 1
    installer.uninstall()
    assert read(file) == 'model = "x"\n'


def test_a_group_after_ours_keeps_its_index_and_so_its_trust(installer, file):
    installer.install()
    write(file, read(file) + their_group("Stop"))
    installed = toml_data(file)
    for _ in range(2):
        installer.uninstall()
        assert toml_data(file) == {"hooks": {"Stop": [{"hooks": []}, THEIRS]}}
        installer.install()
        assert toml_data(file) == installed


def test_comments_in_and_below_our_tables_are_kept(installer, file):
    installer.install()
    write(file, read(file).replace("timeout = 30", "# inside\ntimeout = 30") + "# below\n[tui]\n")
    installer.uninstall()
    assert read(file) == "# inside\n# below\n[tui]\n"


@pytest.mark.parametrize("action", ["install", "uninstall"])
def test_entries_that_are_in_both_files_leave_the_hooks_file(installer, file, action):
    installer.install()
    sibling = file.with_name("hooks.json")
    old = {"hooks": [{"type": "command", "command": "a4agent hook stop"}]}
    write(sibling, json.dumps({"hooks": {"Stop": [old, THEIRS, old]}}))
    assert [entry.ours for entry in installer.entries()][-3:] == [True, False, True]
    assert getattr(installer, action)()[-1].path == str(sibling)
    assert json.loads(read(sibling)) == {"hooks": {"Stop": [{"hooks": []}, THEIRS]}}


@pytest.mark.parametrize("seed", range(6))
def test_a_fresh_install_joins_the_users_hooks_in_the_hooks_file_and_stays_there(installer, file, seed):
    sibling = file.with_name("hooks.json")
    text = as_saved(Random(seed), json.dumps({"hooks": {"Stop": [THEIRS]}}, indent=2) + "\n")
    write(sibling, text)
    assert [edit.path for edit in installer.install()] == [str(sibling)]
    assert len(ours(installer)) == len(HOOKS)
    assert not file.exists()

    write(file, their_group("Stop"))
    assert installer.install() == []
    installer.uninstall()
    assert read(sibling) == text


def test_entries_in_the_config_stay_there_when_a_hooks_file_appears(installer, file):
    installer.install()
    write(file.with_name("hooks.json"), json.dumps({"hooks": {"Stop": [THEIRS]}}))
    assert installer.install() == []


@pytest.mark.parametrize("text", ["{", "{}", "// mine\n" + json.dumps({"hooks": {"Stop": [THEIRS]}})])
def test_a_hooks_file_that_runs_nothing_is_not_in_the_way(installer, file, text):
    write(file.with_name("hooks.json"), text)
    round_trip(installer, 'model = "x"\n')


@pytest.mark.parametrize(
    ("features", "switch"),
    [
        ("", ""),
        ("hooks = false", "features.hooks"),
        ("codex_hooks = false", "features.codex_hooks"),
        ("codex_hooks = false\nhooks = true", ""),
    ],
)
def test_the_feature_switch_is_reported(installer, file, features, switch):
    write(file, f"[features]\n{features}\n")
    assert installer.switched_off() == switch


def random_config(random):
    top = ['model = "通义"  # why\n', "notes = '''\n[tui]\n\n# no comment\n'''\n", "a.b = [\n\t1, # one\n]\n"]
    tables = [
        *map(their_group, ["Stop", "Stop", "PreToolUse", "SessionStart"]),
        '[hooks.state."/c.toml:stop:0:0"]\ntrusted_hash = "sha256:0"\n',
        '  [projects."/我的 项目"] # mine\n\ttrust_level = "trusted"\n',
        "[tui]\n",
    ]
    parts = random.sample(top, random.randrange(4)) + random.sample(tables, random.randrange(6))
    return as_saved(random, "".join(part + random.choice(["", "\n", "\n\n", "# [注释]\n"]) for part in parts))


@pytest.mark.parametrize("seed", range(4))
def test_uninstall_after_install_returns_any_file_unchanged(installer, file, seed):
    random = Random(seed)
    for _ in range(12):
        write(file, round_trip(installer, random_config(random)))
        assert toml_data(file)["hooks"]["Stop"][-1]["hooks"][0]["timeout"] == 30
