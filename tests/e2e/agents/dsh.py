import re

from tests.e2e.agents import KEY, Agent
from tests.e2e.browser import Tab
from tests.e2e.model import call
from tests.support.waiting import until


class Dsh(Agent):
    engine, app = "dsh", "dsh"

    def set_up(self):
        self.box.env |= {
            "DSH_HOME": str(self.box.root / ".dsh"),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_BASE_URL": self.model.url,
            "DEEPSEEK_API_KEY": KEY,
        }

    def open(self, prompt):
        return self.box.spawn(["dsh", "--profile", "headless", prompt])

    def go_on(self, session, prompt):
        self.open(prompt)

    def touch(self, name):
        escalation = {"sandbox_permissions": "danger-full-access", "justification": "It has to write."}
        return call("bash", command=f"touch {name}", description="Create a file", **escalation)


class DshWeb(Dsh):
    def join(self):
        super().join()
        self.serve()

    def serve(self):
        log = self.box.root / "web.log"
        with log.open("w") as file:
            self.box.spawn(["dsh", "web", "--no-open", "--port", "0"], stdout=file, stderr=file)
        address = until(lambda: re.search(r"(http://\S+token=\S+)\s", log.read_text()), log.read_text, 60)
        self.tab = Tab(address[1], self.cleanup)

    def open(self, prompt):
        return self.tab.start(self.box.project, prompt)

    def ask(self, question, *options):
        choices = [{"label": label} for label in options]
        return call(
            "ask_user_question", questions=[{"id": "first", "question": question, "options": choices}]
        )
