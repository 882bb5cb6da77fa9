"""Codex's hooks. One that waits hides Codex's own prompt, so it does that only if the follower can't."""

import os
from functools import partial
from typing import Literal

from a4agent_cli import other_programs
from a4agent_cli.engines import tools
from a4agent_cli.engines.codex import asked, endings, locks, processes, rollout
from a4agent_cli.engines.codex.origin import Origin
from a4agent_cli.engines.protocol import Detach, Follow, text_at
from a4agent_cli.events import Activity, Answer, Change, Event, Permission, Question, Request
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home
from a4agent_cli.this_process import is_in_a_task

# These tell a detached process about its Codex, which is not its ancestor and may have exited.
RUNNER = "A4AGENT_CODEX_PID"
IS_EXEC = "A4AGENT_CODEX_EXEC"
REQUEST_HOOKS = ("PermissionRequest", "PreToolUse")
PATCH_HEADERS: dict[str, Literal["edit", "write", "delete"]] = {
    "*** Add File": "write",
    "*** Update File": "edit",
    "*** Delete File": "delete",
}


class HookFormat:
    def parse(self, home: Home, kind: str, payload: Json) -> Event | Detach | Follow | None:
        name = payload["hook_event_name"]
        origin = Origin.of(payload)
        if kind in ("follow", "failure"):
            return _detached(home, origin._replace(runner=int(os.environ.get(RUNNER, 0))), payload)
        if not origin.transcript:
            origin = origin._replace(runner=_ephemeral_run())
        if name in REQUEST_HOOKS:
            return _request(home, origin, payload)
        if origin.is_subagent() or origin.is_agents_own_run():
            return None
        if name == "Stop":
            if not is_in_a_task(home) and endings.needs_watching(origin):
                return _detach("follow")
            return endings.at_stop(origin, payload)
        if not (origin.transcript or origin.runner):  # perhaps a throwaway thread, which is no session
            return None
        if name == "Interrupt":
            return endings.at_interrupt(origin)
        if name == "PostModelRequest":
            return _model_request(home, origin, payload["status"])
        if name == "UserPromptSubmit":
            if rollout.source(origin.transcript) == rollout.REVIEW:
                return None if is_in_a_task(home) else _detach("follow")
            return origin.event(Activity(rollout.typed_part(text_at(payload, "prompt")), starts_turn=True))
        if name == "PostToolUse":
            return Event(origin.bare_session(), Activity())
        return None

    def render(self, event: Event, answer: Answer) -> Json:
        if isinstance(event.what, Question):
            reason = tools.answers_in_words(event.what, answer)
            refusal = {"permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **refusal}}
        if answer.verdict == "approve":
            return tools.permission_output({"behavior": "allow"})
        return tools.permission_output({"behavior": "deny", "message": tools.denial(answer)})


HOOK_FORMAT = HookFormat()


def _detach(kind: str) -> Detach:
    runner = processes.hook_runner()
    os.environ[RUNNER] = str(runner)
    os.environ[IS_EXEC] = "1" if processes.is_exec(runner) else ""
    return Detach(kind)


def _detached(home: Home, origin: Origin, payload: Json) -> Event | Follow | None:
    if payload["hook_event_name"] == "Stop":
        return Follow(partial(endings.watch_stop, home, origin, is_exec=bool(os.environ.get(IS_EXEC))))
    if payload["hook_event_name"] == "UserPromptSubmit":
        return Follow(partial(endings.watch_review, origin))
    if payload.get("status") == "failed":
        return endings.await_failure(origin, text_at(payload, "error"))
    from a4agent_cli.engines.codex import follower

    expected = _for_a_person(origin, payload) if payload["hook_event_name"] in REQUEST_HOOKS else None
    return Follow(partial(follower.follow, home, origin, expected))


def _ephemeral_run() -> int:
    """The process of `codex exec --ephemeral`, if that is why there is no transcript; else 0."""
    runner = processes.hook_runner()
    return runner if "--ephemeral" in other_programs.command_line(runner) else 0


def _may_follow(home: Home, origin: Origin) -> bool:
    """`a4agent run` has rules of its own for requests and endings, which only a hook's events get."""
    return not is_in_a_task(home) and processes.is_in_daemon(origin.thread)


def _model_request(home: Home, origin: Origin, status: str) -> Detach | None:
    if status == "failed":
        return _detach("failure")  # Codex would not retry while we wait
    # Forms fire no hook, and nor does the start of a goal's turn. But the model speaks before either.
    if _may_follow(home, origin) and not locks.is_held(home, locks.standby_of(origin.thread)):
        return Detach("follow")
    return None


def _can_follow(home: Home, origin: Origin) -> bool:
    from a4agent_cli.engines.codex import follower  # late, since the hook after every tool has no use for it

    return follower.can_follow(home, origin.thread)


def _request(home: Home, origin: Origin, payload: Json) -> Event | Detach | None:
    # Codex does not wait for the answer to this tool, so only a hook can hold the turn for it.
    has_prompt = payload["tool_name"] != "request_user_input_async"
    may_follow = has_prompt and _may_follow(home, origin)
    request = _for_a_person(origin, payload)
    if may_follow and _can_follow(home, origin):
        if request:
            asked.take(home, origin, request)  # a note would be of an earlier call just like it
        return Detach("follow")
    if not request:
        return None
    if may_follow:
        asked.note(home, origin, request)
    return origin.event(request, prompt="hidden")


def _for_a_person(origin: Origin, payload: Json) -> Request | None:
    if payload["hook_event_name"] == "PreToolUse":
        return tools.question(payload["tool_input"]["questions"])
    if rollout.reviews_itself(origin.transcript):
        return None
    return _permission(origin, payload["tool_name"], payload["tool_input"])


def _permission(origin: Origin, tool: str, arguments: Json) -> Permission:
    if tool == "apply_patch":
        return tools.file_changes(tool, _changes(arguments["command"]), arguments)
    call = tools.permission(tool, arguments)
    if not call.command:
        return call
    return call._replace(folder=rollout.working_folder(origin.transcript, call.command))


def _changes(patch: str) -> list[Change]:
    files: list[tuple[Change, list[str]]] = []
    for line in patch.split("\n"):
        header, _, path = line.strip().partition(": ")
        if header in PATCH_HEADERS:
            files.append((Change(path, kind=PATCH_HEADERS[header]), []))
        elif header == "*** Move to" and files:
            change, diff = files.pop()
            files.append((change._replace(moved_to=path), diff))
        elif files and line.startswith(("+", "-", " ")):
            files[-1][1].append(line)
    return [change._replace(diff="\n".join(diff)) for change, diff in files]
