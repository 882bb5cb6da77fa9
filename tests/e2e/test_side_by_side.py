"""Three engines at once, seen and steered from the phone."""

from contextlib import ExitStack
from functools import partial

from tests.e2e.agents import UTILITIES
from tests.e2e.agents.claude_like import Claude
from tests.e2e.agents.codex import Codex
from tests.e2e.agents.opencode import OpenCode2
from tests.e2e.model import Slow
from tests.support.waiting import until


def joined(kind, box, model, cleanup):
    for name in (*UTILITIES.split(), "node"):  # each engine links these anew
        (box.bin / name).unlink(missing_ok=True)
    agent = kind(box, model)
    cleanup.enter_context(agent.cleanup)
    agent.join()
    return agent


def status(phone):
    """By title: the code and the state."""
    phone.type("status")
    lines = (line.split(" · ") for line in phone.receive(" · Write the parser")["message"].splitlines())
    return {title: (code, state.split()[0]) for code, state, _, title in lines}


def test_status_is_true_and_stop_ends_one_turn_which_a_reply_continues(box, model, phone):
    phone.receive = partial(phone.receive, timeout=90)
    box.run("config", "set", "reply.enabled", "true")
    with ExitStack() as cleanup:
        claude, codex, opencode = (joined(kind, box, model, cleanup) for kind in (Claude, Codex, OpenCode2))
        building, testing = Slow("Built with cmake."), Slow("The tests pass.")
        claude.open(model.script("Write the parser", claude.touch("parser.py"), "It is written."))
        codex_terminal = codex.open(model.script("Build it", building))
        opencode.open(model.script("Run the tests", testing))
        request = phone.receive("touch parser.py")
        building.begins()
        testing.begins()
        until(lambda: len(box.json("sessions")) == 3)

        before = status(phone)
        (opencodes,) = set(before) - {"Write the parser", "Build it"}
        states = {title: state for title, (_, state) in before.items()}
        assert states == {"Write the parser": "waiting", "Build it": "working", opencodes: "working"}

        phone.type("stop")
        phone.tap(phone.receive("Which one should stop?"), "Build it")
        phone.receive("Stopped")
        until(lambda: status(phone)["Build it"][1] == "done")
        after = status(phone)
        assert (after["Write the parser"][1], after[opencodes][1]) == ("waiting", "working")

        phone.type(f"{before['Build it'][0]} " + model.script("Use make instead", "Built with make."))
        phone.receive("Built with make.")
        codex_terminal.sees("Built with make.")

        phone.tap(request, "Approve")
        testing.release()
        phone.receive("It is written.")
        phone.receive("The tests pass.")
        assert [state for _, state in status(phone).values()] == ["done"] * 3
