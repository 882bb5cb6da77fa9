"""What holds for every kind of settings file."""

import errno
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from a4agent_cli.errors import Problem
from a4agent_cli.install import user_file
from a4agent_cli.store.home import Home
from tests.install.installers import (
    json_data,
    json_installer,
    ours,
    patch_installer,
    read,
    round_trip,
    toml_installer,
    write,
)

WINDOWS = sys.platform == "win32"
SAMPLES = {
    json_installer: '{\n\t// 中文\n\t"model": "通义"\n}\n',
    toml_installer: '# 中文\nmodel\t= "通义"\n',
    patch_installer: "# 中文\n- id: model\n  name: 通义\n",
}
INSTALL = """
import os, sys
from a4agent_cli.install import Hook
from a4agent_cli.install.json_hooks import JsonHooks
from a4agent_cli.store.home import Home
installer = JsonHooks(Home(), "claude", sys.argv[1], [Hook("Stop", "stop", {})], comments=True)
"""


@pytest.fixture(params=SAMPLES, ids=["json", "toml", "patch"])
def make(request):
    return request.param


@pytest.fixture
def text(make):
    return SAMPLES[make]


@pytest.fixture
def installer(make, home, file, text):
    write(file, text)
    return make(home, file)


def make_symlink(file, target):
    with suppress(OSError):
        file.symlink_to(target)
    if WINDOWS and not file.is_symlink():
        pytest.skip("Windows makes symlinks only in Developer Mode, and Wine not at all")


def on_save(monkeypatch, action):
    """Run `action` whenever a new version has been written, but is not yet in place."""
    monkeypatch.setattr(os, "fsync", lambda _: action())


def test_a_file_from_windows_keeps_its_bom_and_line_ends(installer, text):
    installed = round_trip(installer, "\ufeff" + text.replace("\n", "\r\n"))
    assert installed.startswith("\ufeff")
    assert installed.count("\n") == installed.count("\r\n")


def test_a_missing_final_newline_stays_missing(installer, text):
    assert not round_trip(installer, text.rstrip()).endswith("\n")


def test_an_edit_holds_both_versions(installer, file, text):
    assert installer.install()[0] == (str(file), text, read(file), "")


def test_a_file_that_we_created_is_private_and_removed_again(make, home, file):
    file = file.parent / "new" / file.name
    installer = make(home, file)
    assert installer.entries() == []
    assert installer.install()[0].before == ""
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 or WINDOWS  # where the profile's ACL protects it
    assert installer.uninstall()[0].after == ""
    assert not file.exists()


def test_a_dry_run_tells_the_edits_and_creates_nothing(make, home, box, file):
    installer = make(home, file.parent / "new" / file.name)
    before = sorted(box.root.rglob("*"))
    foretold = installer.install(dry_run=True)
    assert sorted(box.root.rglob("*")) == before
    assert installer.install() == foretold
    foretold = installer.uninstall(dry_run=True)
    assert ours(installer)
    assert installer.uninstall() == foretold


def test_nothing_is_written_when_nothing_changes(installer, box, file):
    assert installer.uninstall() == []
    assert not box.data.exists()
    installer.install()
    inode = file.stat().st_ino
    assert installer.install() == []
    assert file.stat().st_ino == inode


@pytest.mark.posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_the_mode_is_kept_and_nothing_is_left_beside_the_file(installer, file, mode):
    file.chmod(mode)
    installer.install()
    assert stat.S_IMODE(file.stat().st_mode) == mode
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.posix
def test_the_owner_is_kept(installer, file):
    for another in ((-1, [os.getgid(), *os.getgroups()][-1]), (1234, 1234)):  # as far as we may give it away
        with suppress(OSError):
            os.chown(file, *another)
    owner = file.stat().st_uid, file.stat().st_gid
    installer.install()
    assert (file.stat().st_uid, file.stat().st_gid) == owner


def test_a_symlink_stays_a_symlink(make, home, box, file, text):
    make_symlink(file, box.project / "dotfile")
    round_trip(make(home, file), text)
    assert file.is_symlink()


def test_a_dangling_symlink_dangles_again(make, home, box, file):
    make_symlink(file, box.project / "dotfile")
    make(home, file).install()
    assert "a4agent" in read(box.project / "dotfile")
    make(home, file).uninstall()
    assert file.is_symlink()
    assert not file.exists()


@pytest.mark.parametrize(
    "locked",
    [lambda file: file, pytest.param(lambda file: file.parent, marks=pytest.mark.posix)],
    ids=["file", "folder"],
)
def test_read_only_is_respected(installer, file, text, locked):
    locked(file).chmod(0o500)
    with pytest.raises(Problem) as refusal:
        installer.install()
    locked(file).chmod(0o700)
    assert f"{locked(file)} is read-only" in str(refusal.value)
    assert read(file) == text


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_another_encoding_is_refused(installer, box, file, text, encoding):
    file.write_bytes(text.encode(encoding))
    with pytest.raises(Problem, match=r"line \d is not UTF-8"):
        installer.install()
    assert file.read_bytes() == text.encode(encoding)
    assert not box.data.exists()


def test_a_huge_file_is_refused(installer, file, text):
    write(file, text + "\n" * 6_000_000)
    with pytest.raises(Problem, match="larger than 5 MB"):
        installer.install()


def test_a_folder_in_the_files_place_is_explained(make, home, file):
    file.mkdir()
    with pytest.raises(Problem, match="is a folder"):
        make(home, file).install()


def test_a_data_folder_with_spaces_quotes_and_chinese(make, box, file, text):
    not_on_windows = "" if WINDOWS else '"my" \\'
    home = Home(str(box.root / f"it's {not_on_windows} 数据 $x 🙂"))
    installer = make(home, file)
    round_trip(installer, text)
    installer.install()
    assert {Path(entry.argv[-1]) for entry in ours(installer)} == {Path(home.path)}


def test_a_data_folder_whose_name_is_not_text_is_refused(box, file):
    with pytest.raises(Problem, match="data folder is not UTF-8"):
        json_installer(Home(f"{box.root}/\udcff"), file).install()
    assert not file.exists()


def test_a_moved_data_folder_is_updated_in_place(make, installer, box, file, text):
    installer.install()
    count = len(ours(installer))
    moved = make(Home(str(box.root / "moved")), file)
    moved.install()
    assert [Path(entry.argv[-1]).name for entry in ours(moved)] == ["moved"] * count
    moved.uninstall()
    assert read(file) == text


def test_installs_at_once_add_our_entries_once(installer, file, text):
    (expected, *_) = installer.install(dry_run=True)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: installer.install(), range(4)))
    assert [edit for edits in results for edit in edits if edit.path == str(file)] == [expected]
    assert read(file) == expected.after


def test_what_the_engine_saves_in_between_is_kept(home, file, monkeypatch):
    write(file, "{}")
    on_save(monkeypatch, lambda: write(file, '{"theme": "dark"}'))
    json_installer(home, file).install()
    assert list(json_data(file)) == ["theme", "hooks"]


def test_an_engine_that_never_stops_saving_has_the_last_word(home, file, monkeypatch):
    write(file, "{}")
    on_save(monkeypatch, lambda: write(file, read(file) + " "))
    with pytest.raises(Problem, match="keeps rewriting"):
        json_installer(home, file).install()
    assert read(file) == "{}" + " " * user_file.ATTEMPTS


def test_a_full_disk_harms_nothing(installer, file, text, monkeypatch):
    def fail():
        raise OSError(errno.ENOSPC, "No space left on device")

    on_save(monkeypatch, fail)
    with pytest.raises(Problem, match="No space left"):
        installer.install()
    assert read(file) == text
    assert list(file.parent.iterdir()) == [file]


def test_a_crash_mid_write_harms_nothing_and_frees_the_lock(home, box, file):
    write(file, SAMPLES[json_installer])
    crash = INSTALL + "os.fsync = lambda _: os._exit(9); installer.install()"
    assert box.spawn([sys.executable, "-c", crash, file]).wait() == 9
    assert read(file) == SAMPLES[json_installer]
    assert json_installer(home, file).install()


def test_an_ascii_locale_changes_nothing(home, box, file):
    write(file, SAMPLES[json_installer])
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        box.spawn([sys.executable, "-c", INSTALL + "installer.install()", file], env=ascii_only).wait() == 0
    )
    assert json_installer(home, file).uninstall()
    assert read(file) == SAMPLES[json_installer]
