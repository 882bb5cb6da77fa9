from tests.e2e.agents.claude_like import Claude, CodeBuddy, Qwen
from tests.e2e.agents.codex import Codex
from tests.e2e.agents.dsh import Dsh
from tests.e2e.agents.opencode import OpenCode1, OpenCode2
from tests.e2e.checks import heading, hooks_end, kinds_pushed, on
from tests.e2e.model import Failure


@on(Claude, Codex, CodeBuddy, Qwen, OpenCode2, OpenCode1, Dsh)
def test_done_and_failed_are_reported_once_each(agent, model, phone, box):
    box.configure(reply__enabled=True)  # a hook that stayed behind for one would hang the run
    like_an_option = model.script("--version is what to add", "It is added.")
    done = box.run("run", "--engine", agent.engine, "--", like_an_option)
    assert done.stdout.strip() == "It is added."
    assert heading(phone.receive("It is added.")) == [like_an_option, "Done", f"Task #1 · {agent.app}"]

    doomed = model.script("Try your luck", Failure("The model is out of order"))
    assert box.run("run", "--engine", agent.engine, doomed, check=False).returncode != 0
    assert heading(phone.receive("The model is out of order")) == [doomed, "Failed", f"Task #2 · {agent.app}"]

    hooks_end(box)
    assert kinds_pushed(phone) == ["Done", "Failed"]


@on(Claude, Codex, Dsh)
def test_a_permission_reaches_the_phone_even_at_home(agent, model, phone, box):
    box.run("mode", "home")
    prompt = model.script("Create a file", agent.touch("yes.txt"), "It is there.")
    task = box.start("run", "--engine", agent.engine, prompt)

    phone.tap(phone.receive("touch yes.txt"), "Approve")

    assert task.wait(60) == 0
    assert agent.made("yes.txt")


@on(CodeBuddy, Qwen, OpenCode2)
def test_an_engine_that_asks_nobody_when_headless_runs_nothing_unapproved(agent, model, phone, box):
    box.run(
        "run", "--engine", agent.engine, model.script("Create a file", agent.touch("no.txt"), "Left it out.")
    )

    assert not agent.made("no.txt")
    assert kinds_pushed(phone) == ["Done"]


@on(OpenCode1)
def test_a_turn_that_ends_at_a_refused_permission_has_failed(agent, model, phone, box):
    prompt = model.script("Create a file", agent.touch("no.txt"))
    assert box.run("run", "--engine", "opencode", prompt, check=False).returncode == 1

    assert heading(phone.receive("touch no.txt"))[1] == "Failed"
    assert not agent.made("no.txt")
