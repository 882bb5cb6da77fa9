"""An event on its way, with all that both channels need to know of it."""

import os
import time

from a4agent_cli import notice
from a4agent_cli.desktop import presence, queue
from a4agent_cli.events import Event, Finished, Notable, Prompt
from a4agent_cli.notice.words import Words
from a4agent_cli.store import config as settings
from a4agent_cli.store import history, sessions
from a4agent_cli.store.home import Home


class Case:
    def __init__(self, home: Home, event: Event, what: Notable) -> None:
        self.home, self.event, self.what = home, event, what
        self.id, self.began = os.urandom(6).hex(), time.time()
        self.session = sessions.key(event.session)
        self.prompt: Prompt = "visible" if event.force_phone and event.prompt == "hidden" else event.prompt
        self._first_mode, self._has_banner = "", False
        self.reload()
        self.say = Words(self.config.language)
        self.location = presence.locate()
        self.notice = notice.Notice(event, self.say)
        self.heading = self.notice.heading
        self.entry = {
            "engine": event.session.engine,
            "app": self.heading.app,
            "title": self.heading.title,
            "folder": self.heading.origin,
            "kind": self.notice.kind,
            "summary": self.notice.summary,
        }

    def reload(self) -> None:
        self.config = settings.load(self.home)
        self._first_mode = self._first_mode or self.config.mode
        was_sent_home = self.config.mode == "home" and self._first_mode != "home"
        if self.event.force_phone and not was_sent_home:
            self.config.values["hook.mode"] = "out"

    def idle(self, *, only_in_auto: bool = False) -> float | None:
        matters = self.config.pushes and (self.config.mode == "auto" or not only_in_auto)
        return presence.idle_seconds(self.home, self.location, self.config.away_after) if matters else None

    def show_banner(self, *, waiting: bool = False, hint: str = "") -> None:
        if self.config.desktop or (self.event.session.task and isinstance(self.what, Finished)):
            title, kind, app, _ = self.heading
            self._has_banner = True
            expires = time.time() + queue.LIFETIME
            queue.show(
                self.home,
                queue.Banner(self.id, title, kind, app, hint, self.session, self.location, expires, waiting),
            )

    def withdraw_banner(self) -> None:
        if self._has_banner:
            queue.withdraw(self.home, self.id)

    def why_silent(self) -> str:
        """Why the policy says `leave`."""
        if not self.config.pushes:
            return "pushes are off"
        return f"events.{self.what.outcome} is off" if isinstance(self.what, Finished) else "the mode is home"

    def record(self, result: str, **notes: str) -> None:
        history.add(
            self.home, {**self.entry, "result": result, **{key: note for key, note in notes.items() if note}}
        )
