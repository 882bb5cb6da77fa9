"""Whether, when and for how long to ask the phone. Pure: facts in, a decision out."""

from typing import Literal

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


def presence(config: Config, idle: float | None) -> Presence:
    if idle is None:
        return "unknown"
    return "away" if idle >= config.away_after else "present"


def for_request(
    config: Config, prompt: Prompt, idle: float | None, waited: float = 0, asked: bool = False
) -> Step:
    """What to do now about a request that is `waited` seconds old."""
    user = presence(config, idle)
    if not config.pushes or config.mode == "home":
        return "leave"
    if prompt == "notify-only":
        return "defer" if config.mode == "auto" and user == "present" else "tell"
    if config.mode == "out" or user == "away":
        return "ask"
    if prompt == "visible":
        return "ask" if asked or (idle is None and waited >= config.grace) else "hold"
    if idle is None:
        return "ask" if asked else "tell"
    if idle < max(config.grace, waited):
        return "defer"
    return "ask" if asked else "hold"


def for_ending(config: Config, outcome: str, idle: float | None, has_daemon: bool) -> Step:
    if not config.pushes or not config.get(f"events.{outcome}"):
        return "leave"
    at_desk = config.mode == "auto" and presence(config, idle) == "present"
    return "defer" if at_desk and has_daemon else "tell"


def for_deferred(config: Config, is_ending: bool, idle: float | None, age: float) -> Step:
    """What to do now about a notice that was held back `age` seconds ago."""
    if not config.pushes or age > LONGEST_WAIT or (config.mode == "home" and not is_ending):
        return "leave"
    if is_ending and idle is not None and age - idle > 300:
        return "leave"  # five more minutes at the desk: they have seen it
    return "defer" if config.mode == "auto" and presence(config, idle) == "present" else "tell"


def patience(config: Config, prompt: Prompt, idle: float | None, is_plan: bool) -> float:
    """How many seconds the phone gets, counted from the push."""
    if (chosen := config.plan_timeout if is_plan else config.timeout) is not None:
        return chosen
    if is_plan and config.plan_on_timeout == "approve":
        return PLAN_WAIT
    user = presence(config, idle)
    if prompt == "visible" or user == "away":
        return LONGEST_WAIT
    if user == "unknown":
        return 600
    return PLAN_WAIT if is_plan else 60
