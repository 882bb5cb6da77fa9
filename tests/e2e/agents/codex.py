from tests.e2e.agents import KEY, Agent
from tests.e2e.model import call
from tests.e2e.terminal import Terminal
from tests.support.waiting import until


class Codex(Agent):
    engine, app = "codex", "Codex"
    before_prompt = ("--no-daemon",)  # its daemon would copy 400 MB into the sandbox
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

    def join(self):
        super().join()
        self.trust()

    def trust(self):
        terminal = Terminal(self.box, "codex", "--no-daemon")
        terminal.sees("Hooks need review")
        terminal.press("2", "Enter")  # Trust all and continue
        until(lambda: "trusted_hash" in (self.box.root / ".codex/config.toml").read_text(), terminal.screen)
        terminal.close()

    def touch(self, name):
        escalation = {"sandbox_permissions": "require_escalated", "justification": "It has to write."}
        return call("exec_command", cmd=f"touch {name}", **escalation)

    def ask(self, question, *options):
        return call("request_user_input_async", questions=[{"title": question, "options": options}])
