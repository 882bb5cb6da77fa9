"""Each real engine, set up in the sandbox as a user without an account would, and joined to a4agent."""

import json
import re
import shutil
from contextlib import ExitStack, suppress

import httpx

from tests.e2e.browser import Tab
from tests.e2e.model import call
from tests.e2e.terminal import Terminal
from tests.support import tools
from tests.support.waiting import free_port, until

KEY = "dummy-key-for-the-scripted-model"

# Linked one by one, since a folder like /usr/bin may hold the developer's own engines.
UTILITIES = "sh bash env cat cut dirname git grep head mkdir ps sed sleep touch tr uname which"


def query(question, *labels, **more):
    options = [{"label": label, "description": f"Use {label}"} for label in labels]
    return {"question": question, "header": "Choice", "options": options, "multiSelect": False, **more}


class Agent:
    engine: str  # its id in a4agent, and the name of its program
    app: str
    pin = None  # its name in tools.PINNED, if that is another
    before_prompt = ()  # what its command line needs there
    question_tool = "AskUserQuestion"

    def __init__(self, box, model):
        self.box, self.model = box, model
        self.cleanup = ExitStack()
        for name in UTILITIES.split():
            (box.bin / name).symlink_to(shutil.which(name, path=tools.REAL_ENV["PATH"]))
        (box.bin / "node").symlink_to(tools.program("node"))
        (box.bin / self.engine).symlink_to(tools.program(self.pin or self.engine))
        box.env |= {"SHELL": str(box.bin / "bash"), "NO_PROXY": "127.0.0.1,localhost"}
        self.set_up()

    def set_up(self):
        raise NotImplementedError

    def join(self):
        self.box.run("install-hooks", "--engine", self.engine)

    def open(self, prompt, *flags):
        """Start a session the usual way."""
        return self.in_terminal(prompt, *flags)

    def in_terminal(self, prompt, *flags):
        return Terminal(self.box, self.engine, *flags, *self.before_prompt, prompt)

    def touch(self, name):
        """A tool call that needs the user's approval to create this file."""
        return call("Bash", command=f"touch {name}", description="Create a file")

    def ask(self, question, *options):
        """A tool call that asks the user to choose."""
        return call(self.question_tool, questions=[query(question, *options)])

    def made(self, name):
        return (self.box.project / name).exists()

    def write(self, path, content):
        file = self.box.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


class Claude(Agent):
    engine, app = "claude", "Claude Code"

    def set_up(self):
        self.box.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        past_first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.box.project): {"hasTrustDialogAccepted": True}},
        }
        self.write(".claude.json", past_first_run)
        self.write(".claude/settings.json", {"permissions": {"defaultMode": "default"}})  # auto rarely asks


class CodeBuddy(Agent):
    engine, app = "codebuddy", "CodeBuddy"

    def set_up(self):
        self.box.env |= {"CODEBUDDY_BASE_URL": self.model.url, "CODEBUDDY_API_KEY": KEY}
        self.write(".codebuddy/settings.json", {"trustedDirectories": [str(self.box.project)]})


class Qwen(Agent):
    engine, app = "qwen", "Qwen Code"
    before_prompt = ("--prompt-interactive",)
    question_tool = "ask_user_question"

    def set_up(self):
        self.box.env |= {"OPENAI_BASE_URL": self.model.url, "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "scripted"}
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "tools": {"approvalMode": "default"},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            # These two would use up the script with requests of their own.
            "memory": {"enableManagedAutoMemory": False},
            "ui": {"enableFollowupSuggestions": False},
        }
        self.write(".qwen/settings.json", settings)

    def touch(self, name):
        return call("run_shell_command", command=f"touch {name}", description="Create a file")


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

    def touch(self, name):
        escalation = {"sandbox_permissions": "danger-full-access", "justification": "It has to write."}
        return call("bash", command=f"touch {name}", description="Create a file", **escalation)


class DshWeb(Dsh):
    def join(self):
        super().join()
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


class OpenCode(Agent):
    """What the two lines share. The tests call the server as OpenCode's own terminal does."""

    engine, app = "opencode", "OpenCode"
    before_prompt = ("--prompt",)
    question_tool = "question"

    def set_up(self):
        self.box.env |= {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url, "apiKey": KEY},
            "models": {"model": {}},
        }
        config = {
            "model": "scripted/model",
            "provider": {"scripted": provider},
            "permission": {"bash": "ask"},
        }
        self.write(".config/opencode/opencode.json", config)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, auth=("opencode", KEY), trust_env=False, timeout=60)
        self.cleanup.enter_context(self.http)

    def join(self):
        super().join()
        self.serve()
        self.daemon = self.box.daemon()
        until(lambda: "following OpenCode" in self.box.log(), self.box.log, 60)

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status()


class OpenCode2(OpenCode):
    pin = "opencode2"

    def serve(self):
        # The usual port is fixed, and other tests run at the same time.
        self.write(".config/opencode/service.json", {"port": self.port, "password": KEY})
        self.service("start")

    def service(self, verb):
        assert self.box.spawn(["opencode", "service", verb]).wait(60) == 0

    def open(self, prompt):
        session = self.post("/api/session", location={"directory": str(self.box.project)}).json()["data"][
            "id"
        ]
        self.post(f"/api/session/{session}/prompt", text=prompt)
        return session

    def pending(self, session):
        return self.http.get(f"/api/session/{session}/permission").json()["data"]

    def allow(self, request):
        self.post(f"/api/session/{request['sessionID']}/permission/{request['id']}/reply", decision="once")

    def touch(self, name):
        return call("shell", command=f"touch {name}")

    def delegate(self, prompt):
        return call("subagent", agent="general", description="A part of the work", prompt=prompt)


class OpenCode1(OpenCode):
    pin = "opencode1"

    def serve(self):
        env = {"OPENCODE_SERVER_PASSWORD": KEY, "OPENCODE_EXPERIMENTAL_PLAN_MODE": "1"}
        self.box.spawn(["opencode", "serve", "--port", self.port], env=env)
        until(self._healthy, timeout=60)
        self.box.run("opencode", "connect", self.url, "--password-stdin", input=KEY)

    def _healthy(self):
        with suppress(httpx.TransportError):
            return self.http.get("/global/health", timeout=2).is_success

    def open(self, prompt, agent="build"):
        session = self.post("/session").json()["id"]
        self.post(f"/session/{session}/prompt_async", agent=agent, parts=[{"type": "text", "text": prompt}])
        return session

    def pending(self, session):
        return [request for request in self.http.get("/permission").json() if request["sessionID"] == session]

    def allow(self, request):
        self.post(f"/permission/{request['id']}/reply", reply="once")

    def touch(self, name):
        return call("bash", command=f"touch {name}")

    def delegate(self, prompt):
        return call("task", subagent_type="general", description="A part of the work", prompt=prompt)
