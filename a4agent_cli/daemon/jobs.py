"""What the daemon does. Every job reads the config afresh, so no change needs a restart."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import TYPE_CHECKING

from a4agent_cli import engines, policy
from a4agent_cli.desktop import presence
from a4agent_cli.desktop.banners import BannerDisplay
from a4agent_cli.engines.protocol import Follower
from a4agent_cli.install import Installer
from a4agent_cli.phone import outbox, typed
from a4agent_cli.relay import news, relay
from a4agent_cli.replies import Courier
from a4agent_cli.store import config as settings
from a4agent_cli.store import history
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.phone.listener import Listener

RETRY_PAUSE = 10
STALE = 3600  # seconds after which a push that kept failing is no longer news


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


class Banners(Job):
    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._screen = BannerDisplay(
            home, lambda session: news.supersede(home, session, "you clicked its banner")
        )

    def tick(self) -> None:
        self._screen.tick()

    def close(self) -> None:
        self._screen.close()


class Outbox(Job):
    """Pushes what hooks handed over or failed to push, and what was held back once the user has left."""

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._failing: dict[str, float] = {}  # by name: since when
        self._retry_at = self._look_at = 0.0

    def close(self) -> None:
        self.tick()  # a hook may have handed something over just now

    def tick(self) -> None:
        notices = outbox.notices(self.home)
        self._failing = {name: self._failing[name] for name, _ in notices if name in self._failing}
        if time.monotonic() < self._look_at:  # asking after the user can cost a process
            notices = [(name, notice) for name, notice in notices if not notice.is_deferred]
        else:
            self._look_at = time.monotonic() + 1
        for name, notice in notices:
            if self._is_done(name, notice, settings.load(self.home)):
                outbox.remove(self.home, name)

    def _is_done(self, name: str, notice: outbox.Notice, config: settings.Config) -> bool:
        step: policy.Step = "tell"
        overdue = notice.age
        if notice.is_deferred:
            idle = presence.idle_seconds(self.home, notice.location, config.away_after)
            step = policy.for_deferred(config, notice.is_ending, idle, notice.age)
            overdue = time.time() - self._failing.get(name, time.time())
        reasons = {"pushes are off": not config.pushes, "it went stale": overdue > STALE}
        reasons["you stayed at the desk"] = step == "leave"
        if why := next((why for why, holds in reasons.items() if holds), ""):
            history.add(self.home, {**notice.entry, "result": "not pushed", "why": why})
            return True
        if step == "defer" or time.monotonic() < self._retry_at:
            return False
        if news.try_to_send(self.home, config, notice, is_retry=name in self._failing) != "retry":
            return True
        self._failing.setdefault(name, time.time())
        self._retry_at = time.monotonic() + RETRY_PAUSE
        return False


class Sweeper(Job):
    pause, pause_after_failure = 0.5, RETRY_PAUSE

    def tick(self) -> None:
        news.sweep(self.home)


class Texts(Job):
    """Listens for typed text, which no hook may be there to hear."""

    pause = 0.0

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._settings: object = None
        self._line: Listener | None = None

    def tick(self) -> None:
        config = settings.load(self.home)
        if (current := (config.pushes, config.channel, config.token, config.proxy)) != self._settings:
            self.close()
            if config.pushes:
                from a4agent_cli.phone.listener import Listener

                # From the start, since earlier pushes tell what a text is about.
                self._line = Listener(self.home, config, since="all")
            self._settings = current
        if self._line:
            typed.route_next(self._line, timeout=1)
        else:
            time.sleep(1)

    def close(self) -> None:
        if self._line:
            self._line.close()
        self._line = None


class Replies(Job):
    pause = 0.5

    def __init__(self, home: Home, stopping: threading.Event) -> None:
        super().__init__(home)
        self._courier = Courier(home, stopping)

    def tick(self) -> None:
        self._courier.tick()

    def is_busy(self) -> bool:
        return self._courier.is_busy()

    def close(self) -> None:
        self._courier.close()


class Following(Job):
    """Follows an engine that has an event stream, for as long as it is joined."""

    pause = 1.0

    def __init__(self, home: Home, installer: Installer, follower: Follower) -> None:
        super().__init__(home)
        self._installer, self._follower = installer, follower
        self._target: object = None
        self._connection: Future[None] | None = None
        self._reader = ThreadPoolExecutor(1)

    def tick(self) -> None:
        target = (bool(self._installer.entries()), self._follower.target())
        if target != self._target:
            self._hang_up()
            self._target = target
        if self._connection and self._connection.done():
            ended, self._connection = self._connection, None
            ended.result()
        if target[0] and not self._connection:
            self._connection = self._reader.submit(self._follower.follow)

    def close(self) -> None:
        self._hang_up()

    def _hang_up(self) -> None:
        self._follower.close()
        while self._connection and wait([self._connection], timeout=0.2).not_done:
            self._follower.close()  # it was still connecting
        self._connection = None


def all_jobs(home: Home, stopping: threading.Event) -> list[Job]:
    following = (
        Following(home, engine.installer(home), engine.follower(home, partial(relay, home)))
        for engine in engines.every()
        if engine.follower
    )
    return [Banners(home), Outbox(home), Sweeper(home), Texts(home), Replies(home, stopping), *following]
