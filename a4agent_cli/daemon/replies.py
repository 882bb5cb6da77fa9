"""Brings text from the phone into sessions that have no hook waiting for it."""

import threading
import time

from a4agent_cli import engines, tasks
from a4agent_cli.daemon.job import Job
from a4agent_cli.engines.definition import Engine
from a4agent_cli.engines.protocol import REPLY_MARK
from a4agent_cli.errors import Problem
from a4agent_cli.events import Activity, Event, Session
from a4agent_cli.notice.session_text import line_about
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import outbox, replies
from a4agent_cli.relay import relay
from a4agent_cli.store import config as settings
from a4agent_cli.store import log, mail, sessions
from a4agent_cli.store.home import Home
from a4agent_cli.tasks.output import Streams

STAYING_HOOK = 1.0  # seconds from an event until its hook, if it stays, is known to be listening


class Replies(Job):
    pause = 0.5

    def __init__(self, home: Home, stopping: threading.Event) -> None:
        super().__init__(home)
        self._stopping = stopping
        self._deliveries: dict[str, threading.Thread] = {}  # one at a time for a session, so order is kept

    def tick(self) -> None:
        self._deliveries = {key: thread for key, thread in self._deliveries.items() if thread.is_alive()}
        oldest: dict[str, mail.Letter] = {}
        for letter in mail.letters(self.home):
            if letter.kind == "reply":
                oldest.setdefault(letter.to, letter)
        for key, letter in oldest.items():
            self._consider(key, letter)

    def is_busy(self) -> bool:
        return any(thread.is_alive() for thread in list(self._deliveries.values()))

    def close(self) -> None:
        for thread in self._deliveries.values():
            thread.join()

    def _consider(self, key: str, oldest: mail.Letter) -> None:
        config = settings.load(self.home)
        record = sessions.get(self.home, key)
        refusal = replies.why_lapsed(config, oldest) if record else "nobody"
        if refusal:
            replies.drop_oldest(self.home, config, key, refusal)
        elif record and self._is_ready(key, record) and (text := replies.take(self.home, config, key)):
            self._deliveries[key] = threading.Thread(target=self._deliver, args=(record, text))
            self._deliveries[key].start()

    def _is_ready(self, key: str, record: sessions.Record) -> bool:
        """A session in the middle of a turn must not be resumed beside itself."""
        is_settled = time.time() - record.heard_at >= STAYING_HOOK
        if key in self._deliveries or not is_settled or replies.has_staying_hook(self.home, key):
            return False
        if not (record.is_in_a_turn and record.is_live()):
            return True
        session = record.session
        return (
            not session.task
            and session.engine in engines.IDS
            and bool(engines.get(session.engine).send_reply)
        )

    def _deliver(self, record: sessions.Record, text: str) -> None:
        session = record.session
        try:
            if session.engine not in engines.IDS:
                raise Problem("that task has no session to continue.")
            engine = engines.get(session.engine)
            outcome = engine.send_reply and engine.send_reply(self.home, session, f"{REPLY_MARK} {text}")
            if outcome == "queued":
                replies.record(self.home, session, text, "queued")
                self._say("queued")
            elif outcome:
                replies.record(self.home, session, text)
            elif record.is_in_a_turn and record.is_live():
                raise Problem("it is working, and can't take text now.")
            else:
                self._resume(engine, session, text)
        except Exception as error:
            log.failure(self.home, "delivering a reply", error)
            why = line_about(session, str(error), 300)
            replies.record(self.home, session, text, "not delivered", why=why)
            self._say("undelivered", why=why)

    def _resume(self, engine: Engine, session: Session, text: str) -> None:
        def on_start(event: Event) -> None:
            if isinstance(event.what, Activity) and event.what.starts_turn:
                replies.record(self.home, session, text)
            relay(self.home, event)

        task = tasks.of_engine(engine, f"{REPLY_MARK} {text}", resume=session)
        ending, _ = tasks.run(self.home, task, Streams(), None, self._stopping, on_start=on_start)
        relay(self.home, ending)
        if self._stopping.is_set():
            self._say("daemon_stopped")

    def _say(self, words: str, **values: str) -> None:
        config = settings.load(self.home)
        outbox.hint(self.home, config, Words(config.language)(words, **values))
