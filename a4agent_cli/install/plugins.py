"""The JavaScript that runs inside an engine. What is installed is one file, which needs no other of ours."""

import json
import re
from pathlib import Path
from typing import Any

from a4agent_cli.documents import dig
from a4agent_cli.install.command import hook_flags, is_ours
from a4agent_cli.install.own_file import OwnFile
from a4agent_cli.install.results import Entry
from a4agent_cli.launcher import launcher
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

LOCAL_IMPORT = r"(?m)^import .* from '(\.\.?/.+)';\n"
HEADER = """\
// Written by `a4agent install-hooks`, which will overwrite any change.
const A4AGENT = {config};

"""


def source(plugin: str) -> str:
    """With each file of ours that it imports in the place of that import."""
    path = Path(plugin)
    text = path.read_text(encoding="utf-8")
    return re.sub(LOCAL_IMPORT, lambda found: (path.parent / found[1]).read_text(encoding="utf-8"), text)


def config(engine_id: str, home: Home) -> Json:
    """The hook's command line. Its kind goes between the two parts."""
    return {"command": [*launcher(), "hook"], "args": hook_flags(engine_id, home)}


def argv(installed_config: Any) -> list[str]:
    parts = (dig(installed_config, (key,)) for key in ("command", "args"))
    return [str(word) for part in parts if isinstance(part, list) for word in part]


def extension(home: Home, engine_id: str, path: str, plugin: str) -> OwnFile:
    """For an engine that gives a plugin no settings: the copy at `path` finds them in `A4AGENT`."""

    def write() -> str:
        return HEADER.format(config=json.dumps(config(engine_id, home))) + source(plugin)

    return OwnFile(path, write, _entries)


def _entries(text: str) -> list[Entry]:
    """A plugin chooses its own events, so none is named."""
    commands = (argv(json.loads(found)) for found in re.findall(r"(?m)^const A4AGENT = (.+);$", text))
    return [Entry("", command, {}, is_ours(command)) for command in commands]
