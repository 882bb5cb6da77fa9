from pathlib import Path

from tests.e2e.agents import KEY, Agent
from tests.e2e.model import call
from tests.e2e.terminal import Terminal
from tests.support import tools
from tests.support.waiting import until


class Codex(Agent):
    """Plain `codex`, whose threads run in a daemon that it starts."""

    engine, app = "codex", "Codex"
    CONFIG = """\
model = "gpt-6.2-sol"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 1

[projects."{project}"]
trust_level = "trusted"
"""

    def set_up(self):
        self.box.env["SCRIPTED_API_KEY"] = KEY
        self.write(".codex/config.toml", self.CONFIG.format(url=self.model.url, project=self.box.project))
        assert self.box.spawn(["git", "init"]).wait() == 0  # `codex exec` works only in a repository

        # The daemon would copy these 400 MB into the sandbox, and then keep them up to date.
        modules = Path(tools.program("codex")).parents[1]
        (manifest,) = modules.glob("@openai/codex-*/vendor/*/codex-package.json")
        installed = self.box.root / ".codex/packages/app-server-daemon/current"
        installed.parent.mkdir(parents=True)
        installed.symlink_to(manifest.parent)
        self.cleanup.callback(self.stop_daemon)

    def stop_daemon(self):
        """Also frees the name of its socket, which lies outside the sandbox."""
        if (self.box.root / ".codex/app-server-daemon/daemon.pid").exists():
            self.box.spawn(["codex", "app-server", "daemon", "stop"]).wait(60)

    def configure(self, *lines):
        """Add top-level settings."""
        config = self.box.root / ".codex/config.toml"
        config.write_text("\n".join([*lines, config.read_text()]))

    def join(self):
        super().join()
        self.trust()

    def trust(self):
        terminal = Terminal(self.box, "codex", "--no-daemon")
        terminal.sees("Hooks need review")
        terminal.press("2", "Enter")  # Trust all and continue
        until(lambda: "trusted_hash" in (self.box.root / ".codex/config.toml").read_text(), terminal.screen)
        terminal.close()

    def touch(self, name, **more):
        return self.shell(f"touch {name}", **more)

    def shell(self, command, **more):
        """A command that asks to leave the sandbox."""
        escalation = {"sandbox_permissions": "require_escalated", "justification": "It has to write."}
        return call("exec_command", cmd=command, **escalation, **more)

    def ask(self, question, *options):
        return call("request_user_input_async", questions=[{"title": question, "options": options}])


class CodexWithoutDaemon(Codex):
    """As under `--profile`, and in the editor extension and the desktop app."""

    before_prompt = ("--no-daemon",)
