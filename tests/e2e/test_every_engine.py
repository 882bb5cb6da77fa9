"""What works alike on several engines."""

from tests.e2e.agents.claude_like import Claude, CodeBuddy, Qwen
from tests.e2e.agents.codex import Codex
from tests.e2e.agents.copilot import Copilot, CopilotWithExtension
from tests.e2e.agents.dsh import Dsh, DshWeb
from tests.e2e.agents.gemini import Gemini
from tests.e2e.agents.kimi import Kimi
from tests.e2e.agents.opencode import Kilo, OpenCode1, OpenCode2
from tests.e2e.checks import gets_withdrawn, heading, hooks_end, kinds_pushed, on
from tests.e2e.model import TITLE, Failure, call
from tests.support.ntfy import labels

REQUEST = "Permission request"


def answer_the_question(phone):
    question = phone.receive("Which one?")
    assert labels(question)[:2] == ["MariaDB", "PostgreSQL"]
    phone.tap(question, "PostgreSQL")


def fail_the_next_turn(agent, session, phone):
    agent.go_on(session, agent.model.script("Try your luck", Failure("The model is out of order")))
    assert "{" not in phone.receive("The model is out of order")["message"]


@on(Claude, Codex, CodeBuddy, Qwen, OpenCode2, OpenCode1, Kilo, Dsh, DshWeb, CopilotWithExtension)
def test_requests_are_answered_and_each_ending_is_reported_once(agent, model, phone):
    takes_reasons = not isinstance(agent, Dsh)
    takes_answers = type(agent) not in (CodeBuddy, Dsh)
    requests = [agent.touch("yes.txt"), agent.touch("no.txt"), agent.touch("other.txt")]
    questions = [agent.ask("Which one?", "MariaDB", "PostgreSQL")] if takes_answers else []
    prompt = model.script("Create some files", *requests, *questions, "One is there.")
    session = agent.open(prompt)

    phone.tap(phone.receive("touch yes.txt"), "Approve")
    phone.tap(phone.receive("touch no.txt"), "Deny")
    phone.receive("touch other.txt")
    phone.type("Use a branch for that")
    if takes_answers:
        answer_the_question(phone)

    title = TITLE if agent.engine == "opencode" else prompt
    assert heading(phone.receive("One is there.")) == [title, "Done", agent.app]
    assert [agent.made(name) for name in ("yes.txt", "no.txt", "other.txt")] == [True, False, False]
    assert model.heard("Use a branch for that") == takes_reasons
    assert model.heard("PostgreSQL") == takes_answers
    assert not model.heard("MariaDB")

    fail_the_next_turn(agent, session, phone)
    asked = [REQUEST for _ in requests] + ["Question" for _ in questions]
    assert kinds_pushed(phone) == [*asked, "Done", "Failed"]


@on(Copilot, Gemini, Kimi)
def test_where_no_hook_can_approve_a_request_is_told_and_the_rest_works(agent, model, phone):
    steps = [agent.touch("yes.txt"), agent.ask("Which one?", "MariaDB", "PostgreSQL"), "It is there."]
    prompt = model.script("Create a file", *steps)
    terminal = agent.open(prompt)

    request = phone.receive("touch yes.txt")
    assert labels(request) == []
    terminal.sees(agent.dialog)
    terminal.press("Enter")
    answer_the_question(phone)

    assert heading(phone.receive("It is there.")) == [prompt, "Done", agent.app]
    assert agent.made("yes.txt")
    assert model.heard("PostgreSQL")
    assert not model.heard("MariaDB")
    gets_withdrawn(phone, request)

    fail_the_next_turn(agent, terminal, phone)
    assert kinds_pushed(phone) == [REQUEST, "Question", "Done", "Failed"]


@on(Claude, Codex, Qwen)
def test_escape_in_the_terminal_ends_the_hook_and_withdraws_the_push(agent, model, phone, box):
    terminal = agent.open(model.script("Create a file", agent.touch("no.txt"), "Left it out."))
    request = phone.receive("touch no.txt")

    terminal.press("Escape")

    hooks_end(box)
    gets_withdrawn(phone, request)
    assert not agent.made("no.txt")


@on(CodeBuddy)
def test_a_question_that_takes_no_answer_is_told(agent, model, phone):
    terminal = agent.open(model.script("Pick a database", agent.ask("Which one?", "MariaDB", "PostgreSQL")))

    assert labels(phone.receive("Question")) == []
    terminal.sees("PostgreSQL")


@on(Qwen)
def test_a_plan_that_takes_no_approval_is_told(agent, model, phone):
    prompt = model.script("Plan the work", call("exit_plan_mode", plan="Add a cache"))
    terminal = agent.open(prompt, "--approval-mode", "plan")

    plan = phone.receive("Add a cache")
    assert (heading(plan)[1], labels(plan)) == ("Plan review", [])
    terminal.sees("Would you like to proceed?")
