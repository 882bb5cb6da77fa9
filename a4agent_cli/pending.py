"""A request that waits for its answer. `submit` alone decides whether an answer counts."""

import re
from typing import Literal, NamedTuple

from a4agent_cli.events import Answer, Choice, Confirmation, Event, Permission, Plan, Query, Question
from a4agent_cli.notice import Detail, Notice

Source = Literal["tap", "typed", "a4agent answer", "Approve for session", "hook.plan_on_timeout"]

#   approve, always, session, deny, stop   a verdict on the whole request
#   text                                   words, to be read as a reason, option numbers or an answer
#   pick, done, skip                       an option, the end of a choice of several, no answer
Action = Literal["approve", "always", "session", "deny", "stop", "text", "pick", "done", "skip"]

YES_WORDS = {
    *("y", "yes", "yep", "yeah", "yup", "ok", "okay", "k", "sure", "go", "go ahead", "do it", "lgtm"),
    *("approve", "approved", "allow", "always", "always approve", "approve for session", "proceed", "👍"),
    *("是", "是的", "好", "好的", "行", "嗯", "可以", "同意", "允许", "确认", "继续"),
    *("批准", "始终批准", "本会话批准"),
}
FILLER = r"please|thanks|[的吧啊呀了\s.,!。，！~\U0001f3fb-\U0001f3ff]"


class Submission(NamedTuple):
    """What a channel got from the user."""

    source: Source
    action: Action
    text: str = ""  # the words, or the label of the option
    step: int = 0  # the question that it was given for; 0 for whichever is open
    seen_in_full: bool = False  # the channel showed all that this action would allow


class Result(NamedTuple):
    """With neither field, the submission was taken and the request waits for more."""

    answer: Answer | None = None
    refusal: str = ""  # why it did not count, by its name in ANSWER_WORDS


class PendingRequest:
    def __init__(self, event: Event, notice: Notice) -> None:
        self.event = event
        self.notice = notice
        self._choices: list[Choice] = []
        self._picked: set[str] = set()

    @property
    def step(self) -> int:
        """Which of its questions is open, from 1."""
        return len(self._choices) + 1

    @property
    def query(self) -> Query | None:
        what = self.event.what
        return what.queries[self.step - 1] if isinstance(what, Question) else None

    def detail(self) -> Detail:
        return self.notice.query_detail(self.step - 1) if self.query else self.notice.detail()

    @property
    def offers_session(self) -> bool:
        """Can `Approve for session` be given?"""
        what = self.event.what
        if isinstance(what, Permission):
            return not what.grants and what.exact_input is not None
        return isinstance(what, Plan) and what.can_accept_edits

    @property
    def can_deny(self) -> bool:
        return not isinstance(self.event.what, Question) or self.event.what.can_deny

    def submit(self, given: Submission) -> Result:
        if given.step not in (0, self.step):
            return Result(refusal="earlier_question")
        if given.action in ("approve", "always", "session"):
            return self._approve(given)
        if given.action == "stop":
            return Result(Answer("stop")) if self.event.takes_stop else Result(refusal="not_offered")
        if given.action == "deny":
            return Result(Answer("deny")) if self.can_deny else Result(refusal="not_offered")
        if query := self.query:
            return self._answer_query(query, given)
        if _is_a_yes(given.text):
            return Result(refusal="tap_to_approve")
        return Result(Answer("deny", given.text))

    def _approve(self, given: Submission) -> Result:
        if not self._may_approve(given.source):
            return Result(refusal="tap_to_approve")
        if not (given.seen_in_full and self.detail().is_whole):
            return Result(refusal="too_long")
        if given.action == "approve":
            return Result(Answer("approve"))
        if given.action == "always":
            return Result(Answer("always")) if self.notice.grants() else Result(refusal="not_offered")
        if not (self.offers_session and given.source == "tap"):
            return Result(refusal="not_offered")
        return Result(Answer("always" if isinstance(self.event.what, Plan) else "approve"))

    def _may_approve(self, source: Source) -> bool:
        what = self.event.what
        if isinstance(what, Permission):
            return source in ("tap", "a4agent answer", "Approve for session")
        if isinstance(what, Plan):
            return source in ("tap", "a4agent answer", "hook.plan_on_timeout")
        return isinstance(what, Confirmation) and source == "tap"

    def _answer_query(self, query: Query, given: Submission) -> Result:
        if given.action == "skip":
            return self._advance(Choice()) if query.is_optional else Result(refusal="not_offered")
        if given.action == "pick" and query.multiple:
            self._picked.add(given.text)  # not a toggle, which a double tap would undo unseen
            return Result()

        if given.action == "pick":
            choice = Choice((given.text,))
        elif given.action == "done":
            choice = Choice(tuple(option.label for option in query.options if option.label in self._picked))
            if not choice.labels:
                return Result(refusal="pick_first")
        elif typed := _read_choice(query, given.text):
            choice = typed
        else:
            return Result(refusal="tap_an_option")

        if query.accepts and not query.accepts(choice):
            self._picked.clear()
            return Result(refusal="does_not_fit")
        return self._advance(choice)

    def _advance(self, choice: Choice) -> Result:
        assert isinstance(self.event.what, Question)
        if self.step == len(self.event.what.queries):
            return Result(Answer("answer", choices=(*self._choices, choice)))
        self._choices.append(choice)
        self._picked.clear()
        return Result()


def _is_a_yes(text: str) -> bool:
    longest_first = sorted(YES_WORDS, key=len, reverse=True)
    return not re.sub("|".join([*longest_first, FILLER]), "", text.lower())


def _read_choice(query: Query, text: str) -> Choice | None:
    """Option numbers, a label, or free text. None if it could mean more than one option."""
    labels = [option.label for option in query.options]
    by_number = {str(number): label for number, label in enumerate(labels, 1)}
    numbers = dict.fromkeys(re.split(r"[\s,，、]+", text.rstrip(".。")))
    if all(number in by_number for number in numbers):
        is_another_label = any(number in labels and by_number[number] != number for number in numbers)
        if is_another_label or (len(numbers) > 1 and not query.multiple):
            return None
        return Choice(tuple(by_number[number] for number in numbers))
    if text in labels:
        return Choice((text,))
    alike = [label for label in labels if label.casefold() == text.casefold()]  # phones capitalise
    return Choice((alike[0],)) if len(alike) == 1 else Choice(text=text)
