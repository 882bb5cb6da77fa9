"""Where a typed text goes. Pure: the text and the state in, a route out."""

import re
from typing import Literal, NamedTuple

from a4agent_cli.phone.messages import Text

CommandName = Literal["status", "stop", "more", "help"]

COMMANDS: dict[str, CommandName] = {
    "status": "status",
    "状态": "status",
    "stop": "stop",
    "停止": "stop",
    "more": "more",
    "更多": "more",
    "help": "help",
    "帮助": "help",
}
ADDRESSED = r"(?s)/?([A-Za-z][0-9]{2})(?:[\s:：,，]+|$|(?=[^\x00-\x7f]))(.*)"
COMMAND_THEN_CODE = r"(/?\w+?)\s*([A-Za-z][0-9]{2})"
READING_TIME = 2  # seconds after a push, in which a text was most likely meant for something else
RECENT = 600  # seconds for which an ending invites a reply, and for which a text stays good


class Target(NamedTuple):
    """Something that has a code: a request or a session."""

    kind: Literal["request", "session"]
    code: str
    session: str  # its key
    title: str = ""
    ticket: str = ""  # of a request that waits
    step: int = 0  # its open question
    command_labels: tuple[str, ...] = ()
    pushed_at: int = 0  # of a request or a session's ending, by the server's clock; 0 if never
    is_being_pushed: bool = False
    ended_at: float = 0  # of a request that no longer waits
    was_answered_by_phone: bool = False
    is_recent: bool = False  # of a session that has been heard from in the last 12 hours
    working_since: float = 0  # of a session that is in a turn


class State(NamedTuple):
    targets: tuple[Target, ...] = ()
    replies: bool = False  # are they on?
    last_ending: str = ""  # a session's code
    neighbours_pushed_at: int = 0  # 0 if no other machine uses the topic
    neighbours_codes: tuple[str, ...] = ()
    stop_typed_at: int = 0  # of the last `stop`, by the server's clock
    working_at_stop: tuple[str, ...] = ()  # the keys of the sessions that it may be meant for


class Deliver(NamedTuple):
    target: Target
    text: str


class Command(NamedTuple):
    name: CommandName
    target: Target | None = None


class AskWhich(NamedTuple):
    candidates: tuple[Target, ...]
    text: str
    is_stop: bool = False
    gone_code: str = ""  # that the text starts with


class Refusal(NamedTuple):
    reason: str  # by its name in ANSWER_WORDS
    code: str = ""


Route = Deliver | Command | AskWhich | Refusal | None  # None leaves it to another machine


def command_in(text: str) -> CommandName | None:
    return COMMANDS.get(text.strip().removeprefix("/").rstrip(".。!！?？").lower())


def is_stop(text: str) -> bool:
    """With or without a code."""
    _, body = _split_code(text)
    return command_in(body) == "stop"


def route(text: Text, state: State) -> Route:
    if text.is_attachment:  # which is what the server makes of a very long text, too
        return Refusal("attachment")
    code, body = _split_code(text.body)
    named = next((target for target in state.targets if target.code == code.upper()), None)
    is_neighbours = code.upper() in state.neighbours_codes

    if named and _is_surely_meant(named, body):
        routed = _route_to(_its_open_request(named, text, state) or named, body, state)
        return _ask_first(routed) if is_neighbours else routed
    if is_neighbours:
        return None
    looks_like_a_code = code.isupper() and body and code[0] not in "VX"
    if named or looks_like_a_code:
        return _route_with_doubtful_code(text, state, code.upper(), named)
    return _route_without_code(text, state)


def _split_code(text: str) -> tuple[str, str]:
    """What looks like a code, and the rest."""
    text = text.strip()
    if found := re.fullmatch(ADDRESSED, text):
        return found[1], found[2]
    found = re.fullmatch(COMMAND_THEN_CODE, text)
    if found and command_in(found[1]):
        return found[2].upper(), found[1]
    return "", text


def _is_surely_meant(named: Target, body: str) -> bool:
    return bool(named.ticket or named.is_recent or command_in(body))


def _its_open_request(named: Target, text: Text, state: State) -> Target | None:
    """A session's code also names its one request, if that is the last that the user has read of it."""
    waiting = [target for target in state.targets if target.ticket and target.session == named.session]
    if named.kind != "session" or len(waiting) != 1:
        return None
    return waiting[0] if named.pushed_at < waiting[0].pushed_at < text.server_time - READING_TIME else None


def _route_with_doubtful_code(text: Text, state: State, code: str, named: Target | None) -> Route:
    """It may be a code that has expired or is mistyped, or a word, as in "P95 is too high"."""
    routed = _ask_first(_route_without_code(text, state))
    candidates = routed.candidates if isinstance(routed, AskWhich) else ()
    if named and named.kind == "session" and state.replies:
        return AskWhich((named, *(each for each in candidates if each != named)), text.body.strip())
    if candidates:
        return AskWhich(candidates, text.body.strip(), gone_code=code)
    return None if state.neighbours_pushed_at and not named else Refusal("gone", code)


def _route_to(target: Target, body: str, state: State) -> Route:
    if not body:
        return Refusal("no_text")
    command = command_in(body)
    if command and not _is_an_option(body, target):
        return Command(command, target)
    if target.kind == "session" and not state.replies:
        return Refusal("replies_off")
    return Deliver(target._replace(step=0), body)


def _route_without_code(text: Text, state: State) -> Route:
    body = text.body.strip()
    earlier = [target for target in state.targets if _was_pushed_before(target, text)]
    newest = max(earlier, key=lambda target: target.pushed_at, default=None)
    waiting = [target for target in earlier if target.ticket]

    command = command_in(body)
    with_that_option = [target for target in waiting if _is_an_option(body, target)]
    if with_that_option:
        return _to_the_only(with_that_option, text, state, earlier)
    if command == "stop":
        return _stop(text, state, earlier)
    if command == "more":
        if state.neighbours_pushed_at > (newest.pushed_at if newest else 0):
            return None
        return Command("more", newest) if newest else Refusal("nothing_more")
    if command:
        return Command(command)

    candidates = waiting + _sessions_inviting_a_reply(text, state, earlier)
    if stopping := _sessions_that_may_be_stopping(text, state):
        return AskWhich((*stopping, *(each for each in candidates if each not in stopping)), body)
    if candidates:
        routed = _to_the_only(candidates, text, state, earlier)
        may_be_late = any(_was_open_for(target, text, newest) for target in earlier)
        return _ask_first(routed) if may_be_late else routed
    if state.neighbours_pushed_at:
        return None
    if newest and newest.kind == "request":
        return Refusal("gone", newest.code)
    return Refusal("replies_off" if state.last_ending and not state.replies else "nobody")


def _sessions_inviting_a_reply(text: Text, state: State, earlier: list[Target]) -> list[Target]:
    if not state.replies:
        return []
    sessions = [target for target in earlier if target.kind == "session"]
    asking = {target.session for target in earlier if target.ticket}
    recent = [
        target
        for target in sessions
        if target.is_being_pushed or text.server_time - target.pushed_at <= RECENT
    ]
    if asking or recent:
        return [target for target in recent if target.session not in asking]
    if sessions:
        return [max(sessions, key=lambda target: target.pushed_at)]
    return [target for target in state.targets if target.code == state.last_ending and not target.pushed_at]


def _sessions_that_may_be_stopping(text: Text, state: State) -> list[Target]:
    """Those that a `stop` just before the text may be for, unless the user had seen which one stopped."""
    follows_a_stop = 0 <= text.server_time - state.stop_typed_at <= RECENT
    if not (state.replies and follows_a_stop):
        return []
    sessions = [
        each for each in state.targets if each.kind == "session" and each.session in state.working_at_stop
    ]
    has_seen_the_stop = any(state.stop_typed_at <= each.pushed_at <= text.server_time for each in sessions)
    return [] if has_seen_the_stop else sessions


def _stop(text: Text, state: State, earlier: list[Target]) -> Route:
    working = [target for target in state.targets if 0 < target.working_since <= text.typed_at + 1]
    if not working:
        return None if state.neighbours_pushed_at else Refusal("nothing_working")
    if len(working) == 1 and not _is_in_doubt(text, state, earlier):
        return Command("stop", working[0])
    return AskWhich(tuple(working), text.body, is_stop=True)


def _to_the_only(candidates: list[Target], text: Text, state: State, earlier: list[Target]) -> Route:
    if len(candidates) == 1 and not _is_in_doubt(text, state, earlier):
        return Deliver(candidates[0], text.body.strip())
    return AskWhich(tuple(candidates), text.body.strip())


def _is_in_doubt(text: Text, state: State, earlier: list[Target]) -> bool:
    """Might it be meant for another machine, or for what was on the screen before the newest push?"""
    is_too_quick = any(
        target.is_being_pushed or text.server_time - target.pushed_at <= READING_TIME for target in earlier
    )
    return is_too_quick or bool(state.neighbours_pushed_at)


def _was_pushed_before(target: Target, text: Text) -> bool:
    return target.is_being_pushed or 0 < target.pushed_at <= text.server_time


def _was_open_for(target: Target, text: Text, newest: Target | None) -> bool:
    """Could the user have been answering this request, which no longer waits?"""
    if target.kind != "request" or target.ticket or target.was_answered_by_phone:
        return False
    return target is newest or target.ended_at >= text.typed_at - READING_TIME


def _is_an_option(body: str, target: Target) -> bool:
    """An option's label beats a command."""
    return body.strip().casefold() in target.command_labels


def _ask_first(routed: Route) -> Route:
    if isinstance(routed, Deliver):
        return AskWhich((routed.target,), routed.text)
    if isinstance(routed, Command) and routed.name == "stop" and routed.target:
        return AskWhich((routed.target,), "stop", is_stop=True)
    return routed
