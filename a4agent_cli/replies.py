"""Brings text from the phone into finished sessions that have no hook waiting for it."""

import threading
import time

from a4agent_cli import engines, tasks
from a4agent_cli.engines.protocol import REPLY_MARK
from a4agent_cli.errors import Problem
from a4agent_cli.events import Session
from a4agent_cli.notice.text import headline
from a4agent_cli.notice.words import Words
from a4agent_cli.phone import typed
from a4agent_cli.relay import news, relay
from a4agent_cli.store import config as settings
from a4agent_cli.store import log, sessions, waiting
from a4agent_cli.store.home import Home
from a4agent_cli.tasks.output import Streams

STAYING_HOOK = 1.0  # seconds from an ending until its hook, if it stays, is known to be listening


class Courier:
    def __init__(self, home: Home, stopping: threading.Event) -> None:
        self._home, self._stopping = home, stopping
        self._deliveries: dict[str, threading.Thread] = {}  # one at a time for a session, so order is kept

    def tick(self) -> None:
        self._deliveries = {key: thread for key, thread in self._deliveries.items() if thread.is_alive()}
        replies = [letter for letter in waiting.mail(self._home) if "reply" in letter]
        for key, oldest in {letter["to"]: letter for letter in reversed(replies)}.items():
            config, state = settings.load(self._home), sessions.state(self._home, key)
            if refusal := typed.lapsed(config, oldest) or ("" if state else "nobody"):
                if waiting.take(self._home, key) and oldest["topic"] == config.topic:
                    self._apologise(Words(config.language)(refusal))
            elif state and self._is_ready(key, state) and (text := typed.take_reply(self._home, config, key)):
                self._deliveries[key] = threading.Thread(target=self._deliver, args=(state.session, text))
                self._deliveries[key].start()

    def is_busy(self) -> bool:
        return any(thread.is_alive() for thread in list(self._deliveries.values()))

    def close(self) -> None:
        for thread in self._deliveries.values():
            thread.join()

    def _is_ready(self, key: str, state: sessions.State) -> bool:
        """A session in the middle of a turn must not be resumed beside itself."""
        if key in self._deliveries or time.time() - state.heard_at < STAYING_HOOK:
            return False
        if waiting.is_listening(self._home, key):
            return False
        return not state.is_busy() or bool(engines.get(state.session.engine).send_reply)  # which queues it

    def _deliver(self, session: Session, text: str) -> None:
        marked = f"{REPLY_MARK} {text}"
        try:
            if session.engine not in engines.IDS:
                raise Problem("that task has no session to continue.")
            engine = engines.get(session.engine)
            is_open = engine.send_reply and engine.send_reply(self._home, session, marked)
            task = None if is_open else tasks.of_engine(engine, marked, resume=session)
            news.record_reply(self._home, session, text)
            if task:
                ending, _ = tasks.run(self._home, task, Streams(), None, self._stopping)
                relay(self._home, ending)
                if self._stopping.is_set():
                    raise Problem("the daemon was stopped in the middle of that turn.")
        except Exception as error:
            log.failure(self._home, "delivering a reply", error)
            say = Words(settings.load(self._home).language)
            self._apologise(say("undelivered", why=headline(str(error), 300)))

    def _apologise(self, text: str) -> None:
        from a4agent_cli.phone.ntfy import Ntfy

        if (config := settings.load(self._home)).pushes:
            with Ntfy(self._home, config) as ntfy:
                ntfy.hint(text)
