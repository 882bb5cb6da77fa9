"""Codex where only its hooks can be used, and what is alike with and without its daemon."""

import threading

from a4agent_cli.engines.codex.definition import ENGINE
from a4agent_cli.store.home import Home
from tests.e2e.agents.codex import Codex, CodexWithoutDaemon
from tests.e2e.checks import gets_withdrawn, heading, hooks_end, kinds_pushed, on
from tests.e2e.model import Failure, call
from tests.support.ntfy import labels
from tests.support.waiting import until

SET_GOAL = call("goals.create_goal", objective="Pass all tests")
SEND_BACK_ONCE = """
if not json.load(sys.stdin)["stop_hook_active"]:
    print(json.dumps({"decision": "block", "reason": "Run the linter first"}))
"""


@on(CodexWithoutDaemon)
def test_doctor_names_the_trust_step_until_it_is_taken(installed, box, home):
    def faults():
        checks = box.json("doctor")["checks"]
        return [each["fix"] for each in checks if (each["check"], each["status"]) == ("codex", "broken")]

    box.run("install-hooks", "--engine", "codex")
    (fix,) = faults()
    assert "Trust all and continue" in fix

    installed.trust()
    assert faults() == []

    installed.configure("features.codex_hooks = false")
    (fix,) = faults()
    assert "features.codex_hooks" in fix
    assert "does not list" in ENGINE.diagnose(home).cause


def join_beside_a_hook_that_blocks_once(agent, model, box):
    box.script("check", SEND_BACK_ONCE)
    theirs = {"hooks": [{"type": "command", "command": "check"}]}
    agent.write(".codex/hooks.json", {"hooks": {"Stop": [theirs]}})
    agent.join()
    model.script("Run the linter first", "It is linted.")


def run_exec(box, *arguments, **options):
    """In a session of its own, as from a terminal, even if the tests are a container's command."""
    assert box.spawn(["codex", "exec", *arguments], start_new_session=True, **options).wait(60) == 0
    hooks_end(box)


@on(CodexWithoutDaemon)
def test_hooks_that_join_the_users_own_in_hooks_json_give_one_done_though_that_blocks(
    installed, model, phone, box
):
    join_beside_a_hook_that_blocks_once(installed, model, box)
    assert "a4agent" not in (box.root / ".codex/config.toml").read_text()
    assert ENGINE.diagnose(Home()) is None

    installed.open(model.script("Write the parser", "It is written."))

    phone.receive("It is linted.")
    assert kinds_pushed(phone) == ["Done"]


@on(CodexWithoutDaemon)
def test_exec_is_done_at_its_real_end_though_a_hook_blocks(installed, model, phone, box):
    join_beside_a_hook_that_blocks_once(installed, model, box)
    prompt = model.script("Write the parser", "It is written.")
    run_exec(box, prompt)
    phone.receive("It is linted.")
    assert kinds_pushed(phone) == ["Done"]

    run_exec(box, model.script("Aim high", SET_GOAL, "It has begun."))
    phone.receive("It is linted.")

    # Where nothing can watch for the end, each round is told, and so the last is too.
    run_exec(box, prompt, env={"CI": "true"})
    phone.receive("It is linted.")
    run_exec(box, "--ephemeral", prompt)
    phone.receive("It is linted.")
    assert kinds_pushed(phone) == ["Done"] * 6


@on(CodexWithoutDaemon)
def test_exec_is_done_though_it_leaves_a_goal_unfinished(agent, model, phone, box):
    run_exec(box, model.script("Aim high", SET_GOAL, "It has begun."))
    phone.receive("It has begun.")
    run_exec(box, "resume", "--last", model.script("Go on", "It went on."))
    phone.receive("It went on.")
    assert [entry["kind"] for entry in box.json("history")] == ["success", "success"]


@on(CodexWithoutDaemon)
def test_a_reply_is_refused_after_esc_and_queued_during_a_turn(agent, model, phone, box):
    box.run("config", "set", "reply.enabled", "true")
    box.daemon()
    released = threading.Event()
    agent.cleanup.callback(released.set)
    terminal = agent.open(model.script("Build it", lambda _: released.wait(120) and "Too late."))
    model.hears("Build it")
    terminal.press("Escape")
    terminal.sees("interrupted")
    until(lambda: box.json("history"))

    session_code = box.json("sessions")[0]["code"]
    phone.type(f"{session_code} Use make")
    assert "interrupted" in phone.receive("Not delivered")["message"]

    terminal.submit(model.script("Say hello", lambda _: released.wait(120) and "Hello."))
    model.hears("Say hello")
    phone.type(f"{session_code} {model.script('Say more', 'More.')}")
    phone.receive("Queued")
    released.set()
    terminal.sees("More.")
    assert not model.heard("Use make")
    results = {each["summary"]: each["result"] for each in box.json("history") if each["kind"] == "reply"}
    assert results == {"Use make": "not delivered", "Say more": "queued"}


@on(CodexWithoutDaemon)
def test_the_terminal_asks_when_the_phone_stays_silent(agent, model, phone, box):
    box.configure(hook__timeout=2)
    (box.root / "elsewhere").mkdir()
    touch = agent.touch("yes.txt", workdir="../elsewhere")
    terminal = agent.open(model.script("Create a file", touch, "It is there."))
    request = phone.receive("touch yes.txt")
    assert "elsewhere" in request["message"]

    terminal.sees("Would you like to run")
    gets_withdrawn(phone, request)
    assert "Hook failed" not in terminal.screen()
    assert not agent.made("../elsewhere/yes.txt")

    terminal.press("y")
    phone.receive("It is there.")
    assert agent.made("../elsewhere/yes.txt")


@on(CodexWithoutDaemon)
def test_a_failure_under_exec_is_reported_once(agent, model, phone, box):
    prompt = model.script("Try your luck", Failure("The model is out of order"))
    assert box.spawn(["codex", "exec", prompt]).wait(60) == 1

    phone.receive("The model is out of order")
    assert kinds_pushed(phone) == ["Failed"]


@on(CodexWithoutDaemon)
def test_an_attempt_whose_retry_succeeds_is_no_failure(agent, model, phone, box):
    agent.open(model.script("Try twice", Failure("A hiccup", status=500), "The second try worked."))

    phone.receive("The second try worked.")
    hooks_end(box)
    assert kinds_pushed(phone) == ["Done"]


@on(CodexWithoutDaemon)
def test_a_plan_is_told_without_buttons(agent, model, phone):
    terminal = agent.open(model.script("Say hello", "Hello."))
    phone.receive("Hello.")
    terminal.submit("/plan")
    terminal.sees("Plan mode")
    terminal.submit(model.script("Plan the work", "<proposed_plan>\nAdd a cache\n</proposed_plan>"))

    plan = phone.receive("Add a cache")
    assert (heading(plan)[1], labels(plan)) == ("Plan review", [])
    terminal.sees("Implement this plan?")


@on(Codex, CodexWithoutDaemon)
def test_a_goal_and_a_review_each_end_once_under_a_title_of_the_users(agent, model, phone, box):
    terminal = agent.open(model.script("Say hello", "Hello."))
    phone.receive("Hello.")
    complete = call("goals.update_goal", status="complete")
    terminal.submit(
        "/goal " + model.script("Pass all tests", "One passes.", "Two pass.", complete, "All pass.")
    )
    assert phone.receive("All pass.")["title"] == "Say hello"  # not the name that Codex made up

    terminal.submit("/rename Parser")
    terminal.submit("/review " + model.script("Look at the parser", "It is sound."))
    assert phone.receive("It is sound.")["title"] == "Parser"
    terminal.submit("/review " + model.script("Look again", Failure("The model is out of order")))
    phone.receive("The model is out of order")

    hooks_end(box)
    assert kinds_pushed(phone) == ["Done", "Done", "Done", "Failed"]


@on(CodexWithoutDaemon)
def test_an_ephemeral_run_ends_once_even_if_it_answers_in_json(agent, model, phone, box):
    def run(prompt, *steps):
        return box.spawn(["codex", "exec", "--ephemeral", model.script(prompt, *steps)]).wait(60)

    assert run("Count the files", Failure("A hiccup", status=500), '{"files": 3}') == 0
    assert phone.receive('"files"')["title"] == "Count the files"
    assert run("Try your luck", Failure("The model is out of order")) == 1
    phone.receive("The model is out of order")

    hooks_end(box)
    assert kinds_pushed(phone) == ["Done", "Failed"]


@on(CodexWithoutDaemon)
def test_a_run_that_the_agent_starts_itself_has_no_done(agent, model, phone, box):
    model.script("Help out", "Helped.")
    command = f"PATH={box.bin} codex exec 'Help out' < /dev/null > helper.txt"
    run = box.spawn(["codex", "exec", model.script("Get help", agent.shell(command), "It helped.")])
    phone.tap(phone.receive("codex exec"), "Approve")

    assert run.wait(60) == 0
    until(lambda: "Helped." in (box.project / "helper.txt").read_text())
    hooks_end(box)
    assert kinds_pushed(phone) == ["Permission request", "Done"]
