"""A real ntfy server on loopback, and a phone that is subscribed to it."""

import json
import re
import secrets
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx

from a4agent_cli.net import Token
from tests.support import tools
from tests.support.waiting import free_port, until

READING_TIME = 3.05  # text within two whole seconds of a push is not taken for its answer
UNLIMITED = {"visitor-request-limit-exempt-hosts": "127.0.0.1", "visitor-subscription-limit": 500}


class Server:
    """`settings` are those of server.yml, with underscores for dashes."""

    def __init__(self, folder, *, limited=False, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config = self.folder / "server.yml"
        config = {
            "listen-http": f"127.0.0.1:{self.port}",
            "base-url": self.url,
            "cache-file": str(self.folder / "cache.db"),
            "cache-startup-queries": "pragma journal_mode = WAL; pragma synchronous = off;",
            "keepalive-interval": "5s",
            **({} if limited else UNLIMITED),
            **{key.replace("_", "-"): value for key, value in settings.items()},
        }
        self.config.write_text(json.dumps(config))
        self.http = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=10)
        self.start()

    def start(self):
        command = [tools.ntfy(), "serve", "-c", self.config]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, env={}, cwd=self.folder, stdout=log, stderr=log)
        until(self._healthy, (self.folder / "log").read_text)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.stop()
        self.http.close()

    def admin(self, noun, *args):
        """Run `ntfy user`, `ntfy access` or `ntfy token`."""
        command = [tools.ntfy(), noun, "-c", self.config, *args]
        run = subprocess.run(
            command, env={"NTFY_PASSWORD": "secret"}, cwd=self.folder, capture_output=True, check=True
        )
        return (run.stdout + run.stderr).decode()

    def _healthy(self):
        with suppress(httpx.TransportError):
            return self.http.get("/v1/health").is_success


class Phone:
    """Reads a topic and answers the way the ntfy app does."""

    def __init__(self, server, topic=None, token=None):
        self.server = server
        self.topic = topic or "a4ag-" + secrets.token_hex(16)
        self._login = Token(token) if token else None  # ntfy may forbid the phone by mistake too
        self._read = set()

    def events(self):
        response = self.server.http.get(f"/{self.topic}/json?poll=1&since=all", auth=self._login)
        return [json.loads(line) for line in response.raise_for_status().content.splitlines()]

    def pushes(self):
        """Everything that a4agent has pushed, withdrawn or not."""
        return [event for event in self.events() if "a4agent" in event.get("tags", [])]

    def showing(self):
        """What is in the app's list now, after replacements and withdrawals."""
        latest = {event.get("sequence_id", event["id"]): event for event in self.events()}
        return [event for event in latest.values() if "a4agent" in event.get("tags", [])]

    def receive(self, text="", timeout=20):
        """Wait for the next unread push that has `text` in its title or message."""

        def unread():
            fresh = (push for push in self.pushes() if push["id"] not in self._read)
            return next((push for push in fresh if text in f"{push.get('title')}\n{push['message']}"), None)

        push = until(unread, lambda: f"a push with {text!r} among {self.pushes()}", timeout)
        self._read.add(push["id"])
        return push

    def gets_empty(self):
        """Withdrawals happen in the background."""
        until(lambda: not self.showing(), lambda: f"the withdrawal of {self.showing()}")

    def tap(self, push, label):
        """Press a button. Like the apps, this sends no credentials."""
        (action,) = (action for action in push["actions"] if action["label"] == label)
        self.server.http.post(
            "/" + action["url"].rpartition("/")[2], content=action["body"]
        ).raise_for_status()

    def type(self, text, *, at_once=False):
        """Unless `at_once`, first take the time to read the newest push, as a person would."""
        has_code = re.match(r"[A-Z]\d\d\b", text)
        while not (at_once or has_code) and (pause := self._time_to_read()) > 0:
            time.sleep(pause)
        self.server.http.post(f"/{self.topic}", content=text, auth=self._login).raise_for_status()

    def _time_to_read(self):
        about_something = [push["time"] for push in self.pushes() if len(push["tags"]) > 1]
        return max(about_something, default=0) + READING_TIME - time.time()


def labels(push):
    return [action["label"] for action in push.get("actions", [])]


def code(push):
    return push["message"].split()[-1]


def with_tls(start, folder, **settings):
    """A server that also speaks TLS. Returns it and that port; `folder/ca.pem` vouches for it."""
    tools.ntfy()  # skips where there is none, before an import that fails under Wine
    import trustme

    authority, port, pem = trustme.CA(), free_port(), str(Path(folder, "server.pem"))
    authority.cert_pem.write_to_path(Path(folder, "ca.pem"))
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    return start(listen_https=f"127.0.0.1:{port}", cert_file=pem, key_file=pem, **settings), port


def closed(start, topic):
    """A server that only a token opens, apart from the buttons' topic. Returns it and the token."""
    server = start(auth_file="auth.db", auth_default_access="deny-all")
    server.admin("user", "add", "me")
    server.admin("access", "me", f"{topic}*", "rw")
    server.admin("access", "everyone", f"{topic}-response", "write-only")
    return server, re.search(r"tk_\w+", server.admin("token", "add", "me"))[0]
