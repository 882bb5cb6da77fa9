from tests.e2e.agents import KEY, Agent
from tests.e2e.model import call


class Pi(Agent):
    engine, app = "pi", "pi"

    def set_up(self):
        self.box.env["PI_OFFLINE"] = "1"
        provider = {
            "baseUrl": self.model.url,
            "api": "openai-completions",
            "apiKey": KEY,
            "models": [{"id": "scripted"}],
        }
        self.write(".pi/agent/models.json", {"providers": {"scripted": provider}})
        self.write(".pi/agent/settings.json", {"defaultProvider": "scripted", "defaultModel": "scripted"})

    def look(self):
        return call("bash", command="true")

    def touch(self, name):
        return call("bash", command=f"touch {name}")
