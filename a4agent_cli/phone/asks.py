"""One thing put to the phone: its pushes, and what a tap or a typed text means for it.

An approval comes from one place alone: a tap whose body is a key of `Ask.meanings`.
"""

import base64
import os
import re
from typing import Final

from a4agent_cli import notice
from a4agent_cli.events import Answer, Choice, Query, Question, Request
from a4agent_cli.notice.text import headline
from a4agent_cli.notice.words import Words
from a4agent_cli.phone.layout import Layout
from a4agent_cli.phone.pushes import URGENT, Button, Push
from a4agent_cli.store.config import Config

YES_WORDS = {
    *("y", "yes", "yep", "yeah", "yup", "ok", "okay", "k", "sure", "go", "go ahead", "do it", "lgtm"),
    *("approve", "approved", "allow", "always", "always approve", "proceed", "👍"),
    *("是", "是的", "好", "好的", "行", "嗯", "可以", "同意", "允许", "确认", "继续", "批准", "始终批准"),
}
FILLER = r"please|thanks|[的吧啊呀了\s.,!。，！~\U0001f3fb-\U0001f3ff]"
VERDICTS: Final = ("approve", "always", "deny")
MOST_TAPPABLE = 23  # options; any further ones are chosen by number


class Hint(str):
    """What to tell a user whose tap or text was understood, but answers nothing."""


class Ask:
    grants = ""  # what Always Approve would allow, in words

    def __init__(self, config: Config, layout: Layout, detail: notice.Detail) -> None:
        self.layout, self.detail, self.say = layout, detail, Words(config.language)
        self.meanings: dict[str, Answer] = {}
        self.pushes: list[Push] = []

    def tapped(self, body: str) -> Answer | Hint | None:
        return self.meanings.get(body)

    def typed(self, text: str) -> Answer | Hint:
        raise NotImplementedError

    def _buttons(self, meanings: list[tuple[str, Answer]], *, clear: bool = True) -> tuple[Button, ...]:
        """Make these the only buttons that count."""
        secret = base64.urlsafe_b64encode(os.urandom(15)).decode()
        buttons = [Button(label, f"{secret}:{index}", clear) for index, (label, _) in enumerate(meanings)]
        self.meanings = {button.body: answer for button, (_, answer) in zip(buttons, meanings, strict=True)}
        return tuple(buttons)


class Approval(Ask):
    def __init__(self, config: Config, layout: Layout, said: notice.Notice) -> None:
        super().__init__(config, layout, said.detail())
        approve, always, deny = ((self.say(verdict), Answer(verdict)) for verdict in VERDICTS)
        self.grants = said.grants()

        # A grant too long to be said in full is not offered.
        if self.grants and layout.room(self.grants, buttons := self._buttons([approve, always, deny])) > 200:
            self.pushes = layout.in_full(self.detail, self.grants, buttons)
        if not self.pushes:
            self.pushes = layout.in_full(self.detail, "", self._buttons([approve, deny]))
        if not self.pushes:
            self.pushes = [layout.cut(self.detail, URGENT, self.say("too_long"), self._buttons([deny]))]

    def typed(self, text: str) -> Answer | Hint:
        if not re.sub(rf"{'|'.join(sorted(YES_WORDS, key=len, reverse=True))}|{FILLER}", "", text.lower()):
            return Hint(self.say("tap_to_approve"))
        return Answer("deny", text)


class Poll(Ask):
    """One query of a question."""

    def __init__(self, config: Config, layout: Layout, query: Query, detail: notice.Detail) -> None:
        super().__init__(config, layout, detail)
        self._labels = [option.label for option in query.options]
        self._multiple = query.multiple and bool(query.options)
        self._picked: set[str] = set()

        meanings = [(self._caption(label), _choose(label)) for label in self._labels[:MOST_TAPPABLE]]
        closing = "" if self._labels else self.say("type_answer")
        if self._multiple:
            meanings.append((self.say("submit"), _choose()))
            closing = self.say("pick_several")
        buttons = self._buttons(meanings, clear=not self._multiple)
        self.pushes = layout.question(self.detail, closing, buttons)

    def tapped(self, body: str) -> Answer | Hint | None:
        answer = self.meanings.get(body)
        if not (answer and self._multiple):
            return answer
        if picked := answer.choices[0].labels:
            self._picked.update(picked)  # not a toggle, which a double tap would undo unseen
            return None
        chosen = [label for label in self._labels if label in self._picked]
        return _choose(*chosen) if chosen else Hint(self.say("pick_first"))

    def typed(self, text: str) -> Answer | Hint:
        by_number = {str(number): label for number, label in enumerate(self._labels, 1)}
        numbers = dict.fromkeys(re.split(r"[\s,，、]+", text.rstrip(".。")))
        if all(number in by_number for number in numbers):
            is_other_label = any(number in self._labels and by_number[number] != number for number in numbers)
            if is_other_label or (len(numbers) > 1 and not self._multiple):
                return Hint(self.say("tap_an_option"))
            return _choose(*(by_number[number] for number in numbers))
        return _choose(text) if text in self._labels else Answer("answer", choices=(Choice(text=text),))

    def _caption(self, label: str) -> str:
        """The label, with its number in front where shortening or another button would leave doubt."""
        caption = headline(label, 48)
        if caption == label and label not in ("", self.say("submit")):
            return label
        return f"{self._labels.index(label) + 1}. {caption}"


def asks_for(config: Config, said: notice.Notice, what: Request, code: str) -> list[Ask]:
    layout = Layout(config, said.heading, code, invites_text=True)
    if isinstance(what, Question):
        return [Poll(config, layout, query, said.query_detail(n)) for n, query in enumerate(what.queries)]
    return [Approval(config, layout, said)]


def _choose(*labels: str) -> Answer:
    return Answer("answer", choices=(Choice(labels),))
