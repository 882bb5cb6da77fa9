import json
import sys

import pytest

from a4agent_cli.engines.copilot import ENGINE
from a4agent_cli.events import Answer, Choice, Finished, Grant
from tests.support.sandbox import payload

SESSION = payload("copilot/stop")["sessionId"]


def parse(home, name, kind="stop", **changes):
    return ENGINE.hook_format.parse(home, kind, payload(f"copilot/{name}", **changes))


def request(home, name, **changes):
    """With changes to what is asked."""
    event = payload(f"copilot/extension-{name}")["event"]
    event["data"]["permissionRequest"] |= changes
    return parse(home, f"extension-{name}", event=event)


def result(event, *answer, **fields):
    return ENGINE.hook_format.render(event, Answer(*answer, **fields))["result"]


def record(box, *events):
    """As Copilot does, with the start of the hook last."""
    folder = box.root / ".copilot/session-state" / SESSION
    folder.mkdir(parents=True, exist_ok=True)
    rows = [
        {"id": "1", "timestamp": "2100-01-01T00:00:00.000Z", **each}
        for each in (*events, {"type": "hook.start"})
    ]
    (folder / "events.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def message(role, content, **more):
    return {"type": f"{role}.message", "data": {"content": content, **more}}


def test_a_plan_is_never_approved_into_autopilot(home):
    assert result(parse(home, "extension-plan"), "approve")["response"]["selectedAction"] == "interactive"


def test_always_grants_what_it_says(home):
    event = request(home, "permission-shell")
    assert event.what.grants == (Grant("rule", "session", "touch *"),)
    assert result(event, "always")["result"]["approval"] == {
        "kind": "commands",
        "commandIdentifiers": ["touch"],
    }


@pytest.mark.parametrize("name", ["permission-shell", "permission-write", "permission-path"])
def test_leaving_the_sandbox_is_shown_and_never_granted_for_good(home, name):
    permission = request(home, name, requestSandboxBypass=True).what
    assert "requestSandboxBypass" in permission.arguments
    assert permission.grants == ()


def test_consent_to_an_extension_is_given_in_the_terminal_alone(home):
    assert request(home, "permission-path", kind="extension-permission-access").prompt == "notify-only"


def test_a_form_is_filled_in_or_declined(home):
    event = parse(home, "extension-question")
    filled = result(event, "answer", choices=(Choice(("SQLite",)),))
    assert filled == {"result": {"action": "accept", "content": {"choice": "SQLite"}}}
    assert result(event, "deny") == {"result": {"action": "decline"}}


def test_the_hooks_keep_quiet_just_as_long_as_the_extension_lives(box, home):
    extension = box.spawn(
        [sys.executable, "-c", "print(flush=True); input()", "extension_bootstrap.mjs"], stdin=-1
    )
    extension.stdout.readline()
    parse(home, "extension-joining", sessionId=SESSION, extensionPid=extension.pid)
    assert parse(home, "stop") is None
    assert parse(home, "stop", sessionId="another") is not None
    extension.communicate("\n")
    assert parse(home, "stop") is not None


def test_the_same_hooks_run_by_another_app_are_ignored(home):
    assert parse(home, "stop-pascal-case") is None


def test_a_subagent_is_no_session_of_its_own(box, home):
    record(box)
    subagents = {"sessionId": "helper", "agentId": "helper", "parentAgentId": SESSION}
    assert parse(home, "stop", **subagents) is None
    assert parse(home, "prompt", **subagents) is None
    assert parse(home, "question", **subagents, toolResult={}).session.id == SESSION


def test_title_and_ending_are_the_users_and_the_main_agents_words(box, home):
    record(
        box,
        message("user", "<skill>Read PDFs</skill>", source="skill-pdf"),
        message("user", "Fix the form"),
        message("assistant", "It is fixed."),
        message("assistant", "My part is over.") | {"agentId": "helper"},
    )
    event = parse(home, "stop")
    assert (event.session.title, event.what) == ("Fix the form", Finished("success", "It is fixed."))


def test_a_request_is_told_in_full_unless_it_is_settled_already(box, home):
    requested = payload("copilot/extension-permission-write")["event"]
    record(box, requested)
    assert parse(home, "notification-permission").what.changes[0].diff == "+hello"
    record(box, requested, {"type": "permission.completed", "data": requested["data"]})
    assert parse(home, "notification-permission") is None


def test_a_failed_call_ends_the_turn_only_if_no_later_one_succeeds(box, home):
    record(box, message("assistant", "It worked this time."))
    assert parse(home, "error", "failure") is None
    record(box, {"type": "session.error", "data": {"message": "400 No"}}, message("user", "Again"))
    assert parse(home, "error", "failure").what[:2] == ("failed", "400 No")
