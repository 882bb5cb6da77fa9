from tests.e2e.agents.kimi import Kimi
from tests.e2e.checks import heading, kinds_pushed, on
from tests.e2e.model import Slow
from tests.support.ntfy import code


@on(Kimi)
def test_one_reply_goes_into_the_open_session_and_none_is_run_headless(agent, model, phone, box):
    box.configure(reply__enabled=True, events__cancelled=True)
    box.daemon()
    terminal = agent.open(model.script("Write the parser", "It is written."))
    phone.receive("It is written.")

    thinking = Slow("Thought of it.")
    terminal.submit(model.script("Think it over", thinking))  # while a hook waits for a reply
    thinking.begins()
    terminal.press("Escape")
    phone.receive("Cancelled")
    terminal.submit(model.script("Write the lexer", "That too."))
    ending = phone.receive("That too.")

    phone.type(f"{code(ending)} " + model.script("Now add tests", "They are added."))
    assert heading(phone.receive("They are added."))[1:] == ["Done", agent.app]
    terminal.sees("They are added.")

    phone.type(f"{code(ending)} Now add docs")  # Kimi would drop a second reply in a row
    phone.receive("approves everything")
    assert "approves everything" in box.run("run", "--engine", "kimi", "Now add docs", check=False).stderr
    assert not model.heard("Now add docs")
    assert kinds_pushed(phone) == ["Done", "Cancelled", "Done", "Done"]
