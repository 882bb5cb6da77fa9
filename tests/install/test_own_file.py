import json
import re
from pathlib import Path

import pytest

from a4agent_cli import engines
from a4agent_cli.errors import Problem
from a4agent_cli.install.command import hook_argv
from a4agent_cli.store.home import Home
from tests.install.installers import read, write

with_own_files = pytest.mark.parametrize(
    "engine", [engines.get("copilot"), engines.get("pi")], ids=lambda each: each.id
)


@with_own_files
def test_what_is_installed_needs_no_other_file_and_goes_without_a_trace(box, engine):
    home = Home(str(box.root / "it's a 数据 $folder `x`"))
    installer = engine.installer(home)
    for edit in installer.install():
        assert not re.search(r"from '\.", read(Path(edit.path)))
    assert all(entry.ours and Path(entry.argv[-1]) == Path(home.path) for entry in installer.entries())
    installer.uninstall()
    assert [
        path.name for path in Path(engine.folder()).rglob("*") if path.name not in ("hooks", "extensions")
    ] == []


@with_own_files
def test_a_copy_from_another_installation_is_brought_up_to_date(box, home, engine):
    engine.installer(Home(str(box.root / "other"))).install()
    installer = engine.installer(home)
    assert installer.install()
    assert {Path(entry.argv[-1]) for entry in installer.entries()} == {Path(home.path)}


@with_own_files
def test_a_checkout_with_other_line_endings_is_still_ours(home, engine):
    installer = engine.installer(home)
    for edit in installer.install():
        write(Path(edit.path), "\ufeff" + edit.after.replace("\n", "\r\n"))
    assert installer.install() == []
    assert installer.uninstall()


@with_own_files
def test_a_file_of_that_name_that_we_did_not_write_is_left_alone(home, engine):
    installer = engine.installer(home)
    file = Path(installer.path)
    file.parent.mkdir(parents=True)
    write(file, "{}")
    with pytest.raises(Problem, match="did not write"):
        installer.install()
    assert installer.uninstall() == []
    assert [path for path in Path(engine.folder()).rglob("*") if path.is_file()] == [file]
    assert read(file) == "{}"


def test_a_hook_that_the_user_added_to_our_file_is_not_lost(home):
    installer = engines.get("copilot").installer(home)
    installer.install()
    file = Path(installer.path)
    settings = json.loads(read(file))
    settings["hooks"]["agentStop"].append({"type": "command", "bash": "say done"})
    write(file, json.dumps(settings))
    for change in (installer.install, installer.uninstall):
        with pytest.raises(Problem, match="did not write"):
            change()
    assert json.loads(read(file)) == settings


@pytest.mark.posix
def test_copilot_denies_no_call_once_the_package_is_gone(box, home):
    installer = engines.get("copilot").installer(home)
    installer.install()
    (handler,) = json.loads(read(Path(installer.path)))["hooks"]["preToolUse"]
    gone = handler["command"].replace(hook_argv("question", "copilot", home)[0], "/gone/python")
    assert box.spawn(["/bin/sh", "-c", gone]).wait() == 0
