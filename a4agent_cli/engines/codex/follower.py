"""Relays the requests of one thread of the daemon, while the terminal shows them too.

One process is subscribed to the thread, for as long as that works or waits. Codex runs no hook while it
waits, so a second process stands by: if the first is killed, it subscribes and gets the open requests again.
"""

import threading
import time
from contextlib import ExitStack, suppress

from a4agent_cli.engines.codex import app_server, asked, control, locks, prompts
from a4agent_cli.engines.codex.app_server import Connection, Unavailable
from a4agent_cli.engines.codex.origin import Origin
from a4agent_cli.engines.protocol import Relay, text_at
from a4agent_cli.events import Answer, Request
from a4agent_cli.records import Json
from a4agent_cli.store import log
from a4agent_cli.store.files import Locked
from a4agent_cli.store.home import Home

LINGER = 1.0  # seconds that an idle thread is followed. A subscriber keeps a closed one from unloading
STANDBY_INTERVAL = 0.5


def can_follow(home: Home, thread: str) -> bool:
    """Whether the thread's next request would be relayed, so that its hook may let it through."""
    if locks.is_held(home, thread):
        return True
    with suppress(Unavailable), app_server.connect(thread) as connection:
        _Follower(home, connection)  # which subscribes, just as the detached one will
        return True
    return locks.is_held(home, thread)


def follow(home: Home, origin: Origin, expected: Request | None, relay: Relay) -> None:
    """`expected` is the request that a hook has let through for us, if it was such a hook that started us."""
    try:
        with suppress(Locked), ExitStack() as stack:
            with locks.holding(home, locks.standby_of(origin.thread)):
                while locks.is_held(home, origin.thread):
                    expected = None  # the subscriber has it
                    time.sleep(STANDBY_INTERVAL)
                follower = _Follower(home, stack.enter_context(app_server.connect(origin.thread)))
                stack.enter_context(locks.holding(home, origin.thread))  # only now, since hooks rely on it
            try:
                follower.run(origin, relay)
            except Exception as error:
                log.failure(home, "following Codex", error)
    except Unavailable:
        if expected:  # its prompt is on the screen by now, and nobody else would tell of it
            asked.note(home, origin, expected)
            relay(origin.event(expected, prompt="notify-only"))


class _Follower:
    def __init__(self, home: Home, connection: Connection) -> None:
        self._home = home
        self._connection = connection
        self._open: dict[object, threading.Event] = {}  # by request id; set once it is resolved
        self._workers: list[threading.Thread] = []
        self._changes: dict[str, list[Json]] = {}  # of the patches under way, by item id
        resumed = connection.subscribe()
        self._is_active = resumed["thread"]["status"]["type"] == "active"
        for turn in resumed["initialTurnsPage"]["data"]:
            for item in turn["items"]:
                self._note_item(item)

    def run(self, origin: Origin, relay: Relay) -> None:
        last_heard = time.monotonic()
        try:
            while self._is_active or self._open or time.monotonic() - last_heard < LINGER:
                message = self._connection.receive(LINGER)
                params = message.get("params") or {}
                if params.get("threadId") != origin.thread:
                    continue
                last_heard = time.monotonic()
                if "id" in message:
                    self._take_request(origin, relay, message)
                else:
                    self._take_notification(message["method"], params)
        finally:
            for resolved in self._open.values():
                resolved.set()
            for worker in self._workers:
                worker.join()

    def _take_notification(self, method: str, params: Json) -> None:
        if method == "thread/status/changed":
            self._is_active = params["status"]["type"] == "active"
        elif method in ("item/started", "item/completed"):
            self._note_item(params["item"])
        elif method == "serverRequest/resolved" and params["requestId"] in self._open:
            self._open.pop(params["requestId"]).set()

    def _note_item(self, item: Json) -> None:
        if item["type"] == "fileChange" and item["status"] == "inProgress":
            self._changes[item["id"]] = item["changes"]
        else:
            self._changes.pop(item["id"], None)

    def _take_request(self, origin: Origin, relay: Relay, request: Json) -> None:
        """A request that is not for us gets no reply at all, since an error would deny it."""
        changes = self._changes.get(request["params"].get("itemId"), [])
        prompt = prompts.understand(request["method"], request["params"], changes)
        if not prompt or request["id"] in self._open:
            return
        resolved = threading.Event()
        self._open[request["id"]] = resolved
        origin = origin._replace(turn=text_at(request["params"], "turnId"))  # we may outlast a turn

        def ask() -> None:
            try:
                event = origin.event(
                    prompt.what,
                    prompt="visible" if prompt.result else "notify-only",
                    settled=resolved.is_set,
                    takes_stop=True,
                    may_be_known=asked.take(self._home, origin, prompt.what),
                )
                answer = relay(event)
                if answer and not resolved.is_set():
                    self._answer(origin, request["id"], prompt, answer)
            except Exception as error:
                log.failure(self._home, "relaying for Codex", error)

        worker = threading.Thread(target=ask, daemon=True)
        worker.start()
        self._workers = [*filter(threading.Thread.is_alive, self._workers), worker]

    def _answer(self, origin: Origin, request_id: object, prompt: prompts.Prompt, answer: Answer) -> None:
        if answer.verdict == "stop":
            for thread in {origin.thread, origin.root}:
                control.interrupt(thread)
            return
        if answer.verdict == "deny" and answer.text:
            self._give_reason(origin, answer.text)
        assert prompt.result
        self._connection.send(id=request_id, result=prompt.result(answer))

    def _give_reason(self, origin: Origin, reason: str) -> None:
        """A denial has no field for it, and a subagent takes no text from anybody but its parent."""
        if origin.is_subagent():
            reason = f"I denied a subagent's request: {reason}"
        try:
            control.steer(origin.root, reason)
        except Unavailable as problem:
            log.failure(self._home, "giving Codex the reason for a denial", problem)
