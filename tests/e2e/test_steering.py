"""The phone's `stop`, and its text for a session that is at work."""

from tests.e2e.agents.copilot import CopilotWithExtension
from tests.e2e.agents.dsh import DshWeb
from tests.e2e.agents.gemini import Gemini
from tests.e2e.agents.opencode import Kilo, OpenCode, OpenCode1, OpenCode2
from tests.e2e.agents.pi import Pi
from tests.e2e.checks import gets_withdrawn, heading, kinds_pushed, on
from tests.e2e.model import Slow
from tests.support.ntfy import code
from tests.support.waiting import until


def states(box):
    return [session["state"] for session in box.json("sessions")]


@on(OpenCode2, OpenCode1, Kilo, DshWeb, Pi, CopilotWithExtension)
def test_a_turn_is_stopped_then_continued_then_steered(agent, model, phone, box):
    box.configure(reply__enabled=True, events__cancelled=True)
    if not isinstance(agent, OpenCode):  # which has one already
        box.daemon()
    building, making = Slow("Built with cmake."), Slow(agent.look())
    agent.open(model.script("Build it", building))
    building.begins()
    until(lambda: states(box) == ["working"])

    phone.type("stop")
    cancelled = phone.receive("Cancelled")

    model.script("Use make instead", making, "Built without tests.")
    phone.type(f"{code(cancelled)} Use make instead")
    making.begins()

    phone.type(f"{code(cancelled)} " + model.script("And run the tests", "Built and tested."))
    until(lambda: [each["result"] for each in box.json("history")].count("delivered") == 2)
    making.release()

    assert heading(phone.receive("Built and tested."))[1:] == ["Done", agent.app]
    assert not any("Built with" in push["message"] for push in phone.pushes())

    if not isinstance(agent, Pi):  # which asks for nothing
        phone.type(
            f"{code(cancelled)} " + model.script("Create a file", agent.touch("no.txt"), "Left it out.")
        )
        request = phone.receive("touch no.txt")
        phone.type("stop")
        phone.receive("Cancelled")
        gets_withdrawn(phone, request)
        assert not agent.made("no.txt")
        assert states(box) == ["done"]


@on(Gemini)
def test_gemini_stops_after_its_current_call_and_escape_is_no_failure(agent, model, phone, box):
    box.configure(events__cancelled=True)
    box.daemon()
    looking, thinking = Slow(agent.look()), Slow("Thought of it.")
    terminal = agent.open(model.script("Build it", looking, "Built with cmake."))
    looking.begins()

    phone.type("stop")
    phone.receive("after its current step")
    looking.release()
    terminal.sees("Stopped from the phone.")

    terminal.submit(model.script("Think it over", thinking))
    thinking.begins()
    terminal.press("Escape")
    terminal.sees("Request cancelled")
    until(lambda: states(box) == ["done"])
    terminal.submit(model.script("Use make instead", agent.look(), "Built with make."))
    phone.receive("Built with make.")
    assert kinds_pushed(phone) == ["Done"]
    assert "Built with cmake." not in terminal.screen()
