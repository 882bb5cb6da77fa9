"""The requests of Codex's daemon. Each captured one comes with a reply that the daemon accepted."""

import pytest

from a4agent_cli.engines.codex import prompts
from a4agent_cli.events import Answer, Change, Choice, Grant
from tests.support.sandbox import payload

NEW_FILE = {"path": "/p/a.txt", "kind": {"type": "add"}, "diff": "hi\n"}


def prompt(name, changes=(NEW_FILE,), **params):
    request = payload(f"codex/app-server/{name}")["request"]
    return prompts.understand(request["method"], request["params"] | params, list(changes))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("command", Answer("always")),
        ("patch", Answer("always")),
        ("mcp-tool", Answer("always")),
        ("permissions", Answer("approve")),
        ("question", Answer("answer", choices=(Choice(("PostgreSQL",)),))),
        ("mcp-form", Answer("answer", choices=(Choice(("staging",)),))),
    ],
)
def test_an_answer_becomes_the_reply_that_codex_took(name, answer):
    assert prompt(name).result(answer) == payload(f"codex/app-server/{name}")["reply"]["result"]


@pytest.mark.parametrize("verdict", ["deny", "reply", "stop"])
@pytest.mark.parametrize("name", ["command", "patch", "mcp-tool", "permissions", "mcp-form"])
def test_nothing_but_an_approval_approves(name, verdict):
    refusals = [{"decision": "decline"}, {"action": "decline"}, {"permissions": {}, "scope": "turn"}]
    assert prompt(name).result(Answer(verdict, "why")) in refusals


def test_always_is_offered_only_where_codex_offers_it_and_says_what_it_grants():
    assert prompt("command").what.grants == (Grant("rule", "everywhere", "mkdir -p *"),)
    for_session = prompt("command", availableDecisions=["accept", "acceptForSession"])
    assert for_session.what.grants == (Grant("rule", "session", "mkdir -p d1"),)
    only_once = prompt("command", availableDecisions=["accept", "cancel"])
    assert only_once.what.grants == ()
    assert only_once.result(Answer("always")) == {"decision": "accept"}


@pytest.mark.parametrize("command", ["./bash -lc ls", "/tmp/x/bash -c ls", "/bin/bash -c ls more"])
def test_only_the_systems_shell_is_left_out_of_a_command(command):
    assert prompt("command").what.command == "mkdir -p d1"
    assert prompt("command", command=command).what.command == command


def test_all_that_widens_a_command_is_shown():
    what = prompt(
        "command",
        cwd="/srv/shop",
        kind="writeStdin",
        environmentId="staging-box",
        networkApprovalContext={"host": "example.com", "protocol": "https"},
        additionalPermissions={"fileSystem": {"write": ["/etc"]}},
    ).what
    assert what.folder == "/srv/shop"
    assert all(word in what.arguments for word in ("writeStdin", "staging-box", "example.com", "/etc"))


def test_a_patch_shows_every_file_and_without_them_cannot_be_approved():
    moved = {"path": "/p/b", "kind": {"type": "update", "move_path": "/p/c"}, "diff": "@@ -1 +1 @@\n-x\n+y\n"}
    deleted = {"path": "/p/d", "kind": {"type": "delete"}, "diff": "old\n"}
    assert prompt("patch", [NEW_FILE, moved, deleted]).what.changes == (
        Change("/p/a.txt", "+hi", "write"),
        Change("/p/b", "-x\n+y", moved_to="/p/c"),
        Change("/p/d", "-old", "delete"),
    )
    assert prompt("patch", []).what.exact_input is None


def test_what_cannot_be_answered_from_a_phone_is_still_told():
    secret = {"id": "key", "question": "Which key?", "isSecret": True}
    told = [
        prompt("question", questions=[secret]),
        prompt("mcp-form", mode="url", requestedSchema=None),
        prompt("command", command=None),
        prompts.understand("item/somethingNew/requestApproval", {}, []),
    ]
    assert [each.result for each in told] == [None] * len(told)
    assert prompts.understand("item/tool/call", {}, []) is None
