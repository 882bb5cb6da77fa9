from tests.e2e.agents import KEY, Agent
from tests.e2e.model import call


class Copilot(Agent):
    """As it comes: only its hooks run."""

    engine, app = "copilot", "Copilot CLI"
    before_prompt = ("--interactive",)
    dialog = "Do you want to run this command?"

    def set_up(self):
        self.box.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "scripted",
        }
        self.write(".copilot/config.json", {"trustedFolders": [str(self.box.project)]})

    def touch(self, name):
        return call("bash", command=f"touch {name}", description="Create a file")

    def ask(self, question, *options):
        field = {"type": "string", "title": "Choice", "enum": options}
        return call("ask_user", message=question, requestedSchema={"properties": {"choice": field}})


class CopilotWithExtension(Copilot):
    """For a user who has switched experimental features on, and who consents when asked."""

    def in_terminal(self, prompt, *flags):
        terminal = super().in_terminal(prompt, "--experimental", *flags)
        terminal.sees('Extension "user:a4agent" wants elevated permissions')
        terminal.press("Enter")
        return terminal
