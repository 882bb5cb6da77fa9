import re
import threading

from tests.e2e.agents import query
from tests.e2e.agents.claude_like import Claude
from tests.e2e.checks import gets_withdrawn, heading, hooks_end, kinds_pushed, on
from tests.e2e.model import call

pytestmark = on(Claude)


def test_after_always_the_command_is_not_asked_about_again(agent, model, phone):
    init = call("Bash", command="git init")
    agent.open(model.script("Make a repository, twice", init, init, "Asked once."))

    phone.tap(phone.receive("git init *"), "Always Approve")

    phone.receive("Asked once.")
    assert model.heard("Reinitialized existing Git repository")
    assert kinds_pushed(phone) == ["Permission request", "Done"]


def test_several_questions_are_answered_together(agent, model, phone):
    questions = [
        query("Database?", "SQLite", "PostgreSQL"),
        query("Checks?", "Lint", "Tests", "Types", multiSelect=True),
        query("Name?", "core", "service"),
    ]
    agent.open(model.script("Ask me", call("AskUserQuestion", questions=questions), "Noted."))

    phone.tap(phone.receive("Database?"), "PostgreSQL")
    phone.receive("Checks?")
    phone.type("1 3")
    phone.receive("Name?")
    phone.type("something else")

    model.hears('"Database?"="PostgreSQL", "Checks?"="Lint, Types", "Name?"="something else"')


def test_a_plan_is_sent_back_and_then_approved(agent, model, phone):
    def write(plan):  # Claude Code picks the file and names it to the model
        return lambda request: call(
            "Write", file_path=re.search(r"/\S+/plans/\S+\.md", request)[0], content=plan
        )

    leave = call("ExitPlanMode")
    steps = write("Add a cache"), leave, write("Add a tested cache"), leave, agent.touch("cache.py"), "Built."
    terminal = agent.open(model.script("Plan the work", *steps), "--permission-mode", "plan")

    assert heading(phone.receive("Add a cache"))[1] == "Plan review"
    phone.type("Cover it with a test")
    phone.tap(phone.receive("Add a tested cache"), "Approve")

    phone.receive("touch cache.py")
    assert model.heard("Cover it with a test")
    assert model.heard("User has approved your plan")
    assert "plan mode on" not in terminal.screen()


def test_yes_in_the_terminal_ends_the_hook_while_the_command_still_runs(agent, model, phone, box):
    endless = call("Bash", command="touch started && sleep 600")
    terminal = agent.open(model.script("Start the server", endless, "It has stopped."))
    request = phone.receive("touch started")

    terminal.sees("Do you want to proceed?")
    terminal.press("Enter")

    hooks_end(box)
    gets_withdrawn(phone, request)
    assert kinds_pushed(phone) == ["Permission request"]
    assert agent.made("started")


def test_done_waits_for_a_background_subagent(agent, model, phone):
    released = threading.Event()
    part = model.script("Count the files", lambda _: released.wait(60) and agent.touch("count"), "Seven.")
    delegate = call("Agent", description="Counting", prompt=part, run_in_background=True)
    terminal = agent.open(model.script("Hand it off", delegate, "It is under way.", "All is counted."))

    terminal.sees("It is under way.")
    assert kinds_pushed(phone) == []

    released.set()
    phone.tap(phone.receive("touch count"), "Approve")
    phone.receive("All is counted.")
    assert kinds_pushed(phone) == ["Permission request", "Done"]
    assert agent.made("count")


def test_a_server_left_running_does_not_hold_done_back(agent, model, phone):
    server = call("Bash", command="touch started && sleep 600", run_in_background=True)
    agent.open(model.script("Start the server", server, "It is running."))

    phone.tap(phone.receive("touch started"), "Approve")

    assert heading(phone.receive("It is running."))[1] == "Done"


def test_yes_to_the_first_of_two_edits_of_a_file_withdraws_that_one_alone(agent, model, phone, box):
    (file := box.project / "notes.txt").write_text("one\ntwo\n")
    edits = [
        call("Edit", file_path="notes.txt", old_string=old, new_string=old.upper()) for old in ("one", "two")
    ]
    terminal = agent.open(model.script("Shout", call("Read", file_path="notes.txt"), edits, "Shouted."))
    first = phone.receive("+ ONE")
    terminal.sees("Do you want to")

    terminal.press("Enter")

    gets_withdrawn(phone, first)
    phone.tap(phone.receive("+ TWO"), "Approve")
    phone.receive("Shouted.")
    assert file.read_text() == "ONE\nTWO\n"


def test_a_slash_command_makes_a_title_but_a_tasks_prompt_stays_text(agent, model, phone, box):
    agent.write(".claude/commands/fix.md", "Mend it.\n\n" + model.script("Fix that bug", "Fixed."))
    agent.open("/fix 123")
    assert phone.receive("Fixed.")["title"] == "/fix 123"

    box.run("run", "--engine", "claude", model.script("/clear the cache", "Cleared."))
    phone.receive("Cleared.")
