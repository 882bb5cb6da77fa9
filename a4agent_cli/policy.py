"""Whether, when and for how long to ask the phone. Pure: facts in, a decision out."""

from typing import Literal, NamedTuple

from a4agent_cli.events import LONGEST_WAIT, Prompt
from a4agent_cli.store.config import Config

Presence = Literal["present", "away", "unknown"]

#   leave  the terminal's business
#   defer  the same, but tell the phone if the user leaves
#   tell   the same, and tell the phone now
#   hold   wait, with the phone still quiet
#   ask    wait, with buttons on the phone
Step = Literal["leave", "defer", "tell", "hold", "ask"]

PLAN_WAIT = 300.0
SEEN_AFTER = 300  # seconds at the desk, after which an ending needs no push


class Idle(NamedTuple):
    """Seconds since the user's last input. None where nothing tells."""

    anywhere: float | None = None
    in_pane: float | None = None  # in the session's own tmux pane


def presence(config: Config, idle: float | None) -> Presence:
    if idle is None:
        return "unknown"
    return "away" if idle >= config.away_after else "present"


def for_request(
    config: Config, mode: str, prompt: Prompt, idle: Idle, waited: float = 0, asked: bool = False
) -> Step:
    """What to do now about a request that is `waited` seconds old. A task brings a `mode` of its own."""
    user = presence(config, idle.anywhere)
    if not config.pushes or mode == "home":
        return "leave"
    if prompt == "notify-only":
        return "defer" if mode == "auto" and user == "present" else "tell"
    if mode == "out" or user == "away":
        return "ask"
    if prompt == "visible":
        grace_is_over = user == "unknown" and waited >= config.grace
        return "ask" if asked or grace_is_over else "hold"
    if idle.anywhere is None:
        return "ask" if asked else "tell"
    idle_at_prompt = idle.anywhere if idle.in_pane is None else idle.in_pane
    if idle_at_prompt < max(config.grace, waited):
        return "defer"
    return "ask" if asked else "hold"


def for_ending(config: Config, mode: str, outcome: str, idle: Idle, has_daemon: bool) -> Step:
    if not config.pushes or not config.get(f"events.{outcome}"):
        return "leave"
    at_desk = mode == "auto" and presence(config, idle.anywhere) == "present"
    return "defer" if at_desk and has_daemon else "tell"


def why_drop_deferred(config: Config, is_ending: bool, idle: Idle, age: float) -> str:
    """Why a notice that was held back `age` seconds ago is no longer to be pushed; empty if it still is."""
    if age > LONGEST_WAIT:
        return "it was held back for 12 hours"
    if not is_ending:
        return "the mode is home" if config.mode == "home" else ""
    stayed = idle.anywhere is not None and age - idle.anywhere > SEEN_AFTER
    has_not_looked = idle.in_pane is not None and idle.in_pane > age + SEEN_AFTER
    return "you stayed at the desk" if stayed and not has_not_looked else ""


def keeps_deferring(config: Config, idle: Idle) -> bool:
    return config.mode == "auto" and presence(config, idle.anywhere) == "present"


def patience(config: Config, prompt: Prompt, idle: Idle, is_plan: bool) -> float:
    """How many seconds the phone gets, counted from the push."""
    chosen = config.plan_timeout if is_plan else config.timeout
    if chosen is not None:
        return chosen
    if is_plan and config.plan_on_timeout == "approve":
        return PLAN_WAIT
    user = presence(config, idle.anywhere)
    if prompt == "visible" or user == "away":
        return LONGEST_WAIT
    if user == "unknown":
        return 600
    return PLAN_WAIT if is_plan else 60


def network_patience(config: Config, prompt: Prompt, idle: Idle) -> float:
    """How many seconds the server gets while it can't be reached. A hidden prompt keeps the user waiting."""
    user = presence(config, idle.anywhere)
    if prompt == "visible" or user == "away":
        return LONGEST_WAIT
    return 4.3 if user == "present" else 14  # with the hook's start and end, 5 and 15
