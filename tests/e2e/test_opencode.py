import re
import signal
import threading

import pytest

from a4agent_cli import engines
from a4agent_cli.engines.opencode import server
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from tests.e2e.agents.opencode import Kilo, OpenCode1, OpenCode2
from tests.e2e.checks import gets_withdrawn, heading, kinds_pushed, on
from tests.e2e.model import TITLE, Failure, Slow, call
from tests.support.ntfy import code
from tests.support.waiting import until


@on(OpenCode2)
def test_the_service_is_found_whenever_it_starts_and_whenever_we_join(agent, model, phone, box):
    agent.service("stop")
    steps = [agent.touch("old.txt"), agent.touch("new.txt"), "It is there."]
    terminal = agent.in_terminal(model.script("Create a file", *steps))  # which is all that it takes
    terminal.sees("Permission required")
    request = phone.receive("touch old.txt")

    agent.service("restart")  # which drops the request and resumes the turn
    gets_withdrawn(phone, request)
    request = phone.receive("touch new.txt")

    box.run("uninstall-hooks", "--engine", "opencode")
    gets_withdrawn(phone, request)
    box.run("install-hooks", "--engine", "opencode")

    phone.tap(phone.receive("touch new.txt"), "Approve")
    terminal.sees("It is there.")
    phone.receive("It is there.")
    assert agent.made("new.txt")


@on(OpenCode2, OpenCode1)
def test_requests_made_while_the_daemon_was_down_are_each_settled_on_their_own(agent, model, phone, box):
    agent.daemon.terminate()
    agent.daemon.wait()
    older = agent.open(model.script("Create one file", agent.touch("one.txt"), "One is there."))
    newer = agent.open(model.script("Create another", agent.touch("two.txt"), "Two is there."))
    until(lambda: agent.pending(older) and agent.pending(newer), timeout=60)
    agent.rename(newer, "My own name")

    box.daemon()

    request = phone.receive("touch one.txt")
    phone.tap(phone.receive("touch two.txt"), "Approve")
    assert phone.receive("Two is there.")["title"] == "My own name"
    assert agent.made("two.txt")
    assert not agent.made("one.txt")

    agent.allow(*agent.pending(older))
    phone.receive("One is there.")
    gets_withdrawn(phone, request)


@on(OpenCode2, OpenCode1)
def test_a_subagent_asks_once_after_always_and_its_ending_is_not_announced(agent, model, phone, box):
    (box.project / "inner").mkdir()
    steps = [agent.touch("one.txt", workdir="inner"), agent.touch("two.txt"), "My part is over."]
    agent.open(
        model.script("Hand it off", agent.delegate(model.script("Create files", *steps)), "All is over.")
    )

    request = phone.receive("touch *")
    assert request["title"] == TITLE
    assert heading(request)[2] == "OpenCode · subagent"
    assert "inner" in request["message"]
    phone.tap(request, "Always Approve")

    phone.receive("All is over.")
    assert agent.made("inner/one.txt")
    assert agent.made("two.txt")
    assert kinds_pushed(phone) == ["Permission request", "Done"]


@on(OpenCode2, OpenCode1)
def test_the_server_knows_the_state_and_stops_one_session_with_its_subagent(agent, model, phone, box, home):
    def session(prompt, *steps):
        return Session(agent.engine, agent.app, agent.open(model.script(prompt, *steps)), str(box.project))

    engine = engines.get(agent.engine)
    counting, writing = Slow("Seven."), Slow("It is written.")
    in_background = {"background": True} if isinstance(agent, OpenCode2) else {}
    delegate = agent.delegate(model.script("Count the files", counting), **in_background)
    stopped = session("Hand it off", delegate, "It is under way.", "Carried on.")
    other = session("Write the parser", writing)
    failed = session("Try your luck", Failure("The model is out of order"))
    counting.begins()
    writing.begins()
    phone.receive("The model is out of order")
    assert [engine.state(home, each) for each in (stopped, other, failed)] == [None, None, "failed"]

    assert engine.stop(home, stopped) == "stopped"

    until(lambda: engine.state(home, stopped) == "done")
    with pytest.raises(Problem, match="no turn under way"):
        engine.stop(home, stopped)
    writing.release()
    phone.receive("It is written.")
    assert engine.state(home, other) == "done"
    assert kinds_pushed(phone) == ["Failed", "Done"]


@on(OpenCode1)
def test_a_call_outlasts_a_server_that_stalls_until_idle_connections_expire(agent, box, home):
    with server.connect(home) as api:
        assert api.busy(str(box.project)) == []
        agent.server.send_signal(signal.SIGSTOP)
        threading.Timer(6.5, agent.server.send_signal, [signal.SIGCONT]).start()  # they last six seconds

        assert api.busy(str(box.project)) == []


@on(Kilo)
def test_kilos_plan_its_always_and_its_suggestion(agent, model, phone, box):
    file = str(box.root / ".local/share/kilo/plans/cache.md")
    planning = [call("write", filePath=file, content="Add a cache"), call("plan_exit", path=file)]
    suggest = call("suggest", suggest="Review it?", actions=[{"label": "Review", "prompt": "Review it"}])
    agent.open(model.script("Plan the work", *planning), "plan")
    model.script("Cover it with a test", planning[1], agent.touch("yes.txt"), suggest)

    assert heading(phone.receive("Add a cache"))[1] == "Plan review"
    phone.type("Cover it with a test")
    phone.tap(phone.receive("Add a cache"), "Approve")
    request = phone.receive("touch *")
    assert "in every project" in request["message"]
    phone.tap(request, "Always Approve")

    ending = phone.receive("Done")
    assert "touch *" in (box.root / ".config/kilo/kilo.json").read_text()

    box.configure(reply__enabled=True)
    phone.type(f"{code(ending)} " + model.script("Now add docs", "They are added."))
    phone.receive("They are added.")
    assert kinds_pushed(phone) == ["Plan review", "Plan review", "Permission request", "Done", "Done"]


@on(OpenCode1)
def test_a_plan_is_sent_back_and_then_approved(agent, model, phone):
    def write(request):  # OpenCode picks the file and names it to the model
        return call("write", filePath=re.search(r"/\S+/plans/\S+\.md", request)[0], content="Add a cache")

    agent.open(model.script("Plan the work", write, call("plan_exit"), call("plan_exit"), "Built."), "plan")

    assert heading(phone.receive("Add a cache"))[1] == "Plan review"
    phone.type("Cover it with a test")
    model.hears("Cover it with a test")
    assert not model.heard("has been approved")

    phone.tap(phone.receive("Add a cache"), "Approve")
    model.hears("has been approved")
