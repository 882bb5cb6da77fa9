"""Each real engine, set up in the sandbox as a user without an account would, and joined to a4agent."""

import json
import shutil
from contextlib import ExitStack

from tests.e2e.model import call
from tests.e2e.terminal import Terminal
from tests.support import tools
from tests.support.waiting import until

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
    dialog = ""  # what its terminal shows while it asks to run a command
    transcripts = ""  # the folder, where they are saved by a process that ends with the terminal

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

    def go_on(self, session, prompt):
        """Give the next prompt at the desk, to what `open` returned."""
        session.submit(prompt)

    def in_terminal(self, prompt, *flags):
        return Terminal(self.box, self.engine, *flags, *self.before_prompt, prompt)

    def saves(self, text):
        """An engine may run its stop hook before it saves its answer, which closing it then would lose."""
        if self.transcripts:
            folder = self.box.root / self.transcripts
            until(lambda: any(text.encode() in file.read_bytes() for file in folder.rglob("*.jsonl")), text)

    def touch(self, name):
        """A tool call that needs the user's approval to create this file."""
        return call("Bash", command=f"touch {name}", description="Create a file")

    def look(self):
        """A tool call that needs no approval."""
        return call("glob", pattern="*")

    def ask(self, question, *options):
        """A tool call that asks the user to choose."""
        return call(self.question_tool, questions=[query(question, *options)])

    def made(self, name):
        return (self.box.project / name).exists()

    def write(self, path, content):
        file = self.box.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
