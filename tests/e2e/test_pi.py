from tests.e2e.agents.pi import Pi
from tests.e2e.checks import gets_withdrawn, heading, kinds_pushed, on
from tests.e2e.model import Failure
from tests.support.ntfy import labels
from tests.support.waiting import until

GATE = """
export default (pi) => pi.on('tool_call', async (call, ctx) => {
  if (!(await ctx.ui.confirm(`May I run ${call.input.command}?`, ''))) return { block: true };
});
"""


@on(Pi)
def test_another_extensions_dialog_is_told_and_so_is_each_ending(agent, model, phone, box):
    agent.write(".pi/agent/extensions/gate.js", GATE)
    prompt = model.script("Create a file", agent.touch("yes.txt"), "It is there.")
    terminal = agent.open(prompt)

    dialog = phone.receive("May I run touch yes.txt?")
    assert labels(dialog) == []
    terminal.press("Enter")
    assert heading(phone.receive("It is there.")) == [prompt, "Done", "pi"]
    gets_withdrawn(phone, dialog)
    assert agent.made("yes.txt")

    terminal.submit("/name Mine")
    terminal.submit(model.script("Try your luck", Failure("The model is out of order")))
    failure = phone.receive("The model is out of order")
    assert failure["title"] == "Mine"
    assert "{" not in failure["message"]
    assert kinds_pushed(phone) == ["Question", "Done", "Failed"]


@on(Pi)
def test_pi_is_none_the_worse_once_a4agent_is_gone(agent, model, box):
    extension = box.root / ".pi/agent/extensions/a4agent.js"
    extension.write_text(extension.read_text().replace('"command": ["', '"command": ["/gone'))

    terminal = agent.open(model.script("Create a file", agent.touch("yes.txt"), "It is there."))

    terminal.sees("It is there.")
    terminal.submit(model.script("Create another", agent.touch("two.txt"), "That too."))
    until(lambda: agent.made("two.txt"), terminal.screen)
    assert "rror" not in terminal.screen()
