"""What every hook's payload says about where it comes from."""

import os
from functools import partial
from typing import Any, NamedTuple

from a4agent_cli.engines.codex import app_server, files, rollout
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Activity, Event, Notable, Permission, Session
from a4agent_cli.records import Json


class Origin(NamedTuple):
    root: str  # the session's own thread
    thread: str  # the same, or a subagent's
    turn: str
    cwd: str
    transcript: str  # empty for a thread that is not saved
    runner: int = 0  # the Codex process that ran the hook, where that had to be found

    @classmethod
    def of(cls, payload: Json) -> "Origin":
        root = str(payload["session_id"])
        return cls(
            root,
            thread=text_at(payload, "agent_id", "thread_id") or root,
            turn=text_at(payload, "turn_id"),
            cwd=text_at(payload, "cwd"),
            transcript=text_at(payload, "transcript_path"),
        )

    def is_subagent(self) -> bool:
        return self.thread != self.root

    def is_agents_own_run(self) -> bool:
        """A `codex exec` or `codex review` that another Codex session started, and will itself tell of."""
        if os.environ.get("CODEX_THREAD_ID", self.thread) == self.thread:
            return False
        if not self.transcript:
            return bool(self.runner)
        return rollout.source(self.transcript) in ("exec", rollout.REVIEW)

    def bare_session(self) -> Session:
        """The relay completes it from earlier events."""
        return Session("codex", "Codex", self.root, self.cwd, pid=0 if self.transcript else self.runner)

    def session(self) -> Session:
        if self.is_subagent():  # whose first message the model wrote
            return self.bare_session()
        return self.bare_session()._replace(
            title=rollout.first_message(self.transcript, self.root),
            name=files.given_name(self.root, rollout.first_prompt_time(self.transcript)),
        )

    def event(self, what: Notable | Activity, **fields: Any) -> Event:
        if isinstance(what, Permission):
            what = what._replace(folder=self._other_folder(what.folder))
        return Event(
            self.session(),
            what,
            is_from_subagent=self.is_subagent(),
            said_before=partial(rollout.last_words, self.transcript),
            terminal_pid=app_server.terminal_pid(self.root) or self.runner,
            **fields,
        )

    def _other_folder(self, folder: str) -> str:
        whole = os.path.normpath(os.path.join(self.cwd, folder))
        return "" if whole == os.path.normpath(self.cwd) else whole
