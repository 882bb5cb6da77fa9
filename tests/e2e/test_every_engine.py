"""What works alike on several engines."""

from tests.e2e.agents.claude_like import Claude, CodeBuddy, Qwen
from tests.e2e.agents.codex import Codex
from tests.e2e.agents.dsh import Dsh, DshWeb
from tests.e2e.agents.opencode import OpenCode, OpenCode1, OpenCode2
from tests.e2e.checks import gets_withdrawn, heading, hooks_end, kinds_pushed, on
from tests.e2e.model import TITLE, Failure, call
from tests.support.ntfy import labels

EVERY = (Claude, Codex, CodeBuddy, Qwen, OpenCode2, OpenCode1, Dsh, DshWeb)


@on(*EVERY)
def test_one_command_is_approved_one_denied_and_the_turn_is_done(agent, model, phone):
    prompt = model.script("Create two files", agent.touch("yes.txt"), agent.touch("no.txt"), "One is there.")
    agent.open(prompt)

    phone.tap(phone.receive("touch yes.txt"), "Approve")
    phone.tap(phone.receive("touch no.txt"), "Deny")

    title = TITLE if isinstance(agent, OpenCode) else prompt
    assert heading(phone.receive("One is there.")) == [title, "Done", agent.app]
    assert agent.made("yes.txt")
    assert not agent.made("no.txt")
    assert kinds_pushed(phone) == ["Permission request", "Permission request", "Done"]


@on(Claude, Codex, CodeBuddy, Qwen, OpenCode2, OpenCode1)
def test_a_typed_reason_denies_and_reaches_the_model(agent, model, phone):
    agent.open(model.script("Create a file", agent.touch("no.txt"), "Left it out."))

    phone.receive("touch no.txt")
    phone.type("Use a branch for that")

    phone.receive("Left it out.")
    assert model.heard("Use a branch for that")
    assert not agent.made("no.txt")


@on(Claude, Codex, Qwen, OpenCode2, OpenCode1, DshWeb)
def test_a_tapped_option_reaches_the_model(agent, model, phone):
    agent.open(model.script("Pick a database", agent.ask("Which one?", "SQLite", "PostgreSQL"), "Noted."))

    question = phone.receive("Which one?")
    assert labels(question) == ["SQLite", "PostgreSQL"]
    phone.tap(question, "PostgreSQL")

    phone.receive("Noted.")
    assert model.heard("PostgreSQL")
    assert not model.heard("SQLite")


@on(*EVERY)
def test_a_model_error_is_reported_once_as_failed(agent, model, phone):
    agent.open(model.script("Try your luck", Failure("The model is out of order")))

    assert "{" not in phone.receive("The model is out of order")["message"]
    assert kinds_pushed(phone) == ["Failed"]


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
    terminal = agent.open(model.script("Pick a database", agent.ask("Which one?", "SQLite", "PostgreSQL")))

    assert labels(phone.receive("Question")) == []
    terminal.sees("PostgreSQL")


@on(Qwen)
def test_a_plan_that_takes_no_approval_is_told(agent, model, phone):
    prompt = model.script("Plan the work", call("exit_plan_mode", plan="Add a cache"))
    terminal = agent.open(prompt, "--approval-mode", "plan")

    plan = phone.receive("Add a cache")
    assert (heading(plan)[1], labels(plan)) == ("Plan review", [])
    terminal.sees("Would you like to proceed?")
