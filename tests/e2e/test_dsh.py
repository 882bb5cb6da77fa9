import json
import shutil

from tests.e2e.agents.dsh import Dsh, DshWeb
from tests.e2e.checks import gets_withdrawn, heading, hooks_end, kinds_pushed, on
from tests.e2e.model import Slow, call
from tests.support.ntfy import Phone
from tests.support.sandbox import PAYLOADS


@on(DshWeb)
def test_whichever_of_phone_and_browser_loses_has_its_request_closed(agent, model, phone, box):
    box.configure(events__cancelled=True)
    steps = [agent.touch("yes.txt"), agent.touch("no.txt"), agent.touch("never.txt")]
    session = agent.open(model.script("Create three files", *steps))

    card = agent.tab.opened_card()
    phone.tap(phone.receive("touch yes.txt"), "Approve")
    assert agent.tab.closed_card() == card

    request = phone.receive("touch no.txt")
    agent.tab.answer(agent.tab.opened_card(), "rejected")
    gets_withdrawn(phone, request)

    request = phone.receive("touch never.txt")
    agent.tab.stop(session)
    phone.receive("Cancelled")
    gets_withdrawn(phone, request)
    hooks_end(box)
    assert [agent.made(name) for name in ("yes.txt", "no.txt", "never.txt")] == [True, False, False]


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
def test_done_waits_for_a_background_subagent_and_stop_ends_one(agent, model, phone, box):
    def delegate(prompt, part, step, afterwards):
        handing_off = call("subagent", description="A part", prompt=model.script(part, step))
        session = agent.open(model.script(prompt, handing_off, "It is under way.", afterwards))
        step.begins()
        return session

    box.configure(events__cancelled=True)
    box.daemon()
    counting = Slow("Seven.")
    session = delegate("Hand it off", "Count the files", counting, "All is counted.")
    agent.tab.rename(session, "Mine")
    assert kinds_pushed(phone) == []
    counting.release()
    assert phone.receive("All is counted.")["title"] == "Mine"

    delegate("Delegate again", "Count the lines", Slow("Many."), Slow("Carried on."))
    assert kinds_pushed(phone) == ["Done"]
    phone.type("stop")
    phone.receive("Cancelled")
    assert kinds_pushed(phone) == ["Done", "Cancelled"]


@on(DshWeb)
def test_the_bridge_that_the_first_release_installed_still_works(installed, model, phone, box):
    box.configure(reply__enabled=True)
    box.run("install-hooks", "--engine", "dsh")
    shutil.copy(PAYLOADS / "dsh/first-bridge.mjs", *box.data.glob("installs/*.mjs"))
    installed.serve()
    installed.open(model.script("Create a file", installed.touch("yes.txt"), "It is there."))

    phone.tap(phone.receive("touch yes.txt"), "Approve")
    phone.receive("It is there.")
    phone.type(model.script("Now add tests", "They are added."))

    phone.receive("They are added.")
    assert installed.made("yes.txt")
