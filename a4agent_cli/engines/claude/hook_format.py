"""Claude Code's hooks, where they do more than those of its relatives."""

import os
import time

from a4agent_cli import this_process
from a4agent_cli.engines import claude_like
from a4agent_cli.engines.claude import host, prompts, status
from a4agent_cli.engines.protocol import Detach, StderrReply, text_at
from a4agent_cli.events import Answer, Event, Finished, Plan, Session
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

STAYING_PROMPT = "follow"  # the kind `prompt` is installed as a hook that the turn waits for
STOP_REASON = "Stopped from the phone"
ACCEPT_EDITS = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
REQUESTS = ("PermissionRequest", "Elicitation")


class ClaudeCode(claude_like.ClaudeLike):
    def __init__(self) -> None:
        super().__init__("claude", "Claude Code", suggestions=("addRules", "addDirectories", "setMode"))

    def parse(self, home: Home, kind: str, payload: Json) -> Event | Detach | None:
        name = claude_like.event_name(kind, payload)
        if host.is_borrowed(payload):
            return None
        if name in REQUESTS:
            return self._answerable(home, name, payload)
        if host.is_run_by_an_agent():
            return super().parse(home, kind, payload) if name == "SessionEnd" else None
        if name == "UserPromptSubmit":
            return self._prompt(payload, may_stay=kind == STAYING_PROMPT)
        if name in ("Stop", "StopFailure", "SessionEnd") and host.kind() == "print":
            return self._ending_of_print_run(home, name, payload)
        if name == "PostToolBatch":
            return self._after_batch(payload)
        return super().parse(home, kind, payload)

    def render(self, event: Event, answer: Answer) -> Json | StderrReply:
        if answer.verdict == "reply":
            return StderrReply(answer.text)
        if not event.raw:  # the hook after a batch of calls, whose only answer is `stop`
            return {"continue": False, "stopReason": STOP_REASON}
        if event.raw.get("hook_event_name") == "Elicitation":
            from a4agent_cli.engines.claude import elicitation

            return elicitation.render(event, answer)
        return super().render(event, answer)

    def request(self, payload: Json) -> Event:
        from a4agent_cli.engines.claude.dialog import Call, Screen

        event = super().request(payload)
        call = Call(payload, self.speakers_transcript(payload))
        if event.prompt == "notify-only":
            return event
        if event.is_from_subagent or not host.has_prompts():
            return event._replace(prompt="hidden", settled=call.is_answered)
        screen = Screen(event.session)
        return event._replace(settled=lambda: call.is_answered() or screen.has_closed_its_dialogs())

    def notification(self, payload: Json) -> Event | None:
        event = super().notification(payload)
        current = status.read(event.session) if event else None
        if current and current.is_asking():
            return event
        if payload.get("notification_type") == "agent_needs_input":
            return None  # the list of agents says this of other sessions, whose own hooks say it too
        was_just_answered = current and time.time() - current.changed_at < status.SLOWEST_START
        return None if was_just_answered else event

    def ending(self, payload: Json) -> Event | None:
        from a4agent_cli.engines.claude import endings

        event = super().ending(payload)
        if not event:
            return None
        assert isinstance(event.what, Finished)
        ending = event.what
        runs_in = host.kind()
        if ending.outcome == "success" and runs_in in ("terminal", "app", "script"):
            turn = endings.await_real_end(event.session, payload, is_script=runs_in == "script")
            if turn is None:
                return None
            ending = ending._replace(turn=turn)
        stays = host.lets_hooks_stay()
        return event._replace(what=ending, happened_at=time.time(), takes_reply=True, can_stay=stays)

    def session(self, payload: Json) -> Session:
        return super().session(payload)._replace(root=os.environ.get("CLAUDE_PROJECT_DIR", ""))

    def pid(self) -> int:
        return host.pid()

    def speakers_transcript(self, payload: Json) -> str:
        path = text_at(payload, "transcript_path")
        if agent := text_at(payload, "agent_id"):
            return os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")
        return path

    def plan(self, payload: Json) -> Plan:
        return super().plan(payload)._replace(can_accept_edits=True)

    def decision(self, event: Event, answer: Answer) -> Json:
        if answer.verdict == "stop":
            return {"behavior": "deny", "message": STOP_REASON, "interrupt": True}
        if not isinstance(event.what, Plan) or answer.verdict == "deny":
            return super().decision(event, answer)
        approval = {"behavior": "allow", "updatedInput": event.raw["tool_input"]}  # a bare allow is ignored
        if answer.verdict == "always":
            approval["updatedPermissions"] = [ACCEPT_EDITS]
        return approval

    def _answerable(self, home: Home, name: str, payload: Json) -> Event | None:
        is_headless = not host.has_prompts()
        if is_headless and host.is_sdk() and not this_process.is_in_a_task(home):
            return None  # the script's author chose that nobody is asked, and it would stand still for us
        if name == "Elicitation":
            from a4agent_cli.engines.claude import elicitation

            event = elicitation.parse(self.session(payload), payload)
        else:
            event = self.request(payload)
        return event._replace(is_headless=is_headless, takes_stop=event.prompt != "notify-only")

    def _prompt(self, payload: Json, *, may_stay: bool) -> Event:
        stays = may_stay and host.lets_hooks_stay()
        is_in_background = may_stay and host.kind() != "print"
        event = prompts.parse(self.resumable_session(payload), payload, is_in_background=is_in_background)
        return event._replace(takes_reply=stays, can_stay=stays)

    def _after_batch(self, payload: Json) -> Event | None:
        event = self.activity(payload)
        if event.is_from_subagent:
            current = status.read(event.session._replace(pid=host.pid()))
            if current and current.is_asking():  # it works on beside that dialog, whose push still holds
                return None
        return event._replace(takes_stop=True)

    def _ending_of_print_run(self, home: Home, name: str, payload: Json) -> Event | Detach | None:
        from a4agent_cli.engines.claude import endings

        if name != "SessionEnd":
            endings.keep_for_exit(home, payload)
            return None
        last_stop = endings.last_stop(home, payload)
        ending = self.ending(last_stop) if last_stop else None
        return ending or super().parse(home, "activity", payload)


HOOK_FORMAT = ClaudeCode()
