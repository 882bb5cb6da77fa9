"""The pushes for one step of a request, and what a tap on each of their buttons means."""

from typing import NamedTuple

from a4agent_cli.events import Plan, Query
from a4agent_cli.notice.words import Words
from a4agent_cli.pending import Action, PendingRequest, Submission
from a4agent_cli.phone.layout import Layout
from a4agent_cli.phone.pushes import URGENT, Button, Push, new_secret

MOST_TAPPABLE = 21  # options; any further ones are chosen by number
LEAST_ROOM_BESIDE_GRANTS = 200
MORE = "more"


class Meaning(NamedTuple):
    label: str
    action: Action
    option: str = ""


class RequestPushes:
    def __init__(self, pending: PendingRequest, layout: Layout, code: str, say: Words) -> None:
        self._pending = pending
        self._layout = layout
        self._say = say
        self._prefix = f"{code}:{new_secret()}:"
        self._step = pending.step
        self._meanings: dict[str, Meaning] = {}
        self.is_shown_in_full = False
        self.pushes = self._for_query(pending.query) if pending.query else self._for_approval()

    def is_more(self, body: str) -> bool:
        return body == self._prefix + MORE

    def submission(self, body: str) -> Submission | None:
        """None unless this is the body of one of the buttons that were sent."""
        was_sent = any(button.body == body for push in self.pushes for button in push.buttons)
        meaning = self._meanings.get(body)
        if not (was_sent and meaning):
            return None
        return Submission("tap", meaning.action, meaning.option, self._step, self.is_shown_in_full)

    def _for_approval(self) -> list[Push]:
        detail = self._pending.detail()
        approve = self._button(Meaning(self._say("approve"), "approve"))
        deny = self._button(Meaning(self._say("deny"), "deny"))
        more = Button(self._say("more"), self._prefix + MORE, clears=False)

        pushes = self._with_a_wider_approval(approve, deny) or self._layout.in_full(
            detail, "", (approve, deny)
        )
        if not pushes:
            return [self._layout.cut(detail, URGENT, self._say("too_long"), (deny, more))]
        self.is_shown_in_full = True
        if pushes[-1].is_cut and len(pushes[-1].buttons) == 2:
            return self._layout.in_full(detail, "", (approve, deny, more)) or pushes
        return pushes

    def _with_a_wider_approval(self, approve: Button, deny: Button) -> list[Push]:
        """With Always Approve or Approve for session; empty if neither can be offered."""
        pending = self._pending
        if grants := pending.notice.grants():
            buttons = (approve, self._button(Meaning(self._say("always"), "always")), deny)
            can_be_said_in_full = self._layout.room(grants, buttons) > LEAST_ROOM_BESIDE_GRANTS
            return self._layout.in_full(pending.detail(), grants, buttons) if can_be_said_in_full else []
        if not pending.offers_session:
            return []
        buttons = (approve, self._button(Meaning(self._say("for_session"), "session")), deny)
        if isinstance(pending.event.what, Plan):
            return self._layout.in_full(pending.detail(), self._say("accepts_edits"), buttons)
        pushes = self._layout.in_full(pending.detail(), "", buttons)
        return [] if pushes and pushes[-1].is_cut else pushes  # it covers only what was seen to the end

    def _for_query(self, query: Query) -> list[Push]:
        labels = [option.label for option in query.options]
        is_multiple = query.multiple and bool(labels)
        meanings = [Meaning(self._caption(label, labels), "pick", label) for label in labels[:MOST_TAPPABLE]]
        buttons = [self._button(meaning, clears=not is_multiple) for meaning in meanings]
        closing = "" if labels else self._say("type_answer")
        if is_multiple:
            buttons.append(self._button(Meaning(self._say("submit"), "done"), clears=False))
            closing = self._say("pick_several")
        if query.is_optional:
            buttons.append(self._button(Meaning(self._say("skip"), "skip")))
        if self._pending.can_deny:
            buttons.append(self._button(Meaning(self._say("deny"), "deny")))

        pushes = self._layout.question(self._pending.detail(), closing, tuple(buttons))
        if pushes[-1].is_cut and len(buttons) < 3:
            more = Button(self._say("more"), self._prefix + MORE, clears=False)
            return self._layout.question(self._pending.detail(), closing, (*buttons, more))
        return pushes

    def _button(self, meaning: Meaning, *, clears: bool = True) -> Button:
        body = f"{self._prefix}{len(self._meanings)}"
        self._meanings[body] = meaning
        return Button(meaning.label, body, clears)

    def _caption(self, label: str, labels: list[str]) -> str:
        """The label, with its number in front where shortening or another button would leave doubt."""
        caption = self._pending.notice.line(label, 48)
        our_own = ("", *map(self._say, ("submit", "skip", "deny", "more")))
        return label if caption == label and label not in our_own else f"{labels.index(label) + 1}. {caption}"
