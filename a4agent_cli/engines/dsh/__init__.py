"""dsh, the DeepSeek Harness. It has no hooks, so bridge.mjs forwards its events as if it had."""

import os

from a4agent_cli.engines import tools
from a4agent_cli.engines.protocol import (
    REPLY_MARK,
    Engine,
    Headless,
    Launch,
    Progress,
    folder_at,
    joined_text,
    text_at,
)
from a4agent_cli.events import Activity, Answer, Choice, Event, Finished, Outcome, Plan, Prompt, Session
from a4agent_cli.install import Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

FOLDER = folder_at("~/.dsh", "DSH_HOME")
OUTCOMES: dict[str, Outcome] = {"completed": "success", "aborted": "cancelled", "interrupted": "cancelled"}


class HookFormat:
    def parse(self, home: Home, kind: str, payload: Json) -> Event | None:
        header, is_headless = payload["sessionHeader"], bool(payload.get("headless"))
        title = joined_text(payload.get("firstMessage"))
        session = Session("dsh", "dsh", str(header["id"]), text_at(header, "cwd"), title)
        if request := payload.get("request"):
            prompt: Prompt = "hidden" if is_headless else "visible"
            if "questions" not in request:
                return Event(
                    session,
                    tools.permission(request["toolName"], payload.get("arguments")),
                    prompt,
                    is_headless=is_headless,
                )
            first = request["questions"][0]
            what = Plan(text_at(first, "detail")) if _is_plan(first) else tools.question(request["questions"])
            return Event(session, what, prompt, raw=request["questions"], is_headless=is_headless)

        event = payload["event"]
        if header.get("origin") == "subagent":
            return None
        if event["type"] != "turn/end":
            return Event(session, Activity(starts_turn=True))
        outcome, error = _ending(event["data"]["reason"])
        if outcome == "success" and payload.get("busySubagents"):
            return None  # it finishes again once they report back
        text = error or joined_text(payload.get("lastMessage"))
        return Event(session, Finished(outcome, text), takes_reply=True, can_stay=not is_headless)

    def render(self, event: Event, answer: Answer) -> Json:
        if answer.verdict == "reply":
            return {"result": f"{REPLY_MARK} {answer.text}"}
        if event.raw is None:
            return {"result": "allowed-once" if answer.verdict == "approve" else "rejected"}
        choices = answer.choices
        if isinstance(event.what, Plan):
            approval = Choice((event.raw[0]["intent"]["approve"],))
            choices = (approval if answer.verdict == "approve" else Choice(text=tools.denial(answer)),)
        answers = [
            {
                "id": query["id"],
                "selected": list(choice.labels),
                **({"custom": choice.text} if choice.text else {}),
            }
            for query, choice in zip(event.raw, choices, strict=True)
        ]
        return {"result": {"answers": answers}}


def _is_plan(query: Json) -> bool:
    return bool((query.get("intent") or {}).get("kind") == "plan-review")


def _ending(reason: Json) -> tuple[Outcome, str]:
    if outcome := OUTCOMES.get(reason["kind"]):
        return outcome, ""
    return "failed", text_at(reason.get("error") or {}, "message") or reason["kind"]


def _launch(prompt: str, session: Session | None) -> Launch:
    return Launch(
        ["--profile", "headless", "--json", *(["--session-id", session.id] if session else []), "-"], prompt
    )


def _read(line: Json) -> Progress:
    kind = line.get("type")
    if kind == "status" and line.get("phase") == "turn_end":
        outcome, error = _ending(line["reason"])
        return Progress(error, outcome=outcome)
    if kind == "tool_call":
        return Progress(activity=tools.brief(text_at(line, "tool", "name"), line.get("input")))
    return Progress(text_at(line, "text") if kind == "text" else "", session=text_at(line, "sessionId"))


def _installer(home: Home) -> Installer:
    from a4agent_cli.install.cordis_patch import CordisPatch

    plugin = os.path.join(os.path.dirname(__file__), "bridge.mjs")
    return CordisPatch(home, "dsh", os.path.join(FOLDER(), "cordis.patch.yml"), plugin)


ENGINE = Engine(
    "dsh", "dsh", "dsh", FOLDER, _installer, hook_format=HookFormat(), headless=Headless(_launch, _read)
)
