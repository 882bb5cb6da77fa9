"""Pushes fit both phones, say when they are cut, and show all that is approved."""

import json
import random
import re

import pytest

from a4agent_cli.events import Change, Finished, Grant, Option, Permission, Plan, Query, Question
from a4agent_cli.notice import Detail
from a4agent_cli.notice.text import safe
from a4agent_cli.phone.layout import Layout
from a4agent_cli.phone.pushes import NORMAL, SILENT, URGENT, Button
from a4agent_cli.store.config import Config, new_topic
from tests.notice.events import BUTTONS, SESSION, layout_of, message, pushes, said

PROSE = "".join(f"Sentence number {number} is here. " for number in range(400))


def as_go_writes(value):
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return re.sub("[&<>]", lambda match: f"\\u{ord(match[0]):04x}", text)


def apple_payload(published):
    """As ntfy's server_firebase.go builds it, with the keys that Firebase adds."""
    start = published["message"].encode()[:97].decode(errors="replace") + "..."
    payload = {
        "aps": {"alert": {"title": published["title"], "body": start}, "mutable-content": 1},
        **{key: published[key] for key in ("topic", "title", "message", "sequence_id")},
        **dict.fromkeys(("click", "icon", "content_type", "encoding"), ""),
        "id": "i" * 12,
        "time": "1798894381",
        "event": "message",
        "priority": "4",
        "tags": ",".join(published["tags"]),
        "actions": as_go_writes([{"id": "i" * 10, **action} for action in published.get("actions", [])]),
        "gcm.message_id": "1" * 16,
        "google.c.fid": "f" * 22,
        "google.c.sender.id": "1" * 12,
        "google.c.a.e": "1",
    }
    return as_go_writes(payload).encode()


def body(part):
    return part.message.split("\n", 4)[4].rpartition("\n\n")[0]


def random_text(rng, longest):
    alphabet = rng.choice(["abc ", "汉字，", "&<>", '"\\\n\t', "🙂é", "\x00\u202e\ud800", "a 汉&\n🙂\x1b"])
    return "".join(rng.choices(alphabet, k=int(longest ** rng.random())))


@pytest.mark.parametrize("seed", range(20))
def test_every_push_fits_both_phones_and_shows_all_that_it_asks_to_approve(seed):
    rng = random.Random(seed)
    for _ in range(8):
        language, phone = rng.choice(["en", "zh"]), rng.choice(["android", "ios"])
        budget = rng.choice([1400, 2000, 4000])
        config = Config({"topic": new_topic(), "max_bytes": budget, "language": language, "phone": phone})
        session = SESSION._replace(cwd="/" + random_text(rng, 99), title=random_text(rng, 500))
        command = "x" + random_text(rng, 30_000) + "x"
        options = tuple(Option(random_text(rng, 200), random_text(rng, 300)) for _ in range(rng.randrange(9)))
        request, question, plan, ending = (
            said(what, session, language)
            for what in (
                Permission("Bash", command, changes=(Change("a", "+" + random_text(rng, 9000)),)),
                Question((Query(random_text(rng, 5000), options),)),
                Plan(command),
                Finished("failed", random_text(rng, 9000), is_log=rng.random() < 0.5),
            )
        )

        def layout(words, config=config):
            return Layout(config, words.heading, "A10", invites_text=True)

        choices = tuple(Button(question.line(option.label, 48), "x" * 40) for option in options)
        asked = layout(request).in_full(request.detail(), "", BUTTONS)
        for push in [
            *asked,
            layout(request).cut(request.detail(), URGENT, "", BUTTONS),
            *layout(question).question(question.query_detail(0), "", choices),
            *layout(plan).in_full(plan.detail(), "", BUTTONS),
            layout(ending).cut(ending.detail(), NORMAL, "", BUTTONS),
            *layout(ending).parts(ending.full_text()),
        ]:
            published = json.loads(push.encode(config).decode())
            assert len(as_go_writes(published).encode()) <= budget
            assert phone == "android" or len(apple_payload(published)) <= 4096
            assert len(push.buttons) <= 3

        if asked:
            *parts, last = asked
            assert len(parts) <= 4
            assert safe(command) in ("".join(map(body, parts)) or last.message)
        else:
            assert len(safe(command)) > 300


@pytest.mark.parametrize(
    "kind", [Plan, lambda text: Finished("success", text), lambda text: Permission("Bash", "ls", reason=text)]
)
def test_a_push_is_marked_as_cut_exactly_when_words_are_missing(kind):
    for count in [*range(1, 200, 3), *range(200, 1000, 37)]:
        words = [f"w{number}." for number in range(count)]
        sent = pushes(said(kind(" ".join(words))))
        is_missing = not set(words) <= set(" ".join(push.message for push in sent).split())
        assert sent[-1].is_cut == is_missing == ("not shown" in sent[-1].message), count


@pytest.mark.parametrize("budget", [1400, 4000])
def test_a_cut_ending_keeps_its_start_and_its_end(budget):
    text = message(Finished("success", PROSE + "The push failed. Should I add a remote?"), max_bytes=budget)
    start, count, end = re.fullmatch(
        r"Done\nClaude Code\n\n(.*)\n… (\d+) more characters not shown\n(.*)\n\nshop · Q87", text
    ).groups()
    assert PROSE.startswith(start + " ")
    assert end.endswith("The push failed. Should I add a remote?")
    assert 900 < len(start + end) <= 1000
    assert abs(len(start + end) + int(count) - len(PROSE) - 39) <= 2  # the spaces at the cuts


def test_a_log_keeps_its_end():
    log = "".join(f"line {number}\n" for number in range(2000))
    assert re.search(
        r"\n\n…\s*line 1\d+\n.*line 1999\n\n", message(Finished("failed", log, is_log=True)), re.S
    )


def test_a_cut_plan_says_so_on_the_push_with_the_buttons_and_no_part_breaks_a_word():
    *parts, last = pushes(said(Plan(f"# Move to Postgres\n{PROSE}Then drop the old one.")))
    assert last.message.startswith("Plan review · Move to Postgres\nClaude Code\n\nRead the 4 parts")
    assert "more characters not shown" in last.message
    assert (last.buttons, last.priority, last.is_cut) == (BUTTONS, URGENT, True)
    assert all(body(part).endswith(" ") for part in parts[:-1])
    assert body(parts[-1]).endswith("Then drop the old one.")


def test_a_grant_comes_before_what_may_be_cut():
    call = Permission("Edit", changes=(Change("a", "+line\n" * 900),), grants=(Grant("edits", "session"),))
    assert "Claude Code\n\nAlways Approve allows: all edits in this session\n\n+line\n" in message(call)


def test_the_ringing_push_of_a_question_goes_last_and_says_where_the_other_buttons_are():
    labels = ("Lint", "Tests", "Types", "Docs")
    words = said(Question((Query("Why?"), Query("Which checks?", tuple(map(Option, labels)), multiple=True))))
    buttons = tuple(Button(label, "x") for label in (*labels, "Done"))
    earlier, last = layout_of(words).question(words.query_detail(1), "", buttons)
    assert (earlier.priority, earlier.buttons) == (SILENT, buttons[3:])
    assert (last.priority, last.buttons) == (URGENT, buttons[:3])
    assert last.message == (
        "Question · (2/2) Which checks?\nClaude Code\n\n1. Lint\n2. Tests\n3. Types\n4. Docs\n\n"
        "More buttons came before this, in the app: Docs, Done\n\nshop · Q87"
    )


def test_where_room_is_short_the_gist_gives_way_to_the_detail():
    words = said(Permission("Bash", "make " + "x" * 70), SESSION._replace(title="t" * 100))
    (push,) = pushes(words, max_bytes=1000)
    assert push.message.startswith("Permission request\nClaude Code\n\nmake " + "x" * 70)


def test_a_detail_that_an_older_release_stored_is_still_laid_out():
    stored = Detail(*["request", "Bash\nnpm test", "Why: Check it", 0, True])
    push = layout_of(said(Finished("success"))).cut(stored, URGENT)
    assert "Bash\nnpm test\n\nWhy: Check it" in push.message


def test_android_on_the_public_server_gets_the_smaller_budget():
    assert Config({}).max_bytes == 1400
    assert Config({"phone": "ios"}).max_bytes == Config({"server": "https://ntfy.example"}).max_bytes == 4000
