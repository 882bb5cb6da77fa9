import json
import os
import site
import subprocess
import sys

import pytest

from a4agent_cli.install import command
from a4agent_cli.install.command import hook_argv, is_ours, launcher, shell_line, split_line

AWKWARD = ["two words", "it's", 'a "b"', "中文 目录", "$HOME `id` *", "a;b & (c)", "#1", "back\\slash"]


@pytest.mark.parametrize(
    "line",
    [
        "a4agent hook stop",
        "~/.local/bin/a4agent hook stop --engine claude",
        "'/opt/R&D (new)/a4agent' hook stop",
        r'"C:\Program Files\Python\Scripts\A4Agent.EXE" hook stop',
        "/venv/bin/python3.12 -E /venv/bin/a4agent hook stop",
        "python -X utf8 -I -m a4agent_cli hook stop",
        "C:/Python/python.exe -E -P -m a4agent_cli hook stop",
    ],
)
def test_our_command_is_known_in_every_form(line):
    assert is_ours(split_line(line, "bash"))


@pytest.mark.parametrize(
    "line",
    [
        "",
        "python",
        "~/src/a4agent/hooks/lint.sh",
        "~/src/a4agent/lint.sh hook",
        "echo a4agent hook",
        "a4agent status hook",
        "not-a4agent hook stop",
        "pytest a4agent hook",
        "python -m other hook",
        "python -c a4agent hook",
        "a4agent hook stop && say done",
        "a4agent hook stop;say done",
        "a4agent hook stop|tee log",
        "a4agent hook stop\nsay done",
        "a4agent hook 'stop",
    ],
)
def test_other_commands_are_not_ours(line):
    assert not is_ours(split_line(line, "bash"))


@pytest.mark.posix
def test_the_shell_gets_awkward_paths_back_whole():
    argv = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *AWKWARD]
    line = shell_line(argv, "native")
    assert json.loads(subprocess.check_output(["/bin/sh", "-c", line])) == AWKWARD
    assert split_line(line, "native") == argv


@pytest.mark.parametrize(
    ("shell", "python", "quoted"),
    [
        ("bash", r"C:\Py\python.exe", "C:/Py/python.exe"),
        ("bash", r"C:\Program Files\python.exe", "C:/Program' 'Files/python.exe"),
        ("bash", r"C:\张三\O'Neil’s $x\python.exe", """C:/张三/O"'"Neil"’"s' $'x/python.exe"""),
        ("native", r"C:\用户\python.exe", "C:/用户/python.exe"),
        ("native", r"C:\Program Files\python.exe", "& 'C:/Program Files/python.exe'"),
        ("native", r"C:\O'Neil’s $x\python.exe", "& 'C:/O''Neil’’s $x/python.exe'"),
    ],
)
def test_quoting_on_windows(monkeypatch, shell, python, quoted):
    monkeypatch.setattr(command, "WINDOWS", True)
    rest = ["-I", "-m", "a4agent_cli", "hook"]
    line = shell_line([python, *rest], shell)
    assert line == f"{quoted} -I -m a4agent_cli hook"
    assert split_line(line, shell) == [python.replace("\\", "/"), *rest]


def test_the_hook_names_its_engine_and_data_folder(home):
    argv = hook_argv("stop", "codex", home)
    assert argv == [*launcher(), "hook", "stop", "--engine", "codex", "--home", home.path]
    assert argv[0] == sys.executable
    assert is_ours(argv)


def test_a_project_cannot_put_its_own_code_in_our_place(box):
    for module in ("a4agent_cli.py", "sitecustomize.py"):
        (box.project / module).write_text("print('planted')")
    process = box.spawn([*launcher(), "hook", "stop"], env={"PYTHONPATH": str(box.project)})
    assert "planted" not in process.communicate()[0]


@pytest.mark.parametrize("version", [(3, 10), (3, 11)])
def test_an_installation_for_one_user_keeps_its_packages_in_view(box, home, monkeypatch, version):
    record = box.root / "local/lib/a4agent-1.0.dist-info/RECORD"
    script = box.root / "local/bin/a4agent"
    for file, text in ((record, "../bin/a4agent,,\n"), (script, "")):
        file.parent.mkdir(parents=True)
        file.write_text(text)
    monkeypatch.setattr(site, "ENABLE_USER_SITE", True)
    monkeypatch.setattr(site, "USER_SITE", os.fspath(record.parents[1]))
    monkeypatch.setattr(sys, "version_info", version)
    assert launcher()[1:] == ["-E", *([str(script)] if version < (3, 11) else ["-P", "-m", "a4agent_cli"])]
    assert is_ours(hook_argv("stop", "codex", home))
