"""pi. It asks for nothing itself, and has no hooks: extension.mjs forwards its events as if it had."""

import os
import re

from a4agent_cli.engines import api_errors, link, resuming, tools
from a4agent_cli.engines.definition import Engine, Headless, Launch, Progress
from a4agent_cli.engines.protocol import folder_at, joined_text, text_at
from a4agent_cli.events import Activity, Answer, Event, Finished, Query, Question, Session
from a4agent_cli.install import Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

FOLDER = folder_at("~/.pi/agent", "PI_CODING_AGENT_DIR")
RESTRICTING = (  # an extension is how pi's users get a permission prompt
    *("--tools", "-t", "--exclude-tools", "-xt", "--no-tools", "-nt", "--no-builtin-tools", "-nbt"),
    *("--extension", "-e"),
)
EXPANDED_SKILL = r'(?s)\A<skill name="([^"]*)".*?</skill>\s*'


class HookFormat:
    def parse(self, home: Home, kind: str, payload: Json) -> Event | None:
        first_message = joined_text(payload.get("firstMessage", {}).get("content"))
        session = Session(
            "pi",
            "pi",
            str(payload["sessionId"]),
            text_at(payload, "cwd"),
            title=re.sub(EXPANDED_SKILL, r"/skill:\1 ", first_message).strip(),
            name=text_at(payload, "name"),
            restricted_by=resuming.restriction(["pi", *payload["flags"]], RESTRICTING),
            pid=int(payload["pid"]),
        )
        event = payload.get("event", {})
        can_stay = bool(payload["hasUI"])
        if event.get("type") == "ui_prompt_start":  # another extension's, whose options pi does not tell
            dialog = Question((Query(text_at(event, "title")),))
            return Event(session, dialog, "notify-only", happened_at=link.happened_at(payload))
        if event.get("type") == "agent_settled":
            ending = Finished("cancelled") if event["aborted"] else _ending(payload.get("lastMessage", {}))
            return link.news(session, ending, payload, can_stay=can_stay)
        activity = Activity(text_at(payload, "typed"), kind == "prompt", closes="closes" in payload)
        return link.news(session, activity, payload, can_stay=can_stay)

    def render(self, event: Event, answer: Answer) -> Json:
        return link.steering(answer) or {}


def _ending(last_message: Json) -> Finished:
    reason = last_message.get("stopReason")
    if reason == "error":
        return Finished("failed", api_errors.message_in(text_at(last_message, "errorMessage")))
    return Finished(
        "cancelled" if reason == "aborted" else "success", joined_text(last_message.get("content"))
    )


def _launch(prompt: str, session: Session | None) -> Launch:
    return Launch(["--print", "--mode", "json", *resuming.arguments(session, "--session")], prompt)


def _read(line: Json) -> Progress:
    """It exits 0 after a failure, so the outcome is that of its last message."""
    kind = line.get("type")
    if kind == "session":
        return Progress(session=line["id"])
    if kind == "tool_execution_start":
        return Progress(activity=tools.brief(line["toolName"], line.get("args")))
    if kind == "message_end" and line["message"]["role"] == "assistant":
        return Progress(joined_text(line["message"]["content"]))
    if kind == "agent_end" and not line.get("willRetry"):
        answers = [message for message in line["messages"] if message["role"] == "assistant"]
        ending = _ending(answers[-1])
        return Progress(ending.text, outcome=ending.outcome)
    return Progress()


def _installer(home: Home) -> Installer:
    from a4agent_cli.install import plugins

    plugin = os.path.join(os.path.dirname(__file__), "extension.mjs")
    return plugins.extension(home, "pi", os.path.join(FOLDER(), "extensions", "a4agent.js"), plugin)


ENGINE = Engine(
    "pi",
    "pi",
    program="pi",
    folder=FOLDER,
    installer=_installer,
    hook_format=HookFormat(),
    headless=Headless(_launch, _read),
    next_step="Restart pi, or type /reload in it.",
)
