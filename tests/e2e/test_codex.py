from tests.e2e.agents.codex import Codex
from tests.e2e.checks import gets_withdrawn, heading, hooks_end, kinds_pushed, on
from tests.e2e.model import Failure
from tests.support.ntfy import labels

pytestmark = on(Codex)


def test_doctor_names_the_trust_step_until_it_is_taken(installed, box):
    def faults():
        checks = box.json("doctor")["checks"]
        return [each["fix"] for each in checks if (each["check"], each["status"]) == ("codex", "broken")]

    box.run("install-hooks", "--engine", "codex")
    (fix,) = faults()
    assert "Trust all and continue" in fix

    installed.trust()
    assert faults() == []


def test_the_terminal_asks_when_the_phone_stays_silent(agent, model, phone, box):
    box.configure(hook__timeout=2)
    terminal = agent.open(model.script("Create a file", agent.touch("yes.txt"), "It is there."))
    request = phone.receive("touch yes.txt")

    terminal.sees("Would you like to run")
    gets_withdrawn(phone, request)
    assert "Hook failed" not in terminal.screen()
    assert not agent.made("yes.txt")

    terminal.press("y")
    phone.receive("It is there.")
    assert agent.made("yes.txt")


def test_a_failure_under_exec_is_reported_once(agent, model, phone, box):
    prompt = model.script("Try your luck", Failure("The model is out of order"))
    assert box.spawn(["codex", "exec", prompt]).wait(60) == 1

    phone.receive("The model is out of order")
    assert kinds_pushed(phone) == ["Failed"]


def test_an_attempt_whose_retry_succeeds_is_no_failure(agent, model, phone, box):
    agent.open(model.script("Try twice", Failure("A hiccup", status=500), "The second try worked."))

    phone.receive("The second try worked.")
    hooks_end(box)
    assert kinds_pushed(phone) == ["Done"]


def test_a_plan_is_told_without_buttons(agent, model, phone):
    terminal = agent.open(model.script("Say hello", "Hello."))
    phone.receive("Hello.")
    terminal.submit("/plan")
    terminal.sees("Plan mode")
    terminal.submit(model.script("Plan the work", "<proposed_plan>\nAdd a cache\n</proposed_plan>"))

    plan = phone.receive("Add a cache")
    assert (heading(plan)[1], labels(plan)) == ("Plan review", [])
    terminal.sees("Implement this plan?")
