"""Follows an engine that has an event stream in place of hooks."""

from concurrent.futures import Future, ThreadPoolExecutor, wait

from a4agent_cli.daemon.job import Job
from a4agent_cli.engines.definition import Follower
from a4agent_cli.install import Installer
from a4agent_cli.store.home import Home


class Following(Job):
    """For as long as the engine is joined."""

    pause = 1.0

    def __init__(self, home: Home, installer: Installer, follower: Follower) -> None:
        super().__init__(home)
        self._installer = installer
        self._follower = follower
        self._target: object = None
        self._connection: Future[None] | None = None
        self._reader = ThreadPoolExecutor(1)

    def tick(self) -> None:
        is_joined = bool(self._installer.entries())
        target = (is_joined, self._follower.target())
        if target != self._target:
            self._hang_up()
            self._target = target
        if self._connection and self._connection.done():
            ended = self._connection
            self._connection = None
            ended.result()
        if is_joined and not self._connection:
            self._connection = self._reader.submit(self._follower.follow)

    def close(self) -> None:
        self._hang_up()

    def _hang_up(self) -> None:
        self._follower.close()
        while self._connection and wait([self._connection], timeout=0.2).not_done:
            self._follower.close()  # it was still connecting
        self._connection = None
