"""Stopping and steering Claude Code from the phone."""

import re
import subprocess
import threading
import time

import pytest

from a4agent_cli.engines.claude import definition as claude
from a4agent_cli.install import Hook
from a4agent_cli.install.json_hooks import JsonHooks
from tests.e2e.agents.claude_like import Claude
from tests.e2e.checks import heading, hooks_end, kinds_pushed, on
from tests.e2e.model import call
from tests.support import tools
from tests.support.waiting import until

pytestmark = on(Claude)

HOOKS_OF_0_1 = (
    Hook("PermissionRequest", "permission", {"timeout": 86400}),
    Hook("Stop", "stop", claude.STAYING),
    Hook("StopFailure", "stop", claude.STAYING),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    Hook("SessionEnd", "activity", {"timeout": 10}),
)
# VS Code and the desktop app drive Claude Code as this does. It runs until its stdin closes.
APP = """
import asyncio, sys
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

async def nobody_answers(*_):
    await asyncio.Future()

async def main():
    env = {"CLAUDE_CODE_ENTRYPOINT": "claude-vscode"}
    options = ClaudeAgentOptions(cli_path="claude", can_use_tool=nobody_answers, env=env)
    async with ClaudeSDKClient(options) as app:
        await app.query(sys.argv[1])
        await asyncio.to_thread(sys.stdin.read)

asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def replies(box, installed):
    box.run("config", "set", "reply.enabled", "true")
    box.daemon()


def state(box):
    return next((each["state"] for each in box.json("sessions")), None)


def after(event, step):
    return lambda _: event.wait(60) and step


def test_a_turn_is_stopped_steered_and_stopped_at_a_request(agent, model, phone, box):
    released = threading.Event()
    prompt = model.script("Build it", after(released, agent.touch("one")), agent.touch("two"), "Built.")
    terminal = agent.open(prompt, "--allowedTools=Bash(touch:*)", "--name=The build")
    until(lambda: state(box) == "working", timeout=60)

    phone.type("stop")
    phone.receive()
    released.set()
    terminal.sees("Stopped from the phone")
    until(lambda: state(box) != "working")
    assert not agent.made("two")

    steps = agent.touch("three"), call("Bash", command="git init"), "Never said."
    phone.type(model.script("Use make instead", *steps))
    assert heading(phone.receive("git init")) == ["The build", "Permission request", "Claude Code"]
    assert agent.made("three")
    phone.type("stop")
    phone.receive("Stopped")
    terminal.sees("Interrupted")
    assert not agent.made(".git")

    busy = call("Bash", command="touch started && sleep 600", run_in_background=False)
    phone.type(model.script("Start the server", busy))
    until(lambda: agent.made("started"), timeout=60)
    assert state(box) == "working"
    terminal.press("Escape")  # which fires no hook
    until(lambda: state(box) != "working")
    assert "Done" not in kinds_pushed(phone)


def test_text_reaches_a_working_session_and_a_plan_can_accept_its_edits(agent, model, phone, box):
    def write_plan(request):
        return call("Write", file_path=re.search(r"/\S+/plans/\S+\.md", request)[0], content="Add a cache")

    edit = call("Write", file_path=str(box.project / "cache.py"), content="")
    looking = call("Read", file_path=str(box.project / "cache.py"))
    steps = (
        write_plan,
        ["Here is my reasoning.", call("ExitPlanMode")],
        edit,
        lambda _: time.sleep(0.5) or looking,
    )
    agent.open(model.script("Plan the work", *steps), "--permission-mode", "plan")
    plan = phone.receive("Add a cache")
    phone.type("more")
    phone.receive("Here is my reasoning.")
    phone.tap(plan, "Approve for session")
    until(lambda: agent.made("cache.py"), timeout=60)

    (session,) = box.json("sessions")
    phone.type(session["code"] + " " + model.script("That will do", "As you wish."))

    assert heading(phone.receive("As you wish."))[1:] == ["Done", "Claude Code"]


def test_a_reply_reaches_an_app(agent, model, phone, box):
    prompt = model.script("Write the parser", agent.touch("parser.py"), "It is written.")
    app = box.spawn([tools.program("claude-sdk"), "-c", APP, prompt], stdin=subprocess.PIPE)
    phone.tap(phone.receive("touch parser.py"), "Approve")
    phone.receive("It is written.")

    phone.type(model.script("Now add tests", "They are added."))

    assert heading(phone.receive("They are added.")) == [prompt, "Done", "Claude Code"]  # so not as a task
    app.communicate(timeout=60)
    hooks_end(box)


def test_the_hooks_of_an_older_installation_still_work(installed, model, phone, box, home):
    JsonHooks(home, "claude", claude.ENGINE.installer(home).path, HOOKS_OF_0_1, comments=False).install()
    released = threading.Event()
    prompt = model.script("Write the parser", after(released, installed.touch("parser.py")), "It is written.")
    installed.open(prompt)
    model.hears(prompt)

    phone.type("stop")
    phone.receive("a4agent install-hooks")
    released.set()
    phone.tap(phone.receive("touch parser.py"), "Approve")
    phone.receive("It is written.")
    phone.type(model.script("Now add tests", "They are added."))

    assert heading(phone.receive("They are added.")) == [prompt, "Done", "Claude Code"]
