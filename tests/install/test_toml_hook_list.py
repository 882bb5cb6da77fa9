from random import Random

import pytest

from a4agent_cli.errors import Problem
from a4agent_cli.install import command
from a4agent_cli.install.toml_hook_list import TomlHookList
from tests.install.installers import HOOKS, as_saved, ours, read, round_trip, toml_data, write

MINE = '[[hooks]]\nevent = "Stop"  # why\ncommand = "say done"\n'
SECTIONS = [MINE, MINE, '[providers.lab]\napi_key = "通义"\n', '[models.m]\ntext = """\n[[hooks]]\n"""\n']


@pytest.fixture
def installer(home, file):
    return TomlHookList(home, "kimi", str(file), HOOKS)


def test_each_table_has_only_the_keys_that_the_engine_accepts(installer, file):
    installer.install()
    tables = toml_data(file)["hooks"]
    assert [table["event"] for table in tables] == [hook.event for hook in HOOKS]
    assert {key for table in tables for key in table} == {"event", "matcher", "command", "timeout"}
    installer.uninstall()
    assert not file.exists()


def test_an_older_set_is_replaced_and_the_users_hooks_stay(installer, home, file):
    write(file, MINE)
    TomlHookList(home, "kimi", str(file), HOOKS[:1]).install()
    write(file, read(file) + MINE)
    installer.install()
    assert [entry.ours for entry in installer.entries()] == [False, False, True, True, True]


@pytest.mark.parametrize("text", ["hooks = []\n", 'hooks = [{event = "Stop", command = "say done"}]\n'])
def test_an_inline_list_is_extended(installer, file, text):
    write(file, text)
    before = toml_data(file)
    installer.install()
    assert len(ours(installer)) == len(HOOKS)
    installer.uninstall()
    assert toml_data(file) == before


def test_a_file_whose_hooks_are_no_list_is_left_alone(installer, file):
    write(file, "[hooks]\nStop = 1\n")
    with pytest.raises(Problem, match="not a list"):
        installer.install()
    assert read(file) == "[hooks]\nStop = 1\n"


def test_on_windows_the_line_is_quoted_for_cmd(installer, file, monkeypatch):
    monkeypatch.setattr(command, "WINDOWS", True)
    monkeypatch.setattr(command, "launcher", lambda: ["C:\\A & B\\python.exe", "-m", "a4agent_cli"])
    installer.install()
    assert toml_data(file)["hooks"][0]["command"].startswith(
        '"C:/A & B/python.exe" "-m" "a4agent_cli" "hook"'
    )
    assert len(ours(installer)) == len(HOOKS)


def test_uninstall_after_install_returns_any_file_unchanged(installer):
    random = Random(1)
    for _ in range(15):
        sections = random.sample(SECTIONS, random.randrange(len(SECTIONS) + 1))
        text = "".join(each + random.choice(["", "\n", "# 注释\n"]) for each in sections)
        round_trip(installer, as_saved(random, 'default_model = "m"\n' + text))
