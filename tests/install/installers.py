"""Installers as the engines set them up, and readers of their files that share no code with them."""

import json
import sys
from pathlib import Path

import yaml

from a4agent_cli.install import Hook
from a4agent_cli.install.cordis_patch import CordisPatch
from a4agent_cli.install.json_hooks import JsonHooks
from a4agent_cli.install.toml_hooks import TomlHooks

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # pytest brings it

HOOKS = [
    Hook("PermissionRequest", "permission", {"timeout": 86400}),
    Hook("PreToolUse", "question", {"timeout": 86400}, matcher="ask|ask_async"),
    Hook("Stop", "stop", {"timeout": 30}),
]


def json_installer(home, file, hooks=HOOKS, comments=True, **options):
    return JsonHooks(home, "claude", str(file), hooks, comments=comments, **options)


def gated_installer(home, file):
    return json_installer(home, file, at=("hooks", "events"), enable=("hooks", "enabled"), shell="none")


def toml_installer(home, file, hooks=HOOKS):
    return TomlHooks(home, "codex", str(file), hooks)


def patch_installer(home, file, source="export function apply() {}\n"):
    plugin = Path.home() / "bridge.mjs"
    plugin.write_bytes(source.encode())
    return CordisPatch(home, "dsh", str(file), str(plugin))


def write(file, text):
    file.write_bytes(text.encode())


def read(file):
    return file.read_bytes().decode()


def json_data(file):
    return json.loads(file.read_bytes())


def toml_data(file):
    return tomllib.loads(read(file).removeprefix("\ufeff"))


def yaml_data(file):
    return yaml.load(read(file), yaml.BaseLoader)


def ours(installer):
    return [entry for entry in installer.entries() if entry.ours]


def round_trip(installer, text):
    """Install into `text`, then uninstall. Returns what was in the file in between."""
    file = Path(installer.path)
    write(file, text)
    assert installer.uninstall() == []
    assert installer.install()
    installed = read(file)
    assert ours(installer)
    assert installer.install() == []
    assert installer.uninstall()
    assert read(file) == text
    return installed


def as_saved(random, text):
    """`text` as one editor or another would save it."""
    if random.random() < 0.3:
        text = text.removesuffix("\n")
    if random.random() < 0.3:
        text = text.replace("\n", "\r\n")
    return random.choice(["", "", "\ufeff"]) + text
