"""A plan ends Codex's turn, so its answer starts the next one."""

from a4agent_cli.engines.codex import app_server, control, files, rollout
from a4agent_cli.engines.codex.app_server import Unavailable
from a4agent_cli.engines.codex.origin import Origin
from a4agent_cli.engines.protocol import Relay
from a4agent_cli.events import Plan
from a4agent_cli.store import log
from a4agent_cli.store.home import Home


def review(home: Home, origin: Origin, turn: rollout.Turn, plan: Plan, relay: Relay) -> None:
    def is_settled() -> bool:
        return turn.has_next() or not files.is_open(origin.root)

    told_only = origin.event(plan, prompt="notify-only")
    if not app_server.is_reachable(origin.root):
        relay(told_only)
        return
    answer = relay(told_only._replace(prompt="visible", settled=is_settled))
    if not answer or is_settled():
        return
    try:
        if answer.verdict == "approve":
            control.implement_plan(origin.root)
        elif answer.text:
            control.start_turn(origin.root, answer.text)
    except Unavailable as problem:
        log.failure(home, "answering a plan of Codex", problem)
        relay(told_only)
