"""Plain `codex`, whose prompts stay usable because a4agent answers them through its daemon."""

import os
import threading
import time
from contextlib import suppress

import psutil
import pytest

from a4agent_cli.engines.codex import app_server
from a4agent_cli.engines.codex.definition import ENGINE
from a4agent_cli.engines.codex.files import transcript_of
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from tests.e2e import mcp_server
from tests.e2e.agents.codex import Codex
from tests.e2e.checks import QUIET, gets_withdrawn, heading, hooks_end, kinds_pushed, on
from tests.e2e.model import call
from tests.e2e.terminal import Terminal
from tests.support.desktop import Tmux
from tests.support.ntfy import code, labels
from tests.support.sandbox import payload
from tests.support.waiting import until

pytestmark = on(Codex)

PROMPT = "Would you like to run"
PATCH = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: notes.txt\n+first note\n*** End Patch\nEND"


def stops_showing(terminal, text):
    until(
        lambda: text not in terminal.screen(), lambda: f"{text!r} to leave this screen:\n{terminal.screen()}"
    )


def running(box, word):
    """The sandbox's processes whose command line has this word, or a path that ends with it."""
    found = []
    for process in box.processes():
        with suppress(psutil.NoSuchProcess):
            if word in map(os.path.basename, process.cmdline()):
                found.append(process)
    return found


def newest_session(box):
    transcript = max((box.root / ".codex/sessions").rglob("*.jsonl"), key=lambda file: file.stem[-36:])
    return Session("codex", "Codex", transcript.stem[-36:], str(box.project))


def test_every_kind_of_prompt_shows_and_the_first_answer_wins(agent, model, phone, box):
    program, *arguments = mcp_server.COMMAND
    agent.configure(
        f"mcp_servers.deploy = {{ command = {program!r}, args = {arguments!r} }}",
        "features.request_permissions_tool = true",
    )
    desk = Tmux(box)
    desk.sit_down()
    box.configure(hook__mode="auto", hook__grace=1, hook__away_after=4)
    prompt = model.script("Create a file", agent.touch("yes.txt"), "It is there.")
    terminal = Terminal(box, "env", f"TMUX={desk.env['TMUX']}", "codex", prompt)

    # The user is typing, then leaves.
    terminal.sees(PROMPT)
    assert kinds_pushed(phone) == []
    desk.leave()
    phone.tap(phone.receive("touch yes.txt"), "Approve")
    stops_showing(terminal, PROMPT)
    phone.receive("It is there.")
    assert agent.made("yes.txt")

    # Always: the second command is not asked about.
    first, second = (agent.touch(name, prefix_rule=["touch"]) for name in ("one.txt", "two.txt"))
    terminal.submit(model.script("Create two more", first, second, "Both are there."))
    request = phone.receive("touch one.txt")
    assert "touch *" in request["message"]
    phone.tap(request, "Always Approve")
    phone.receive("Both are there.")
    assert agent.made("two.txt")

    # A question and a plan. Once that is approved, Codex may edit again.
    options = [{"label": label, "description": "A database"} for label in ("SQLite", "PostgreSQL")]
    ask = call(
        "request_user_input",
        questions=[{"id": "db", "header": "DB", "question": "Which?", "options": options}],
    )
    model.script("Implement the plan.", call("exec_command", cmd=PATCH), "It is implemented.")
    terminal.submit("/plan")
    terminal.sees("Plan mode")
    terminal.submit(model.script("Plan the work", ask, "<proposed_plan>\nAdd a cache\n</proposed_plan>"))
    terminal.sees("A database")
    phone.tap(phone.receive("Which?"), "PostgreSQL")
    model.hears('{"db":{"answers":["PostgreSQL"]}}')
    phone.tap(phone.receive("Add a cache"), "Approve")
    phone.tap(phone.receive("first note"), "Approve")
    phone.receive("It is implemented.")
    assert agent.made("notes.txt")
    terminal.press("Escape")  # Codex leaves "Implement this plan?" on screen
    stops_showing(terminal, "Implement this plan?")

    # An MCP tool, its form, and more permissions.
    form = {
        "type": "object",
        "properties": {"env": mcp_server.FORM["properties"]["env"]},
        "required": ["env"],
    }
    network = call("permissions.request_permissions", permissions={"network": {"enabled": True}})
    terminal.submit(model.script("Deploy it", call("mcp__deploy.ask", form=form), network, "It is live."))
    phone.tap(phone.receive("mcp__deploy__ask"), "Approve")
    terminal.sees(mcp_server.MESSAGE)
    phone.tap(phone.receive(mcp_server.MESSAGE), "staging")
    model.hears(mcp_server.came_back("accept", env="staging"))
    phone.tap(phone.receive("request_permissions"), "Approve")
    phone.receive("It is live.")
    assert model.heard('"network":{"enabled":true}')

    # The terminal answers first.
    terminal.submit(model.script("Make a folder", agent.shell("mkdir build"), "It is made."))
    request = phone.receive("mkdir build")
    terminal.sees(PROMPT)  # which Codex holds back just after typing
    terminal.press("y")
    gets_withdrawn(phone, request)
    phone.receive("It is made.")

    hooks_end(box)
    assert box.log() == ""
    assert [entry["result"] for entry in box.json("history")].count("pushed") == 5  # the endings
    assert kinds_pushed(phone).count("Permission request") == 6
    terminal.close()
    agent.stop_daemon()
    until(lambda: not running(box, "codex"), "every Codex process to end")


def test_a_request_outlives_its_client_and_a_subagents_outlives_the_turn(agent, model, phone, box):
    def once_asked(_):
        until(lambda: any("touch yes.txt" in push["message"] for push in phone.pushes()), timeout=60)
        return "A helper is on it."

    model.script("Do your part", agent.touch("yes.txt"), agent.touch("never.txt"), "My part is done.")
    spawn = call("collaboration.spawn_agent", task_name="helper", message="Do your part", fork_turns="none")
    agent.open(model.script("Share the work", agent.touch("no.txt"), spawn, once_asked))
    first = phone.receive("touch no.txt")

    until(lambda: list((box.data / "locks").glob("codex-*.standby.lock")), "a second client")
    (subscriber,) = (each for each in running(box, "follow") if each.net_connections("tcp"))
    subscriber.kill()
    phone.tap(phone.receive("touch no.txt"), "Deny")
    gets_withdrawn(phone, first)

    phone.receive("A helper is on it.")
    request = phone.receive("touch yes.txt")
    assert heading(request) == ["Share the work", "Permission request", "Codex · subagent"]
    phone.tap(request, "Approve")
    until(lambda: agent.made("yes.txt"))
    assert not agent.made("no.txt")

    phone.type(code(phone.receive("touch never.txt")) + " stop")
    hooks_end(box)
    assert not agent.made("never.txt")
    assert "Codex" not in box.log()


def test_a_turn_is_stopped_and_continued_in_its_own_terminal(agent, model, phone, box, home):
    first = agent.open(model.script("Say hello", "Hello."))
    phone.receive("Hello.")
    idle = newest_session(box)
    released = threading.Event()
    agent.cleanup.callback(released.set)
    terminal = agent.open(model.script("Build it", lambda _: released.wait(120) and "Too late."))
    model.hears("Build it")
    busy = newest_session(box)

    commands = [psutil.Process(app_server.terminal_pid(each.id)).cmdline()[-1] for each in (idle, busy)]
    assert commands == ["Say hello", "Build it"]
    assert [ENGINE.state(home, each) for each in (idle, busy)] == ["done", "working"]
    with pytest.raises(Problem, match="not working"):
        ENGINE.stop(home, idle)

    box.daemon()
    phone.type("stop")
    phone.receive("Stopped")
    until(lambda: ENGINE.state(home, busy) == "done")
    assert ENGINE.send_reply(home, busy, model.script("Use make", agent.touch("yes.txt"), "Unreached."))
    request = phone.receive("touch yes.txt")
    assert ENGINE.state(home, busy) == "waiting"
    assert ENGINE.send_reply(home, busy, model.script("Then say so", "It is built."))
    phone.tap(request, "Approve")
    terminal.sees("It is built.")
    assert "It is built." not in first.screen()

    first.submit("/goal " + model.script("Never rest", "Another round."))
    first.sees("Another round.")
    assert ENGINE.stop(home, idle) == "stopped"
    first.sees("Goal paused")
    hooks_end(box)


def test_a_reply_whose_confirmation_is_lost_is_not_sent_again(agent, model, phone, box, home, monkeypatch):
    agent.open(model.script("Say hello", "Hello."))
    phone.receive("Hello.")
    call_on_thread = app_server.Connection.call_on_thread

    def without_an_answer(connection, method, **params):
        call_on_thread(connection, method, **params)
        raise app_server.Unavailable("The connection was cut.")

    monkeypatch.setattr(app_server.Connection, "call_on_thread", without_an_answer)
    with pytest.raises(Problem, match="may still arrive"):
        ENGINE.send_reply(home, newest_session(box), model.script("Say more", "Once.", "Twice."))

    phone.receive("Once.")
    assert kinds_pushed(phone) == ["Done", "Done"]


@pytest.mark.parametrize(
    "gone", ["app-server-control/app-server-control.sock", "app-server-daemon/daemon.pid"]
)
def test_with_no_way_into_the_daemon_the_hook_waits(agent, model, phone, box, home, gone):
    terminal = agent.open(model.script("Say hello", "Hello."))
    phone.receive("Hello.")
    hooks_end(box)
    signal = box.root / ".codex" / gone
    agent.cleanup.callback(signal.rename(box.root / "aside").rename, signal)

    terminal.submit(model.script("Create a file", agent.touch("yes.txt"), "It is there."))
    request = phone.receive("touch yes.txt")
    assert "Always Approve" not in labels(request)
    assert PROMPT not in terminal.screen()
    with pytest.raises(Problem, match="daemon"):
        ENGINE.stop(home, newest_session(box))
    phone.tap(request, "Approve")
    phone.receive("It is there.")

    terminal.submit("/plan")
    terminal.sees("Plan mode")
    terminal.submit(model.script("Plan the work", "<proposed_plan>\nAdd a cache\n</proposed_plan>"))
    assert labels(phone.receive("Add a cache")) == []
    assert kinds_pushed(phone) == ["Done", "Permission request", "Done", "Plan review"]


def test_a_request_that_the_hook_took_is_not_pushed_again_by_a_late_client(agent, model, phone, box):
    terminal = agent.open(model.script("Say hello", "Hello."))
    phone.receive("Hello.")
    hooks_end(box)
    socket = box.root / ".codex/app-server-control/app-server-control.sock"
    aside = socket.rename(box.root / "aside")
    box.configure(hook__timeout=1)
    try:
        terminal.submit(model.script("Create two", agent.touch("one.txt"), agent.touch("two.txt"), "Made."))
        phone.receive("touch one.txt")
        terminal.sees(PROMPT)
        hooks_end(box)
    finally:
        aside.rename(socket)

    box.configure(hook__timeout=60)
    thread = newest_session(box).id
    late = payload("codex/model-error", status="completed", session_id=thread, thread_id=thread)
    box.hook("model", "codex", late | {"cwd": str(box.project), "transcript_path": transcript_of(thread)})
    until(lambda: (box.data / f"locks/codex-{thread}.lock").exists(), "the client to attach")
    time.sleep(QUIET)
    assert len([push for push in phone.pushes() if labels(push)]) == 1

    terminal.press("y")
    phone.tap(phone.receive("touch two.txt"), "Approve")
    phone.receive("Made.")
    hooks_end(box)
