"""Claude Code's other waits, its hosts, and turns of several rounds."""

import json
import threading
import time

from a4agent_cli.engines.claude import definition as claude
from a4agent_cli.install.json_hooks import JsonHooks
from tests.e2e import mcp_server
from tests.e2e.agents.claude_like import Claude
from tests.e2e.checks import gets_withdrawn, heading, kinds_pushed, on
from tests.e2e.model import Failure, call
from tests.support import tools
from tests.support.ntfy import labels
from tests.support.waiting import until

pytestmark = on(Claude)

NOTIFICATION_DELAY = 6  # seconds into a dialog
SDK_SCRIPT = """
import asyncio, sys
from claude_agent_sdk import ClaudeAgentOptions, query

async def main():
    async for message in query(prompt=sys.argv[1], options=ClaudeAgentOptions(cli_path="claude")):
        pass
    print(message.result)

asyncio.run(main())
"""


def judge_goals(model, met_by):
    """Claude Code asks the model whether a goal is met, in a request without tools."""
    reply_to = model.reply_to

    def judge(request):
        if request.get("tools") or "stop_hook_active" not in json.dumps(request):
            return reply_to(request)
        return json.dumps({"ok": met_by in json.dumps(request), "reason": "Look again"})

    model.reply_to = judge


def test_an_mcp_servers_forms_and_slow_tool(agent, model, phone, box):
    ask = call("mcp__demo__ask")
    secret = call("mcp__demo__ask", form={"type": "object", "properties": {"password": {"type": "string"}}})
    prompt = model.script("Deploy it", ask, ask, secret, call("mcp__demo__look"), ask, "Never said.")
    terminal = agent.open(prompt, agent.with_mcp_server(), "--allowedTools=mcp__demo__ask")

    phone.tap(phone.receive("Environment"), "staging")
    phone.receive("1 to 5")
    phone.type("9")
    phone.type("2")
    phone.tap(phone.receive("Note"), "Skip")
    model.hears(mcp_server.came_back("accept", env="staging", replicas=2))

    phone.tap(phone.receive("Environment"), "Deny")
    model.hears(mcp_server.came_back("decline"))

    terminal.sees("password")
    told = until(lambda: [push for push in phone.showing() if "Come back" in push["message"]])[0]
    assert labels(told) == []
    terminal.press("Escape")
    gets_withdrawn(phone, told)

    slow = phone.receive("look")
    terminal.sees("Do you want to proceed?")
    terminal.press("Enter")
    gets_withdrawn(phone, slow)
    assert not model.heard("It looks fine.")
    (box.project / "seen").touch()

    phone.receive("Environment")
    phone.type("stop")
    terminal.sees("Stopped from the phone")


def test_a_goal_gives_one_done_and_the_agents_own_run_none(agent, model, phone):
    judge_goals(model, met_by="All is green.")
    released = threading.Event()
    own_run = call("Bash", command="claude -p " + model.script("Review", "No objections."))
    steps = "One is red.", own_run, "Two are red.", lambda _: released.wait(60) and "All is green."
    terminal = agent.open("/goal " + model.script("the tests pass", *steps), "--allowedTools=Bash(claude:*)")

    terminal.sees("Two are red.")
    assert model.heard("No objections.")
    assert kinds_pushed(phone) == []

    released.set()
    assert heading(phone.receive("All is green.")) == ["/goal the tests pass", "Done", "Claude Code"]
    assert kinds_pushed(phone) == ["Done"]


def test_headless_runs_end_once_with_hooks_that_need_no_shell(installed, model, phone, box, home):
    """This is the form that is installed on Windows."""
    settings = claude.ENGINE.installer(home).path
    JsonHooks(home, "claude", settings, claude.HOOKS, comments=False, shell="args").install()
    box.configure(reply__enabled=True)
    judge_goals(model, met_by="All is green.")

    def output_of(*argv):
        return box.spawn(argv).communicate(timeout=60)[0]

    goal = "/goal " + model.script("the tests pass", "One is red.", "All is green.")
    assert output_of("claude", "-p", goal) == "All is green.\n"
    output_of("claude", "-p", model.script("Try your luck", Failure("The model is out of order")))
    prompt = model.script("Create a file", installed.touch("no.txt"), "I was refused.")
    assert output_of(tools.program("claude-sdk"), "-c", SDK_SCRIPT, prompt) == "I was refused.\n"

    for text in ("All is green.", "The model is out of order", "I was refused."):
        phone.receive(text)
    assert kinds_pushed(phone) == ["Done", "Failed", "Done"]
    assert not installed.made("no.txt")


def test_a_dialog_is_pushed_once_whether_or_not_it_fires_its_own_hook(agent, model, phone, box, home):
    terminal = agent.open(model.script("Create a file", agent.touch("one"), "It is there."))
    request = phone.receive("touch one")
    time.sleep(NOTIFICATION_DELAY)
    assert kinds_pushed(phone) == ["Permission request"]
    phone.tap(request, "Approve")
    phone.receive("It is there.")
    terminal.close()

    others = [hook for hook in claude.HOOKS if hook.event != "PermissionRequest"]
    JsonHooks(home, "claude", claude.ENGINE.installer(home).path, others, comments=False).install()
    terminal = agent.open(model.script("Create another", agent.touch("two"), "That too."))
    told = phone.receive("needs your permission")
    assert labels(told) == []
    terminal.press("Enter")
    gets_withdrawn(phone, told)
