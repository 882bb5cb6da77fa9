"""A `/goal` in CodeBuddy or Qwen Code. Each round has a Stop, and is judged only after that hook returns."""

import time
from collections.abc import Callable

from a4agent_cli.engines import messages, transcript

LONGEST_JUDGING = 180  # seconds, until the first words of the next round
TICK = 0.3


def is_last_round(path: str, stopped_at: float, has_goal: Callable[[str], bool]) -> bool:
    """Waits until that can be told. In doubt it is: one Done too many is better than none."""
    deadline = time.monotonic() + LONGEST_JUDGING
    while True:
        is_over = not has_goal(path) or time.monotonic() > deadline
        if transcript.written_at(messages.newest_reply(path)) > stopped_at:
            return False
        if is_over:
            return True
        time.sleep(TICK)
