"""One of the things that the daemon does, again and again, in a thread of its own."""

from a4agent_cli.store.home import Home


class Job:
    pause = 0.25
    pause_after_failure = 1.0

    def __init__(self, home: Home) -> None:
        self.home = home

    def tick(self) -> None:
        raise NotImplementedError

    def is_busy(self) -> bool:
        """Whether an upgrade should wait."""
        return False

    def close(self) -> None:
        pass
