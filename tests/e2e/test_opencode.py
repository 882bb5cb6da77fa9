import re

from tests.e2e.agents.opencode import OpenCode1, OpenCode2
from tests.e2e.checks import gets_withdrawn, heading, kinds_pushed, on
from tests.e2e.model import TITLE, call
from tests.support.waiting import until


@on(OpenCode2)
def test_typing_opencode_is_all_it_takes(agent, model, phone):
    agent.service("stop")
    terminal = agent.in_terminal(model.script("Create a file", agent.touch("yes.txt"), "It is there."))

    terminal.sees("Permission required")
    phone.tap(phone.receive("touch yes.txt"), "Approve")

    terminal.sees("It is there.")
    phone.receive("It is there.")


@on(OpenCode2)
def test_the_service_restarts(agent, model, phone):
    agent.open(model.script("Create a file", agent.touch("old.txt"), agent.touch("new.txt"), "It is there."))
    request = phone.receive("touch old.txt")

    agent.service("restart")  # which drops the request and resumes the turn

    phone.tap(phone.receive("touch new.txt"), "Approve")
    phone.receive("It is there.")
    gets_withdrawn(phone, request)
    assert agent.made("new.txt")


@on(OpenCode2, OpenCode1)
def test_a_request_made_while_the_daemon_was_down(agent, model, phone, box):
    agent.daemon.terminate()
    agent.daemon.wait()
    session = agent.open(model.script("Create a file", agent.touch("yes.txt"), "It is there."))
    until(lambda: agent.pending(session), timeout=60)

    box.daemon()

    phone.tap(phone.receive("touch yes.txt"), "Approve")
    phone.receive("It is there.")
    assert agent.made("yes.txt")


@on(OpenCode2, OpenCode1)
def test_two_wait_at_once_and_the_older_is_answered_elsewhere(agent, model, phone):
    older = agent.open(model.script("Create one file", agent.touch("one.txt"), "One is there."))
    request = phone.receive("touch one.txt")
    agent.open(model.script("Create another", agent.touch("two.txt"), "Two is there."))

    phone.tap(phone.receive("touch two.txt"), "Approve")
    phone.receive("Two is there.")
    assert not agent.made("one.txt")

    agent.allow(*agent.pending(older))
    phone.receive("One is there.")
    gets_withdrawn(phone, request)


@on(OpenCode2, OpenCode1)
def test_after_always_the_command_is_not_asked_about_again(agent, model, phone):
    agent.open(
        model.script("Create two files", agent.touch("one.txt"), agent.touch("two.txt"), "Asked once.")
    )

    phone.tap(phone.receive("touch *"), "Always Approve")

    phone.receive("Asked once.")
    assert agent.made("two.txt")


@on(OpenCode2, OpenCode1)
def test_a_subagent_may_ask_but_its_ending_is_not_announced(agent, model, phone):
    part = model.script("Create a file", agent.touch("yes.txt"), "My part is over.")
    agent.open(model.script("Hand it off", agent.delegate(part), "All is over."))

    request = phone.receive("touch yes.txt")
    assert request["title"] == TITLE
    phone.tap(request, "Approve")

    phone.receive("All is over.")
    assert agent.made("yes.txt")
    assert kinds_pushed(phone) == ["Permission request", "Done"]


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


@on(OpenCode2)
def test_leaving_and_joining_apply_without_a_restart_of_the_daemon(agent, model, phone, box):
    agent.open(model.script("Create a file", agent.touch("yes.txt"), "It is there."))
    request = phone.receive("touch yes.txt")

    box.run("uninstall-hooks", "--engine", "opencode")
    gets_withdrawn(phone, request)
    box.run("install-hooks", "--engine", "opencode")

    phone.tap(phone.receive("touch yes.txt"), "Approve")
    phone.receive("It is there.")
