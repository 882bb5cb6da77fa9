"""How Codex is joined, run and steered."""

from a4agent_cli.engines.codex import cli, control, files
from a4agent_cli.engines.codex.hook_format import HOOK_FORMAT
from a4agent_cli.engines.definition import Engine, Headless
from a4agent_cli.install import Hook, Installer
from a4agent_cli.store.home import Home

# Any change here makes Codex ask every user for trust again.
HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": 86400}),
    Hook("PreToolUse", "question", {"timeout": 86400}, "request_user_input|request_user_input_async"),
    Hook("Stop", "stop", {"timeout": 30}),  # not async, which `codex exec` would not wait for
    Hook("Interrupt", "stop", {"timeout": 3}),
    Hook("PostModelRequest", "model", {"timeout": 10}),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    Hook("PostToolUse", "activity", {"timeout": 10}),
)


def _installer(home: Home) -> Installer:
    from a4agent_cli.install.toml_hooks import TomlHooks

    return TomlHooks(home, "codex", files.path("config.toml"), HOOKS)


ENGINE = Engine(
    "codex",
    "Codex",
    program="codex",
    folder=files.FOLDER,
    installer=_installer,
    hooks=HOOKS,
    hook_format=HOOK_FORMAT,
    headless=Headless(cli.launch, cli.read),
    send_reply=control.send_reply,
    stop=control.stop,
    state=control.state,
    next_step=cli.TRUST_STEP,
    diagnose=cli.diagnose,
)
