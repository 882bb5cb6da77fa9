"""An event on its way, with all that the banner, the phone and the history need to know of it."""

import os
import time

from a4agent_cli.desktop import queue
from a4agent_cli.events import Event, Finished, Prompt
from a4agent_cli.notice import Notice
from a4agent_cli.notice.words import Words
from a4agent_cli.policy import Idle
from a4agent_cli.store import config as settings
from a4agent_cli.store import history, sessions
from a4agent_cli.store.home import Home


class EventContext:
    def __init__(self, home: Home, event: Event, record: sessions.Record) -> None:
        self.home = home
        self.event = event
        self.session_record = record
        self.session_key = sessions.key(event.session)
        self.began = time.time()
        self.config = settings.load(home)
        self.say = Words(self.config.language)
        self.notice = Notice(event, self.say, has_twin=sessions.has_twin(home, event.session))
        self.about = history.Entry(
            engine=event.session.engine,
            app=self.notice.heading.app,
            title=self.notice.heading.title,
            folder=self.notice.heading.origin,
            kind=self.notice.kind,
            summary=self.notice.summary,
        )
        self.banner_id = os.urandom(6).hex()
        self._first_mode = self.config.mode
        self._has_banner = False

    @property
    def mode(self) -> str:
        """A task asks the phone in every mode, unless `mode home` is given while it waits."""
        was_sent_home = self.config.mode == "home" and self._first_mode != "home"
        return "out" if self.event.force_phone and not was_sent_home else self.config.mode

    @property
    def prompt(self) -> Prompt:
        """A task's wait keeps no prompt from anybody."""
        is_ours_alone = self.event.force_phone and self.event.prompt == "hidden"
        return "visible" if is_ours_alone else self.event.prompt

    def reload_config(self) -> None:
        self.config = settings.load(self.home)

    def idle(self) -> Idle:
        if not self.config.pushes:
            return Idle()
        from a4agent_cli.desktop import presence

        location = self.session_record.location
        anywhere = presence.idle_seconds(self.home, location, self.config.away_after)
        return Idle(anywhere, presence.pane_idle_seconds(location) if self.prompt == "hidden" else None)

    def idle_if_auto(self) -> Idle:
        """The first decision in the other modes is the same wherever the user is."""
        return self.idle() if self.mode == "auto" else Idle()

    def show_banner(self, *, waiting: bool = False, hint: str = "") -> None:
        is_a_tasks_ending = self.event.session.task and isinstance(self.event.what, Finished)
        if not (self.config.desktop or is_a_tasks_ending):
            return
        heading = self.notice.heading
        banner = queue.Banner(
            id=self.banner_id,
            title=heading.title,
            kind=heading.kind,
            app=heading.app,
            hint=hint,
            session=self.session_key,
            location=self.session_record.location,
            expires=time.time() + queue.LIFETIME,
            waiting=waiting,
        )
        queue.show(self.home, banner)
        self._has_banner = True

    def withdraw_banner(self) -> None:
        if self._has_banner:
            queue.withdraw(self.home, self.banner_id)

    def why_silent(self) -> str:
        """Why the policy says `leave`."""
        if not self.config.pushes:
            return "pushes are off"
        what = self.event.what
        return f"events.{what.outcome} is off" if isinstance(what, Finished) else "the mode is home"

    def record(self, result: str, *, source: str = "", answer: str = "", why: str = "") -> None:
        history.add(self.home, self.about, result, source=source, answer=answer, why=why)
