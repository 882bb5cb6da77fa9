"""A throwaway user: their own HOME, data folder, project and PATH. Nothing is inherited."""

import json
import os
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.waiting import until

PAYLOADS = Path(__file__).parent.parent / "payloads"
A4AGENT = str(Path(sysconfig.get_path("scripts"), "a4agent"))
WINDOWS_NEEDS = ("SYSTEMROOT", "COMSPEC", "PATHEXT")


def payload(name, **changes):
    """A captured payload, such as "claude/stop"."""
    return json.loads((PAYLOADS / f"{name}.json").read_bytes()) | changes


def bash(command, **changes):
    return payload(
        "claude/permission-bash", tool_input={"command": command}, permission_suggestions=[], **changes
    )


class Sandbox:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.data, self.project, self.bin = self.root / "data", self.root / "project", self.root / "bin"
        for folder in (self.project, self.bin, self.root / "tmp"):
            folder.mkdir(parents=True)
        self.program = [A4AGENT]
        self.env = {
            **{name: os.environ[name] for name in WINDOWS_NEEDS if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA"), str(self.root)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMUX_TMPDIR"), str(self.root / "tmp")),
            "A4AGENT_HOME": str(self.data),
            "PATH": str(self.bin),
            "LANG": "C.UTF-8",
            "HTTPS_PROXY": "http://127.0.0.1:9",  # a test that forgets its server gets nowhere near ntfy.sh
        }
        self._started = []

    def configure(self, **settings):
        """Merge settings into the config file; `hook__mode` stands for `hook.mode`."""
        file = self.data / "phone_config.json"
        config = json.loads(file.read_bytes()) if file.exists() else {}
        for key, value in settings.items():
            section, _, name = key.rpartition("__")
            (config.setdefault(section, {}) if section else config)[name] = value
        self.data.mkdir(mode=0o700, exist_ok=True)
        draft = self.root / "config.draft"
        draft.write_text(json.dumps(config))
        draft.chmod(0o600)
        draft.replace(file)

    def spawn(self, argv, *, env=None, **options):
        """Start any program as this user. It is ended with the sandbox."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.project, "encoding": "utf-8", "errors": "replace", **pipes, **options}
        process = subprocess.Popen([str(word) for word in argv], env=self.env | (env or {}), **options)
        self._started.append(process)
        return process

    def start(self, *args, **options):
        return self.spawn([*self.program, *args], **options)

    def run(self, *args, input="", check=True, timeout=60, **options):
        """Run an a4agent command to its end."""
        process = self.start(*args, **{"stdin": subprocess.PIPE, **options})
        result = subprocess.CompletedProcess(args, None, *process.communicate(input, timeout))
        result.returncode = process.returncode
        assert "Traceback" not in result.stderr, result.stderr
        assert not check or result.returncode == 0, result
        return result

    def json(self, *args):
        return json.loads(self.run(*args, "--json", check=False).stdout)

    def hook(self, kind, engine, stdin, **options):
        """Start a hook as an engine would."""
        process = self.start("hook", kind, "--engine", engine, stdin=subprocess.PIPE, **options)
        process.stdin.write(stdin if isinstance(stdin, str) else json.dumps(stdin))
        process.stdin.close()
        process.stdin = None
        return process

    def ask(self, command="git push", *, env=None, **changes):
        """Start a hook for Claude Code's request to run a command."""
        return self.hook("permission", "claude", bash(command, **changes), env=env)

    def ask_hidden(self, **options):
        """Start a hook for a request whose prompt does not show until the hook returns."""
        return self.hook("permission", "workbuddy", payload("workbuddy/permission-bash"), **options)

    def finish(self, engine="claude", *, env=None, **changes):
        """Run the hook for a turn's end."""
        assert decision(self.hook("stop", engine, payload(f"{engine}/stop", **changes), env=env)) is None

    def daemon(self):
        """Start the daemon in the foreground, and wait until it serves."""
        earlier = self.log().count(" started")
        process = self.start("daemon")
        until(lambda: self.log().count(" started") > earlier, self.log)
        return process

    def script(self, name, source):
        """Put a stand-in program on PATH."""
        path = self.bin / name
        path.write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{source}\n", encoding="utf-8")
        path.chmod(0o755)

    def log(self):
        file = self.data / "a4agent.log"
        return file.read_text(encoding="utf-8") if file.exists() else ""

    def entries(self, folder):
        """The JSON entries in one of the data folder's subfolders."""
        found = []
        for file in sorted((self.data / folder).glob("*.json")):
            with suppress(FileNotFoundError):
                found.append(json.loads(file.read_bytes()))
        return found

    def processes(self):
        """Every process that descends from this sandbox, detached or not: only those have its HOME."""
        found = psutil.process_iter(["environ"])
        ours = (each for each in found if (each.info["environ"] or {}).get("HOME") == str(self.root))
        return [each for each in ours if each.pid != os.getpid()]

    def kill_everything(self):
        while processes := self.processes():
            for process in processes:
                try:
                    process.kill()
                except psutil.NoSuchProcess:
                    continue
            psutil.wait_procs(processes, timeout=0.2)

    def close(self):
        self.kill_everything()
        for process in self._started:
            process.kill()
            with process:
                pass


def decision(hook, timeout=20):
    """What a hook printed, or None. Whatever happened, it must have exited 0 in silence."""
    stdout, stderr = hook.communicate(timeout=timeout)
    assert (hook.returncode, stderr) == (0, "")
    output = json.loads(stdout) if stdout else None
    return output and output.get("hookSpecificOutput", {}).get("decision", output)
