"""Pushes that must each arrive once and in order, over as many tries as that takes."""

from typing import TYPE_CHECKING

from a4agent_cli.errors import PushFailed
from a4agent_cli.phone import quota
from a4agent_cli.phone.pushes import Push

if TYPE_CHECKING:
    from a4agent_cli.phone.ntfy import Ntfy

SEARCH_MARGIN = 30  # seconds


class Transmission:
    def __init__(self, began: float, *, sent: int = 0, is_unconfirmed: bool = False) -> None:
        self._began = began
        self.sent = sent  # how many have arrived
        self.is_unconfirmed = is_unconfirmed  # the next one may have too
        self.arrived_at = 0  # of the latest, by the server's clock

    def send_next(self, ntfy: "Ntfy", pushes: list[Push]) -> None:
        push = pushes[self.sent]
        was_unconfirmed = self.is_unconfirmed
        if not (was_unconfirmed and self.has_arrived(ntfy, push)):
            self.is_unconfirmed = True
            try:
                self.arrived_at = ntfy.publish(push)
            except PushFailed as failure:
                # An earlier try may yet arrive, whatever has become of this one.
                self.is_unconfirmed = was_unconfirmed or failure.may_have_arrived
                raise
        self.sent += 1
        self.is_unconfirmed = False
        quota.spend(ntfy.home, ntfy.config, 2 if push.buttons else 1)

    def send_all(self, ntfy: "Ntfy", pushes: list[Push]) -> None:
        while self.sent < len(pushes):
            self.send_next(ntfy, pushes)

    def has_arrived(self, ntfy: "Ntfy", push: Push) -> bool:
        """Unconfirmed is not unsent, and sending it again would ring again."""
        for event in ntfy.poll(self._began - SEARCH_MARGIN):
            if event.get("sequence_id") == push.sequence and event.get("message") == push.message.strip():
                self.arrived_at = event["time"]
                return True
        return False
