"""Keeps a text that could be meant for several things, and asks which, with a button for each."""

from collections import Counter

from a4agent_cli.notice.text import headline
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import layout, offers, outbox, targets
from a4agent_cli.phone.messages import Text
from a4agent_cli.phone.pushes import BUTTONS_PER_PUSH, SILENT, URGENT, new_secret
from a4agent_cli.phone.routing import AskWhich, Target
from a4agent_cli.store.config import Config
from a4agent_cli.store.home import Home

MOST_CANDIDATES = 12


def ask(home: Home, config: Config, route: AskWhich, text: Text) -> None:
    say = Words(config.language)
    secret = new_secret()
    candidates = tuple(sorted(route.candidates, key=lambda target: -target.pushed_at)[:MOST_CANDIDATES])
    offer = offers.Offer(
        "which",
        config.topic,
        text.typed_at,
        text=route.text,
        text_id=text.id,
        is_stop=route.is_stop,
        candidates=candidates,
    )
    offers.save(home, secret, offer)

    labels = _labels(candidates)
    buttons = [offers.button(home, secret, label, f"{index}.{text.id}") for index, label in enumerate(labels)]
    question = say("which_to_stop") if route.is_stop else say("which", text=headline(route.text, 120))
    if route.gone_code:
        question = f"{say('gone', code=route.gone_code)}\n{question}"
    pushes = []
    for start in range(0, len(buttons), BUTTONS_PER_PUSH):
        group = slice(start, start + BUTTONS_PER_PUSH)
        lines = [f"{target.code} {headline(target.title, 60)}" for target in candidates[group]]
        pushes.append(
            layout.plain(
                config,
                "\n".join([question, *lines]),
                tuple(buttons[group]),
                title=targets.sender(home, config),
            )
        )
    ringing, *others = pushes  # which goes last, since iOS keeps only the last push's buttons
    outbox.respond(
        home, config, *(push._replace(priority=SILENT) for push in others), ringing._replace(priority=URGENT)
    )


def _labels(candidates: tuple[Target, ...]) -> list[str]:
    titles = [headline(target.title, 36) for target in candidates]
    uses = Counter(titles)
    return [
        title if title and uses[title] == 1 else f"{target.code} {title}"
        for title, target in zip(titles, candidates, strict=True)
    ]
