"""Kimi Code. No hook can approve, so requests are only told. A question is answered by refusing its tool."""

import os
import sys
import time

from a4agent_cli.engines import engine_process, tools
from a4agent_cli.engines.definition import Engine, Headless, Launch
from a4agent_cli.engines.protocol import REPLY_MARK, StderrReply, folder_at, joined_text, text_at
from a4agent_cli.errors import Problem
from a4agent_cli.events import Activity, Answer, Event, Finished, Permission, Plan, Question, Session
from a4agent_cli.install import Hook, Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

FOLDER = folder_at("~/.kimi-code", "KIMI_CODE_HOME")
LONGEST_TIMEOUT = 600  # any more makes it refuse its config
MAX_WAIT = LONGEST_TIMEOUT - 15
QUESTION_TOOL = "^AskUserQuestion$"
HOOKS = (
    Hook("PermissionRequest", "permission", {"timeout": 30}),
    Hook("PermissionResult", "activity", {"timeout": 10}),
    Hook("PreToolUse", "question", {"timeout": LONGEST_TIMEOUT}, QUESTION_TOOL),
    Hook("PostToolUse", "activity", {"timeout": 10}, QUESTION_TOOL),
    Hook("UserPromptSubmit", "prompt", {"timeout": 10}),
    # Stop hooks run one at a time, so the one that stays must leave at any new turn.
    Hook("TurnStarted", "activity", {"timeout": 10}, "^(?!user$)"),
    Hook("Stop", "stop", {"timeout": LONGEST_TIMEOUT}),
    Hook("StopFailure", "stop", {"timeout": 30}),
    Hook("Interrupt", "stop", {"timeout": 30}),
    Hook("SessionEnd", "activity", {"timeout": 10}),
)


class HookFormat:
    def parse(self, home: Home, kind: str, payload: Json) -> Event | None:
        session = Session(
            "kimi",
            "Kimi Code",
            str(payload["session_id"]),
            text_at(payload, "cwd"),
            title=text_at(payload, "session_title"),
            pid=engine_process.pid(),
        )
        event = _event(session, payload)
        is_from_subagent = payload.get("agent_id", "main") != "main"
        if not event or (is_from_subagent and isinstance(event.what, Finished)):
            return None
        # It waits for few of its hooks.
        return event._replace(is_from_subagent=is_from_subagent, happened_at=_started_at())

    def render(self, event: Event, answer: Answer) -> Json | StderrReply:
        if not isinstance(event.what, Question):
            return StderrReply(f"{REPLY_MARK} {answer.text}")
        reason = tools.answers_in_words(event.what, answer)
        return {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": reason}}


def _event(session: Session, payload: Json) -> Event | None:
    name = payload["hook_event_name"]
    if name == "PermissionRequest":
        return Event(session, _request(payload), "notify-only")
    if name == "PreToolUse":
        return Event(session, tools.question(payload["tool_input"]["questions"]), "hidden", MAX_WAIT)
    if name == "Stop":
        # It drops what a hook says at the end of a turn that a hook began.
        takes_reply = not payload.get("stop_hook_active")
        ending = Finished("success", text_at(payload, "response_text"))
        return Event(session, ending, max_wait=MAX_WAIT, takes_reply=takes_reply, can_stay=takes_reply)
    if name == "StopFailure":
        return Event(session, Finished("failed", text_at(payload, "error_message", "error_type")))
    if name == "Interrupt":
        return Event(session, Finished("cancelled"))
    if name == "UserPromptSubmit":
        return Event(session, Activity(joined_text(payload["prompt"]), starts_turn=True))
    if name == "TurnStarted":
        return Event(session, Activity(starts_turn=True))
    if payload.get("decision") == "cancelled":  # by Esc, which Interrupt tells of in the same instant
        return None
    if name in ("PermissionResult", "PostToolUse", "SessionEnd"):
        return Event(session, Activity(closes=name == "SessionEnd"))
    return None


def _request(payload: Json) -> Permission | Plan:
    display = payload.get("display") or {}
    if display.get("kind") == "plan_review":
        return Plan(text_at(display, "plan"))
    return tools.permission(payload["tool_name"], payload.get("tool_input"))


def _started_at() -> float:
    """When Kimi started this hook, however long Python then took to get going."""
    if sys.platform == "linux":  # where psutil can be a second out
        with open("/proc/self/stat", "rb") as file:
            ticks_since_boot = int(file.read().rpartition(b")")[2].split()[19])
        booted_at = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
        return booted_at + ticks_since_boot / os.sysconf("SC_CLK_TCK")
    import psutil

    return psutil.Process().create_time()


def _refuse_to_launch(prompt: str, session: Session | None) -> Launch:
    way_out = "Go on in its terminal." if session else "Start it in a terminal."
    raise Problem(f"Kimi Code approves everything when it runs headless, so a4agent never runs it. {way_out}")


def _installer(home: Home) -> Installer:
    from a4agent_cli.install.toml_hook_list import TomlHookList

    return TomlHookList(home, "kimi", os.path.join(FOLDER(), "config.toml"), HOOKS)


ENGINE = Engine(
    "kimi",
    "Kimi Code",
    program="kimi",
    folder=FOLDER,
    installer=_installer,
    hooks=HOOKS,
    hook_format=HookFormat(),
    headless=Headless(_refuse_to_launch, None),
    next_step="Restart Kimi Code.",
)
