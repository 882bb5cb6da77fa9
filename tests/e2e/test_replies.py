import pytest

from tests.e2e.agents.claude_like import Claude, CodeBuddy, Qwen
from tests.e2e.agents.codex import Codex
from tests.e2e.agents.copilot import Copilot
from tests.e2e.agents.dsh import Dsh, DshWeb
from tests.e2e.agents.gemini import Gemini
from tests.e2e.agents.opencode import Kilo, OpenCode, OpenCode1, OpenCode2
from tests.e2e.agents.pi import Pi
from tests.e2e.checks import heading, kinds_pushed, on
from tests.e2e.model import Failure
from tests.e2e.terminal import Terminal
from tests.support.ntfy import code
from tests.support.waiting import until


def remembering(request):
    return "They are added." if "It is written." in request else "Added to what?"


@pytest.fixture
def agent(agent, box):
    if not isinstance(agent, OpenCode):  # which has one already
        box.daemon()
    return agent


@on(Claude, Codex, OpenCode2, OpenCode1, DshWeb)
def test_a_conversation_goes_on_in_the_open_session(agent, model, phone, box):
    session = agent.open(model.script("Write the parser", "It is written."))
    phone.receive("It is written.")
    phone.type("Now add docs")
    phone.receive("reply.enabled")  # replies are off at first

    box.run("config", "set", "reply.enabled", "true")
    agent.go_on(session, model.script("Write the lexer", "That too."))
    ending = phone.receive("That too.")
    phone.type(f"{code(ending)} " + model.script("Now break it", Failure("The model is out of order")))
    phone.receive("The model is out of order")
    phone.type(f"{code(ending)} " + model.script("Now add tests", "They are added."))

    assert heading(phone.receive("They are added.")) == [ending["title"], "Done", agent.app]
    assert kinds_pushed(phone) == ["Done", "Done", "Failed", "Done"]
    assert not model.heard("Now add docs")
    if isinstance(session, Terminal):
        session.sees("They are added.")


@on(Claude, Codex, CodeBuddy, Qwen, OpenCode2)
def test_a_closed_session_is_resumed(agent, model, phone, box):
    box.run("config", "set", "reply.enabled", "true")
    terminal = agent.in_terminal(model.script("Write the parser", "It is written."))
    phone.receive("It is written.")
    agent.saves("It is written.")
    terminal.close()

    phone.type(model.script("Now add tests", remembering))

    phone.receive("They are added.")
    assert kinds_pushed(phone) == ["Done", "Done"]


@on(Claude, CodeBuddy, DshWeb)
def test_two_quick_replies_go_into_the_open_session_in_turn(agent, model, phone, box):
    box.run("config", "set", "reply.enabled", "true")
    agent.open(model.script("Write the parser", "It is written."))
    phone.receive("It is written.")

    def in_turn(request):  # the second may join the turn that the first began
        return "Both added." if -1 < request.find("Add tests") < request.find("Add docs") else "Out of turn."

    for text in (model.script("Add tests", "Tests added."), model.script("Add docs", in_turn)):
        phone.type(text)

    phone.receive("Both added.")
    assert not any("Task #" in push["message"] for push in phone.pushes())


@on(Claude)
def test_after_clear_a_reply_still_goes_to_its_own_conversation(agent, model, phone, box):
    box.run("config", "set", "reply.enabled", "true")
    terminal = agent.open(model.script("Write the parser", "It is written."))
    phone.receive("It is written.")
    terminal.submit("/clear")
    until(lambda: not box.entries("waiting"))

    phone.type(model.script("Now add tests", remembering))

    phone.receive("They are added.")


@on(Claude, CodeBuddy, Qwen)
def test_a_session_that_was_restricted_by_a_flag_is_not_resumed_without_it(agent, model, phone, box):
    box.run("config", "set", "reply.enabled", "true")
    flag = "--exclude-tools" if isinstance(agent, Qwen) else "--disallowedTools"
    terminal = agent.in_terminal(
        model.script("Write the parser", "It is written."), f"{flag}=Bash", "--model=m"
    )
    phone.receive("It is written.")
    terminal.close()

    phone.type("Now add tests")

    phone.receive(f"started with {flag}")
    assert not model.heard("Now add tests")


@on(Dsh, OpenCode1, OpenCode2)
def test_a_task_is_continued(agent, model, phone, box):
    box.run("config", "set", "reply.enabled", "true")
    box.run("run", "--engine", agent.engine, model.script("Write the parser", "It is written."))
    phone.receive("It is written.")
    if isinstance(agent, OpenCode2):
        agent.service("stop")  # so that there is no server to hand the reply to

    phone.type(model.script("Now add tests", remembering))

    phone.receive("They are added.")
    assert kinds_pushed(phone) == ["Done", "Done"]


@on(Copilot, Gemini, Kilo, Pi)
def test_a_task_is_done_then_continued_and_another_fails(agent, model, phone, box):
    box.run("config", "set", "reply.enabled", "true")
    prompt = model.script("--version is what to write", "It is written.")
    assert box.run("run", "--engine", agent.engine, "--", prompt).stdout.strip() == "It is written."
    assert heading(phone.receive("It is written.")) == [prompt, "Done", f"Task #1 · {agent.app}"]

    phone.type(model.script("Now add tests", remembering))
    phone.receive("They are added.")

    doomed = model.script("Try your luck", agent.touch("unasked.txt"), Failure("The model is out of order"))
    assert box.run("run", "--engine", agent.engine, doomed, check=False).returncode != 0
    cause = "permission" if isinstance(agent, Kilo) else "The model is out of order"  # Kilo gives up at once
    assert "{" not in phone.receive(cause)["message"]
    assert agent.made("unasked.txt") == isinstance(agent, Pi)
    assert kinds_pushed(phone) == ["Done", "Done", "Failed"]
