"""Follows OpenCode's sessions across connections. The reading loop never waits: it drops a slow reader."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from a4agent_cli.engines.opencode import server
from a4agent_cli.engines.protocol import Relay
from a4agent_cli.errors import Problem
from a4agent_cli.events import Activity, Event
from a4agent_cli.store import log
from a4agent_cli.store.home import Home

if TYPE_CHECKING:
    from a4agent_cli.engines.opencode.api import Api, ServerEvent
    from a4agent_cli.engines.opencode.service import Service

SELF_SETTLING = 0.3  # `opencode run` answers its own requests within this time


class Sessions:
    """A `Follower`."""

    def __init__(self, home: Home, relay: Relay, service: "Service") -> None:
        self._home = home
        self._relay = relay
        self._service = service
        self._api: Api | None = None
        self._busy: dict[str, ServerEvent] = {}  # by session: its start, or the latest sign of how it ends
        self._open: dict[str, tuple[ServerEvent, threading.Event]] = {}  # by request; the event is "settled"
        self._threads: list[threading.Thread] = []

    def follow(self) -> None:
        try:
            api = self._api = self._service.connect(self._home)
        except Problem as problem:
            self._settle(lambda asked: True)  # requests die with their server
            if isinstance(problem, server.NotRunning):
                return
            raise
        for event in api.events():
            try:
                if server_event := api.understand(event):
                    self._handle(api, server_event)
            except (Problem, LookupError, TypeError, AttributeError) as error:
                log.failure(self._home, f"reading an event of {api.APP}", error)

    def target(self) -> object:
        return self._service.named_server(self._home)

    def close(self) -> None:
        self._settle(lambda asked: True)
        if self._api:
            self._api.hang_up()
        for thread in self._threads:
            thread.join(5)
        self._busy.clear()

    def _handle(self, api: "Api", server_event: "ServerEvent") -> None:
        server_event = server_event._replace(heard_at=time.time())  # our threads can overtake each other
        kind = server_event.kind
        session = server_event.session
        if kind == "connected":
            self._catch_up(api)
            log.note(self._home, f"following {api.APP}")
        elif kind == "started" and session not in self._busy:
            self._busy[session] = server_event
            self._in_background(self._announce_start, api, server_event)
        elif kind in ("error", "suggested") and session in self._busy:
            self._busy[session] = server_event
        elif kind == "asked" and server_event.request not in self._open:
            self._open[server_event.request] = server_event, threading.Event()
            self._in_background(self._ask, api, server_event)
        elif kind == "settled":
            self._settle(lambda asked: asked.request == server_event.request)
        elif kind == "ended":
            self._settle(lambda asked: asked.session == session)  # an abort sends no word on them
            if earlier := self._busy.pop(session, None):  # 1.x says it twice
                ended = server_event._replace(body=earlier.body | server_event.body)
                self._in_background(self._announce_end, api, ended)

    def _catch_up(self, api: "Api") -> None:
        """Nothing is replayed, so compare what is under way with what we knew."""
        under_way = api.under_way()
        self._settle(lambda asked: all(asked.request != each.request for each in under_way))
        for session in set(self._busy) - {each.session for each in under_way}:
            self._handle(api, self._busy[session]._replace(kind="ended"))
        for server_event in under_way:
            self._handle(api, server_event)

    def _settle(self, is_settled: "Callable[[ServerEvent], bool]") -> None:
        for request, (asked, settled) in list(self._open.items()):
            if is_settled(asked):
                self._open.pop(request, None)
                settled.set()

    def _ask(self, api: "Api", asked: "ServerEvent") -> None:
        from a4agent_cli.engines.opencode.api import Gone

        _, settled = self._open.get(asked.request, (None, None))
        if not settled or settled.wait(SELF_SETTLING):
            return
        what, can_answer = api.request(asked)
        root = api.root_of(asked.session, asked.directory)
        event = Event(
            root,
            what,
            "visible" if can_answer else "notify-only",
            settled=settled.is_set,
            is_from_subagent=root.id != asked.session,
            said_before=partial(api.last_words, asked.session, asked.directory),
            happened_at=asked.heard_at,
        )
        answer = self._relay(event)
        while answer and not settled.is_set():
            try:
                (self._api or api).answer(asked, answer)
                return
            except Gone:
                return
            except Problem as problem:  # the connection may come back
                log.failure(self._home, f"answering {api.APP}", problem)
                settled.wait(5)

    def _announce_start(self, api: "Api", started: "ServerEvent") -> None:
        session, parent = api.session(started.session, started.directory)
        if parent:
            return
        typed = "" if session.title else api.last_prompt(session.id, session.cwd)  # until it has made one up
        self._relay(Event(session, Activity(typed, starts_turn=True), happened_at=started.heard_at))

    def _announce_end(self, api: "Api", ended: "ServerEvent") -> None:
        session, parent = api.session(ended.session, ended.directory)
        if parent:
            return
        ending = api.ending(ended)
        if ending.outcome != "success" or not api.busy_under(session):  # else it wakes for its subagent
            self._relay(Event(session, ending, happened_at=ended.heard_at))

    def _in_background(
        self, work: "Callable[[Api, ServerEvent], None]", api: "Api", server_event: "ServerEvent"
    ) -> None:
        def guarded() -> None:
            try:
                work(api, server_event)
            except Exception as error:
                log.failure(self._home, f"relaying for {api.APP}", error)

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
