"""dsh, the DeepSeek Harness. It has no hooks, so bridge.mjs forwards its events as if it had."""

import os

from a4agent_cli.engines import link, tools
from a4agent_cli.engines.definition import Engine, Headless, Launch, Progress
from a4agent_cli.engines.protocol import folder_at, joined_text, text_at
from a4agent_cli.events import Activity, Answer, Choice, Event, Finished, Outcome, Plan, Request, Session
from a4agent_cli.install import Installer
from a4agent_cli.records import Json
from a4agent_cli.store.home import Home

FOLDER = folder_at("~/.dsh", "DSH_HOME")
OUTCOMES: dict[str, Outcome] = {"completed": "success", "aborted": "cancelled", "interrupted": "cancelled"}


class HookFormat:
    def parse(self, home: Home, kind: str, payload: Json) -> Event | None:
        header = payload["sessionHeader"]
        session = Session(
            "dsh",
            "dsh",
            str(header["id"]),
            text_at(header, "cwd"),
            title=joined_text(payload.get("firstMessage")),
            name=text_at(payload, "name"),
            pid=int(payload.get("pid", 0)),
        )
        is_headless = bool(payload.get("headless"))
        # A copy of the bridge that was installed earlier can neither stop a turn nor add to one.
        is_steerable = bool(payload.get("steerable"))
        if request := payload.get("request"):
            return Event(
                session,
                _request(request, payload.get("arguments")),
                "hidden" if is_headless else "visible",
                raw=request.get("questions"),
                is_headless=is_headless,
                said_before=lambda: joined_text(payload.get("lastMessage")),
                happened_at=link.happened_at(payload),
                takes_stop=is_steerable,
            )
        if header.get("origin") == "subagent":
            return None
        if ending := _finished(payload):
            return link.news(session, ending, payload, can_stay=not is_headless)
        if is_headless:
            return None
        return link.news(session, Activity(starts_turn=kind == "prompt"), payload, can_stay=is_steerable)

    def render(self, event: Event, answer: Answer) -> Json:
        if output := link.steering(answer):
            return output
        if event.raw is None:
            return {"result": "allowed-once" if answer.verdict == "approve" else "rejected"}
        choices = answer.choices
        if isinstance(event.what, Plan):
            approval = Choice((event.raw[0]["intent"]["approve"],))
            choices = (approval if answer.verdict == "approve" else Choice(text=tools.denial(answer)),)
        answers = [_answer(query, choice) for query, choice in zip(event.raw, choices, strict=True)]
        return {"result": {"answers": answers}}


def _request(request: Json, arguments: Json | None) -> Request:
    if "questions" not in request:
        return tools.permission(request["toolName"], arguments)
    first = request["questions"][0]
    return Plan(text_at(first, "detail")) if _is_plan(first) else tools.question(request["questions"])


def _answer(query: Json, choice: Choice) -> Json:
    custom = {"custom": choice.text} if choice.text else {}  # even an empty one would refuse a plan
    return {"id": query["id"], "selected": list(choice.labels), **custom}


def _finished(payload: Json) -> Finished | None:
    event = payload.get("event", {})
    if event.get("type") != "turn/end":
        return None
    outcome, error = _ending(event["data"]["reason"])
    if outcome == "success" and payload.get("busySubagents"):
        return None  # it finishes again once they report back
    return Finished(outcome, error or joined_text(payload.get("lastMessage")))


def _is_plan(query: Json) -> bool:
    return bool((query.get("intent") or {}).get("kind") == "plan-review")


def _ending(reason: Json) -> tuple[Outcome, str]:
    if outcome := OUTCOMES.get(reason["kind"]):
        return outcome, ""
    return "failed", text_at(reason.get("error") or {}, "message") or reason["kind"]


def _launch(prompt: str, session: Session | None) -> Launch:
    resume = ["--session-id", session.id] if session else []
    return Launch(["--profile", "headless", "--json", *resume, "-"], prompt)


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
