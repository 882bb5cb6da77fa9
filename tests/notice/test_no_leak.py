"""No planted secret is in any push, banner, history line or log."""

import json
import random
import string

import pytest

from a4agent_cli.engines import tools
from a4agent_cli.events import Confirmation, Finished, Grant, Message, Option, Plan, Query, Question
from a4agent_cli.store import log
from tests.notice.events import BUTTONS, SESSION, fake, layout_of, pushes, said
from tests.notice.test_masking import NAMED
from tests.support.sandbox import decision, payload
from tests.support.waiting import until

WORDS = ("the", "build", "部署", "failed", "&&", "\n", "ls -la", "**note**", "`make`", "src/app.py")


def filler(rng, most):
    """Of any length up to `most` words, so that secrets fall on every cut."""
    return " ".join(rng.choices(WORDS, k=int(most ** rng.random())))


def planted(rng, secret, most):
    """A text that names the secret once, and has it again with nothing to mark it."""
    named = rng.choice(NAMED).format(secret)
    return "\n".join(rng.sample([named, f"{filler(rng, most)} {secret}", filler(rng, most)], 3))


def weak_secret(rng):
    """Too short to be known by its look."""
    return fake(rng, 7, string.ascii_lowercase) + fake(rng, 3, string.digits)


@pytest.mark.parametrize("seed", range(20))
def test_no_text_of_a_notice_holds_a_planted_secret(seed):
    rng = random.Random(seed)
    for _ in range(3):
        weak, key = weak_secret(rng), "ghp_" + fake(rng, 36)
        text = f"{planted(rng, weak, 800)}\n{filler(rng, 8000)} {key} {filler(rng, 8000)}"
        session = SESSION._replace(title=f"{filler(rng, 20)} {weak} {key}")
        grants = (Grant("rule", "project", f"run {weak}"),)
        for what in (
            tools.permission("Bash", {"command": text, "description": f"Use {weak}"})._replace(grants=grants),
            tools.permission("Edit", {"file_path": "a.py", "old_string": text, "new_string": weak}),
            tools.permission("Write", {"file_path": "a.py", "content": text}),
            tools.permission("mcp__notes__add", {"title": weak, "token": weak, "note": {"body": text}}),
            Question((Query(text, (Option(weak, key),)),)),
            Plan(text),
            Confirmation(text),
            Message(text),
            Finished("failed", text, is_log=rng.random() < 0.5),
        ):
            words = said(what, session, rng.choice(["en", "zh"]), said_before=lambda weak=weak: weak)
            sent = pushes(words)
            if isinstance(what, Question):
                sent += layout_of(words).question(words.query_detail(0), "", BUTTONS)
            shown = repr((sent, words.heading, words.summary, words.detail(), words.full_text()))
            assert weak not in shown, type(what)
            assert key[4:12] not in shown, type(what)
            assert key[-8:] not in shown, type(what)


@pytest.mark.parametrize("seed", range(3))
def test_no_planted_secret_leaves_a_hook(box, phone, seed):
    rng = random.Random(seed)
    in_text, in_environment, in_dotenv, in_file = secrets = [weak_secret(rng) for _ in range(4)]
    (box.project / ".env").write_text(f"API_TOKEN={in_dotenv}\n")
    box.env["DEPLOY_TOKEN"] = in_environment
    text = f"./deploy {in_environment} {in_dotenv}\n{planted(rng, in_text, 50)}"
    where = {"cwd": str(box.project)}
    written = {"file_path": str(box.project / ".env.production"), "content": f"DSN={in_file}\n"}
    seen = []

    for start in (
        lambda: box.ask(text, **where),
        lambda: box.hook(
            "permission", "claude", payload("claude/permission-write", tool_input=written, **where)
        ),
    ):
        hook = start()
        push = phone.receive()
        seen += until(lambda: box.entries("notify-queue"), "the banner")
        phone.tap(push, "Deny")
        assert decision(hook)["behavior"] == "deny"
    box.finish(last_assistant_message=text, **where)
    phone.receive("Done")

    seen += [box.entries("notify-queue"), phone.events(), box.json("history"), box.log()]
    assert "./deploy *** ***" in json.dumps(box.json("history"))
    assert [secret for secret in secrets if secret in json.dumps(seen)] == []


def test_the_log_holds_no_secret_that_an_error_quotes(box, home):
    rng = random.Random(0)
    weak = weak_secret(rng)
    for template in NAMED:
        log.failure(home, "hook permission", ValueError(template.format(weak)))
    assert box.log().count("***") >= len(NAMED)
    assert weak not in box.log()
