from tests.e2e.agents import KEY, Agent, query
from tests.e2e.model import call


class Gemini(Agent):
    engine, app = "gemini", "Gemini CLI"
    before_prompt = ("--prompt-interactive",)
    dialog = "Allow once"

    def set_up(self):
        self.box.env |= {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.model.url}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.write(".gemini/settings.json", settings)
        self.write(".gemini/trustedFolders.json", {str(self.box.project): "TRUST_FOLDER"})

    def touch(self, name):
        return call("run_shell_command", command=f"touch {name}", description="Create a file")

    def ask(self, question, *options):
        return call("ask_user", questions=[query(question, *options, type="choice")])
