from tests.e2e.agents import KEY, Agent, query
from tests.e2e.model import call
from tests.e2e.terminal import Terminal


class Kimi(Agent):
    engine, app = "kimi", "Kimi Code"
    dialog = "Approve once"
    CONFIG = """\
default_model = "scripted"
telemetry = false

[providers.scripted]
type = "openai"
base_url = "{url}"
api_key = "{key}"

[models.scripted]
provider = "scripted"
model = "scripted"
max_context_size = 200000
"""

    def set_up(self):
        self.write(".kimi-code/config.toml", self.CONFIG.format(url=self.model.url, key=KEY))

    def in_terminal(self, prompt, *flags):
        terminal = Terminal(self.box, "kimi", *flags)
        terminal.sees("Trust this project?")
        terminal.press("Enter")
        terminal.sees("No session yet")
        terminal.submit(prompt)
        return terminal

    def ask(self, question, *options):
        asked = query(question, *options)
        asked["multi_select"] = asked.pop("multiSelect")
        return call("AskUserQuestion", questions=[asked])
