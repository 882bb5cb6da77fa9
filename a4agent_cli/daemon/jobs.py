"""What the daemon does. Every job reads the config afresh, so no change needs a restart."""

import threading
from functools import partial
from typing import TYPE_CHECKING

from a4agent_cli import engines
from a4agent_cli.daemon import phone_commands
from a4agent_cli.daemon.awake import Awake
from a4agent_cli.daemon.following import Following
from a4agent_cli.daemon.job import Job
from a4agent_cli.daemon.replies import Replies
from a4agent_cli.desktop.banners import BannerDisplay
from a4agent_cli.desktop.watch import DeskWatcher
from a4agent_cli.relay import delivery, orphans, relay
from a4agent_cli.relay.delivery.worker import OutboxWorker
from a4agent_cli.store import config as settings
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.phone.listener import Listener


class Banners(Job):
    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._display = BannerDisplay(home, partial(delivery.drop_unsent, home, why="you clicked its banner"))

    def tick(self) -> None:
        self._display.tick()

    def close(self) -> None:
        self._display.close()


class Desk(Job):
    """Notes the idle time and the lock where a hook can't ask for them cheaply."""

    pause = 0.5

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._watcher = DeskWatcher(home)

    def tick(self) -> None:
        self._watcher.tick()

    def close(self) -> None:
        self._watcher.close()


class Outbox(Job):
    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._worker = OutboxWorker(home)

    def tick(self) -> None:
        self._worker.tick()

    def close(self) -> None:
        self.tick()  # a hook may have handed something over just now


class Sweeper(Job):
    pause = 0.5

    def tick(self) -> None:
        orphans.sweep(self.home)


class Commands(Job):
    def tick(self) -> None:
        while phone_commands.run_next(self.home):
            pass


class Listening(Job):
    """Listens for typed text and for the buttons of endings, which no hook may be there to hear."""

    pause = 0.5

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._connected_with: object = None
        self._listener: Listener | None = None

    def tick(self) -> None:
        config = settings.load(self.home)
        current = (config.pushes, config.channel, config.token, config.proxy)
        if current == self._connected_with:
            return
        self.close()
        if config.pushes:
            from a4agent_cli.phone.listener import Listener

            self._listener = Listener(self.home, config, explains_the_past=True)
        self._connected_with = current

    def close(self) -> None:
        if self._listener:
            self._listener.close()
        self._listener = None


def all_jobs(home: Home, stopping: threading.Event) -> list[Job]:
    following = (
        Following(home, engine.installer(home), engine.follower(home, partial(relay, home)))
        for engine in engines.every()
        if engine.follower
    )
    own = (Banners, Desk, Outbox, Sweeper, Commands, Listening, Awake)
    return [*(job(home) for job in own), Replies(home, stopping), *following]
