from tests.e2e.agents.copilot import Copilot, CopilotWithExtension
from tests.e2e.checks import gets_withdrawn, heading, kinds_pushed, on
from tests.e2e.model import call
from tests.support.ntfy import labels
from tests.support.waiting import until


@on(CopilotWithExtension)
def test_a_plan_then_always_then_the_terminal_answers_first(agent, model, phone, box):
    plans = [call("exit_plan_mode", summary=plan) for plan in ("Add a cache", "Add a tested cache")]
    create = call("create", path=str(box.project / "cache.py"), file_text="CACHE = {}\n")
    commands = [
        agent.touch("one.txt"),
        agent.touch("two.txt"),
        call("bash", command="mkdir three", description="A folder"),
    ]
    part = model.script("Create the files", *commands, "My part is over.")
    delegate = call("task", agent_type="general-purpose", name="part", description="A part", prompt=part)
    prompt = model.script("Plan the work", *plans, create, delegate, "Built.")
    terminal = agent.open(prompt, "--plan", "--name=Mine")

    assert heading(phone.receive("Add a cache"))[:2] == ["Mine", "Plan review"]
    phone.type("Cover it with a test")
    phone.tap(phone.receive("Add a tested cache"), "Approve")
    phone.tap(phone.receive("CACHE = {}"), "Approve")  # so the plan did not switch autopilot on
    phone.tap(phone.receive("touch *"), "Always Approve")
    request = phone.receive("mkdir three")
    assert heading(request)[2] == "Copilot CLI · subagent"
    terminal.sees(agent.dialog)
    terminal.press("Enter")

    phone.receive("Built.")
    gets_withdrawn(phone, request)
    assert model.heard("Cover it with a test")
    assert all(map(agent.made, ("cache.py", "one.txt", "two.txt", "three")))
    assert kinds_pushed(phone) == ["Plan review"] * 2 + ["Permission request"] * 3 + ["Done"]


@on(Copilot)
def test_the_hooks_take_over_when_the_user_refuses_the_extension(agent, model, phone, box):
    assert not (box.root / ".copilot/settings.json").exists()  # the switch is the user's to set
    prompt = model.script("Plan the work", call("exit_plan_mode", summary="Add a cache"))
    terminal = agent.open(prompt, "--plan", "--experimental")

    terminal.sees("wants elevated permissions")
    terminal.press("Escape")

    plan = phone.receive("Add a cache")
    assert (heading(plan)[1], labels(plan)) == ("Plan review", [])

    terminal.sees("Accept plan")
    terminal.press("Escape")
    until(lambda: [session["state"] for session in box.json("sessions")] == ["done"], terminal.screen)
