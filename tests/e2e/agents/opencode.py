import json
from contextlib import suppress

import httpx

from tests.e2e.agents import KEY, Agent
from tests.e2e.model import call
from tests.support.waiting import free_port, until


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
        self.write(f".config/{self.engine}/{self.engine}.json", config)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, auth=("opencode", KEY), trust_env=False, timeout=60)
        self.http.headers["Connection"] = "close"  # a busy server may drop an idle one just as it is used
        self.cleanup.enter_context(self.http)

    def join(self):
        super().join()
        self.serve()
        self.daemon = self.box.daemon()
        until(lambda: f"following {self.app}" in self.box.log(), self.box.log, 60)

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status()

    def go_on(self, session, prompt):
        self.open(prompt)


class OpenCode2(OpenCode):
    pin = "opencode2"

    def serve(self):
        # The usual port is fixed, and other tests run at the same time.
        self.write(".config/opencode/service.json", {"port": self.port, "password": KEY})
        self.service("start")

    def service(self, verb):
        assert self.box.spawn(["opencode", "service", verb]).wait(60) == 0

    def open(self, prompt):
        created = self.post("/api/session", location={"directory": str(self.box.project)})
        session = created.json()["data"]["id"]
        self.post(f"/api/session/{session}/prompt", text=prompt)
        return session

    def pending(self, session):
        return self.http.get(f"/api/session/{session}/permission").json()["data"]

    def allow(self, request):
        self.post(f"/api/session/{request['sessionID']}/permission/{request['id']}/reply", decision="once")

    def rename(self, session, title):
        self.http.patch(f"/api/session/{session}", json={"title": title}).raise_for_status()

    def touch(self, name, **more):
        return call("shell", command=f"touch {name}", **more)

    def delegate(self, prompt, **more):
        return call("subagent", agent="general", description="A part of the work", prompt=prompt, **more)


class OpenCode1(OpenCode):
    pin = "opencode1"

    def serve(self):
        env = {"OPENCODE_SERVER_PASSWORD": KEY, "OPENCODE_EXPERIMENTAL_PLAN_MODE": "1"}
        self.server = self.box.spawn(["opencode", "serve", "--port", self.port], env=env)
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

    def rename(self, session, title):
        self.http.patch(f"/session/{session}", json={"title": title}).raise_for_status()

    def touch(self, name, **more):
        return call("bash", command=f"touch {name}", **more)

    def delegate(self, prompt):
        return call("task", subagent_type="general", description="A part of the work", prompt=prompt)


class Kilo(OpenCode1):
    engine, app = "kilo", "Kilo Code"
    pin = "kilo"

    def set_up(self):
        self.box.env |= {
            "KILO_DISABLE_AUTOUPDATE": "1",
            "KILO_DISABLE_MODELS_FETCH": "1",
            "KILO_TELEMETRY_LEVEL": "off",
        }
        super().set_up()

    def serve(self):
        start = ["kilo", "daemon", "start", "--port", self.port]
        until(lambda: self.box.spawn(start).wait(60) == 0, timeout=180)  # it soon gives up on a busy machine
        daemon = json.loads((self.box.root / ".local/state/kilo/daemon.json").read_bytes())
        self.http.auth = (daemon["username"], daemon["password"])
        self.http.params = {"directory": str(self.box.project)}  # the daemon runs in the user's home

    def open(self, prompt, agent="code"):
        return super().open(prompt, agent)
