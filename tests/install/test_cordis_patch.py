from pathlib import Path
from random import Random

import pytest

from a4agent_cli.errors import Problem
from a4agent_cli.install.command import launcher
from tests.install.installers import as_saved, patch_installer, read, round_trip, write, yaml_data

SHARED = """\
- insert:
    - id: first
{}    # about the last
    - id: last
      key: !!js process.env.KEY
"""


@pytest.fixture
def installer(home, file):
    return patch_installer(home, file)


def test_a_copy_of_the_plugin_is_mounted_with_the_hook_command(installer, home, file):
    _, copied = installer.install()
    copy = Path(copied.path)
    assert copy.is_relative_to(home.path)
    assert read(copy) == "export function apply() {}\n"
    config = {"command": [*launcher(), "hook"], "args": ["--engine", "dsh", "--home", home.path]}
    assert yaml_data(file) == [{"insert": [{"id": "a4agent", "name": copy.as_uri(), "config": config}]}]
    installer.uninstall()
    assert not copy.exists()


def test_a_new_plugin_refreshes_the_copy_alone(installer, home, file):
    installer.install()
    (edit,) = patch_installer(home, file, "// new\n").install()
    assert read(Path(edit.path)) == "// new\n"


def test_leaving_one_patch_file_keeps_the_plugin_of_another(installer, home, file):
    _, copied = patch_installer(home, file.with_name("other")).install()
    round_trip(installer, "[]\n")
    assert Path(copied.path).exists()


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        "# none yet\n[] # really\n",
        "--- []\n",
        "[\n]\n",
        '[{"id": "a"}]\n',
        "[\n  {id: a}, # why\n]\n",
        "---\n  - id: a\n...\n",
        "- id: a\n  text: |+\n    - no item\n\n",
        "- &base {id: a}\n- *base\n",
    ],
)
def test_any_list_gets_our_patch_and_comes_back_unchanged(installer, file, text):
    write(file, round_trip(installer, text))
    assert yaml_data(file)[-1]["insert"][0]["id"] == "a4agent"


@pytest.mark.parametrize("text", ["", "# none yet\n"])
def test_a_file_with_no_list_would_stop_the_engine_so_an_empty_list_stays(installer, file, text):
    write(file, text)
    installer.install()
    installer.uninstall()
    assert read(file) == text + "[]\n"


def test_a_file_that_we_created_stays_once_the_user_has_written_in_it(installer, file):
    installer.install()
    write(file, read(file) + "# mine\n- id: a\n")
    installer.uninstall()
    assert read(file) == "# mine\n- id: a\n"


def test_in_a_shared_list_only_our_item_is_replaced_and_removed(installer, file):
    write(file, SHARED.format("    - id: a4agent\n      name: old\n") + "- insert: [{id: a4agent}]\n")
    installer.install()
    assert [entry.options["id"] for entry in installer.entries()] == ["first", "a4agent", "last"]
    assert [entry.ours for entry in installer.entries()] == [False, True, False]
    assert installer.entries()[1].options["name"].startswith("file:")
    installer.uninstall()
    assert read(file) == SHARED.format("")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- id: a\n b: [\n", "line 2"),
        ("- a\n---\n- b\n", "not valid YAML"),
        ("- \0\n", "not valid YAML"),
        ("id: a\n", "YAML list"),
        ("- id: a\n  id: b\n", "'id' twice"),
        ("&loop [*loop]\n", "nested too deeply"),
    ],
)
def test_a_file_that_we_cannot_edit_is_left_alone(installer, box, file, text, cause):
    write(file, text)
    with pytest.raises(Problem, match=cause):
        installer.install()
    assert read(file) == text
    assert not box.data.exists()


def test_a_patch_that_disables_us_is_reported_and_kept(installer, file):
    installer.install()
    assert installer.switched_off() == ""
    write(file, read(file) + "- id: a4agent\n  disabled: true\n")
    assert installer.install() == []
    assert installer.switched_off() == "disabled"


def random_patches(random):
    patches = [
        SHARED.format(""),
        "- id: model  # why\n  config: {name: 通义}\n",
        "- id: prompt\n  text: |\n    - id: a4agent\n    # no comment\n",
        "-\n  id: gate\n  disabled: !!js |\n    !process.env.X\n",
        "- insert: [{id: inline}]\n",
    ]
    chosen = random.sample(patches, random.randrange(5)) or ["[]\n"]
    text = "".join(patch + random.choice(["", "\n", "# - 注释\n"]) for patch in chosen)
    indent = random.choice(["", "", "  "])
    lines = "".join(indent + line for line in text.splitlines(keepends=True))
    return as_saved(random, random.choice(["", "---\n", "# mine\n\n"]) + lines)


@pytest.mark.parametrize("seed", range(4))
def test_uninstall_after_install_returns_any_file_unchanged(installer, seed):
    random = Random(seed)
    for _ in range(10):
        round_trip(installer, random_patches(random))
