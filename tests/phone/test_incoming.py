"""No crossed text: with several sessions, and with several machines."""

import random
import shutil
import time
from contextlib import ExitStack, closing
from unittest import mock

import pytest

from a4agent_cli.events import Event, Finished, Session
from a4agent_cli.phone import incoming, outbox, subjects
from a4agent_cli.phone.messages import Tap, Text
from a4agent_cli.store import codes, heartbeat, history, mail, neighbours, sessions, tickets
from a4agent_cli.store import config as settings
from tests.support.ntfy import code, labels
from tests.support.sandbox import Sandbox, decision, payload

TERMINAL = {"CLAUDE_CODE_ENTRYPOINT": "cli"}


def end_with(box, title, text):
    box.finish(session_id=title, hook_event_name="UserPromptSubmit", prompt=title)
    return box.hook(
        "stop", "claude", payload("claude/stop", session_id=title, last_assistant_message=text), env=TERMINAL
    )


def test_yes_after_two_endings_goes_to_the_one_that_is_tapped(box, phone):
    box.run("config", "set", "reply.enabled", "true")
    first = end_with(box, "Fix the cart", "Shall I open the PR?")
    phone.receive("the PR")
    second = end_with(box, "Clean the schema", "Shall I drop the table?")
    phone.receive("the table")

    phone.type("yes go ahead")
    which = phone.receive('Which one is "yes go ahead" for?')
    assert sorted(labels(which)) == ["Clean the schema", "Fix the cart"]
    phone.tap(which, "Fix the cart")
    assert first.communicate(timeout=20)[1] == "yes go ahead\n"

    phone.tap(which, "Clean the schema")
    phone.receive("too late")
    assert second.poll() is None


def test_a_number_typed_as_a_question_arrives_is_kept_until_a_tap(box, phone):
    hook = box.hook("permission", "claude", payload("claude/permission-question"))
    phone.receive()
    phone.type("1", at_once=True)
    which = phone.receive("Which one is")
    assert hook.poll() is None
    phone.tap(which, *labels(which))
    assert list(decision(hook)["updatedInput"]["answers"].values()) == ["SQLite"]


def test_a_code_addresses_one_of_several_and_four_candidates_all_get_a_button(box, phone):
    hooks = [box.ask(f"job-{number}", session_id=str(number)) for number in range(4)]
    its_codes = [code(phone.receive(f"job-{number}")) for number in range(4)]
    phone.type("not that")
    which = [phone.receive("Which one is") for _ in range(2)]
    assert sorted(label[:3] for push in which for label in labels(push)) == sorted(its_codes)
    assert [push["priority"] for push in which] == [2, 4]

    phone.type(f"{its_codes[0].lower()}: use make")
    assert decision(hooks[0])["message"] == "use make"
    for number in (0, 1):  # the first has gone, so the text is still kept for another
        push, label = next(
            (push, label) for push in which for label in labels(push) if its_codes[number] in label
        )
        phone.tap(push, label)
    phone.receive(f"{its_codes[0]} is not waiting")
    assert decision(hooks[1])["message"] == "not that"


def test_two_machines_with_a_copied_data_folder(box, phone, tmp_path):
    box.finish()
    with closing(Sandbox(tmp_path / "server")) as other:
        shutil.copytree(box.data, other.data)
        here, here_push = box.ask("on the laptop"), phone.receive("on the laptop")
        there, there_push = other.ask("on the server"), phone.receive("on the server")
        assert here_push["sequence_id"][:6] != there_push["sequence_id"][:6]

        phone.type("not now")
        which = [phone.receive("Which one is") for _ in range(2)]
        which.sort(key=lambda push: push["sequence_id"][:6] != there_push["sequence_id"][:6])
        for push in which:
            phone.tap(push, *labels(push))
        assert decision(there)["message"] == "not now"
        phone.receive("too late")

        phone.tap(here_push, "Approve")
        assert decision(here) == {"behavior": "allow"}


def test_codes_differ_between_copies_and_from_those_that_neighbours_use(box, home):
    home.create()
    theirs = {f"{letter}{number}" for letter in "ABCD" for number in range(10, 100)}
    for each in theirs:
        neighbours.note_push(home, "topic", each, 1)
    first = [codes.for_request(home) for _ in range(100)]
    (box.data / "codes.json").unlink()
    assert first != [codes.for_request(home) for _ in range(100)]
    assert len(set(first)) == 100
    assert not theirs & set(first)


class World:
    """Requests and endings on a clock of our own, with the real data folder behind them."""

    def __init__(self, home, rng):
        self.home, self.rng = home, rng
        self.now = int(time.time())
        self.waiting = {}  # by code: its address, when it was pushed, and what holds its ticket
        self.ended = {}  # by code: its address, and when
        self.last_push = 0

    def ask(self, config):
        its_code, holder = codes.for_request(self.home), ExitStack()
        ticket = tickets.Ticket(
            "request", code=its_code, session=its_code, channel=config.channel, pushed_at=self.now
        )
        held = holder.enter_context(
            tickets.hold(self.home, ticket._replace(entry=history.NO_ENTRY._replace(title=its_code)))
        )
        self.waiting[its_code] = held.ticket.id, self.now, holder
        self.last_push = self.now

    def settle(self, config):
        if self.waiting:
            its_code = self.rng.choice(list(self.waiting))
            _, pushed_at, holder = self.waiting.pop(its_code)
            holder.close()
            by_phone = self.rng.random() < 0.7
            subjects.save(
                self.home,
                subjects.Subject("request", its_code, its_code, config.topic, pushed_at, self.now, by_phone),
            )

    def end(self, config):
        name = self.rng.choice("abc")
        session = Session("claude", "Claude Code", name, "/", name)
        key = sessions.key(session)
        sessions.note_event(self.home, Event(session, Finished("success")), None)
        its_code = codes.for_session(self.home, key)
        subjects.save(self.home, subjects.Subject("ending", its_code, key, config.topic, self.now))
        self.ended[its_code] = key, self.now
        self.last_push = self.now

    def address(self, its_code):
        return (self.waiting.get(its_code) or self.ended[its_code])[0]

    def only_candidate(self):
        """As the manual words it."""
        recent = [each for each, (_, when) in self.ended.items() if self.now - when <= 600]
        candidates = [*self.waiting, *recent] or sorted(self.ended, key=lambda each: self.ended[each][1])[-1:]
        return candidates[0] if len(candidates) == 1 and self.now - self.last_push > 2 else None

    def delivered(self):
        letters = mail.letters(self.home)
        shutil.rmtree(self.home.file("inbox"), ignore_errors=True)
        return [letter.to for letter in letters]

    def buttons(self):
        entries = outbox.entries(self.home).items()
        shutil.rmtree(self.home.file("outbox"), ignore_errors=True)
        return [button for _, entry in entries for push in entry.pushes for button in push.buttons]


@pytest.mark.parametrize("seed", range(10))
def test_text_reaches_only_the_only_candidate_the_one_named_or_the_one_tapped(box, home, seed):
    rng = random.Random(seed)
    box.configure(enabled=True, topic="t", reply__enabled=True)
    config, world = settings.load(home), World(home, rng)
    seen = set()
    world.now += 5
    with (
        mock.patch.object(heartbeat, "daemon_pid", return_value=1),
        mock.patch("time.time", lambda: world.now),
    ):
        for number in range(120):
            world.now += rng.choice([1, 1, 3, 5, 40, 400, 700])
            if rng.random() < 0.55:
                rng.choice([world.ask, world.settle, world.settle, world.end])(config)
                continue
            named = rng.choice([None, None, *rng.sample([*world.waiting, *world.ended], k=bool(world.ended))])
            incoming.route_text(
                home, config, Text(f"text{number}", f"{named or ''} do it", world.now, world.now)
            )
            delivered, buttons = world.delivered(), world.buttons()
            if named:
                assert delivered == [world.address(named)]
            elif delivered:
                assert delivered == [world.address(world.only_candidate())]
            elif buttons:
                picked = rng.choice(buttons)
                for attempt, button in enumerate([picked, *buttons]):
                    incoming.handle_tap(
                        home, config.channel, Tap(f"tap{number}-{attempt}", button.body, world.now)
                    )
                expected = (
                    world.address(picked.label) if picked.label in world.waiting else f"claude_{picked.label}"
                )
                assert world.delivered() == [expected]
            seen.add("named" if named else "only" if delivered else "tapped" if buttons else "refused")
    for _, _, holder in world.waiting.values():
        holder.close()
    assert seen >= {"named", "only", "tapped"}
