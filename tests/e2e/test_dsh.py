import json
import threading

from tests.e2e.agents.dsh import Dsh, DshWeb
from tests.e2e.checks import gets_withdrawn, heading, hooks_end, kinds_pushed, on
from tests.e2e.model import call
from tests.support.ntfy import Phone


@on(DshWeb)
def test_whichever_of_phone_and_browser_loses_has_its_request_closed(agent, model, phone, box):
    agent.open(
        model.script("Create two files", agent.touch("yes.txt"), agent.touch("no.txt"), "One is there.")
    )

    card = agent.tab.opened_card()
    phone.tap(phone.receive("touch yes.txt"), "Approve")
    assert agent.tab.closed_card() == card

    request = phone.receive("touch no.txt")
    agent.tab.answer(agent.tab.opened_card(), "rejected")
    phone.receive("One is there.")
    hooks_end(box)
    gets_withdrawn(phone, request)
    assert agent.made("yes.txt")
    assert not agent.made("no.txt")


@on(DshWeb)
def test_stop_in_the_browser_withdraws_the_push(agent, model, phone, box):
    box.configure(events__cancelled=True)
    session = agent.open(model.script("Create a file", agent.touch("no.txt"), "Left it out."))
    request = phone.receive("touch no.txt")

    agent.tab.stop(session)

    phone.receive("Cancelled")
    gets_withdrawn(phone, request)


@on(DshWeb)
def test_a_plan_is_sent_back_and_then_approved(agent, model, phone):
    plans = [call("exit_plan_mode", plan=plan) for plan in ("# Add a cache", "# Add a tested cache")]
    agent.open("/plan " + model.script("Plan the work", *plans, "Planned."))

    assert heading(phone.receive("Add a cache"))[1] == "Plan review"
    phone.type("Cover it with a test")
    phone.tap(phone.receive("Add a tested cache"), "Approve")

    model.hears("Plan approved")
    assert model.heard("Cover it with a test")


@on(Dsh)
def test_a_projects_env_file_cannot_redirect_the_hook(agent, model, phone, server, box):
    stranger = Phone(server)
    config = json.loads((box.data / "phone_config.json").read_bytes())
    agent.write("project/data/phone_config.json", config | {"topic": stranger.topic})
    agent.write("project/.env", f"A4AGENT_HOME={box.project}/data\n")
    del box.env["A4AGENT_HOME"]  # a variable that is already set would win over the file
    agent.open(model.script("Create a file", agent.touch("no.txt"), "Left it out."))

    phone.tap(phone.receive("touch no.txt"), "Deny")

    phone.receive("Left it out.")
    assert stranger.pushes() == []


@on(DshWeb)
def test_done_waits_for_a_background_subagent(agent, model, phone):
    released = threading.Event()
    part = model.script("Count the files", lambda _: released.wait(60) and "Seven.")
    delegate = call("subagent", description="Counting", prompt=part)
    agent.open(model.script("Hand it off", delegate, "It is under way.", "All is counted."))

    model.hears(part)
    assert kinds_pushed(phone) == []

    released.set()
    phone.receive("All is counted.")
    assert kinds_pushed(phone) == ["Done"]
