"""Records of format version 1, in today's form. Each function leaves a current record as it is."""

from a4agent_cli.records import Json

STATES = {"": "working", "failed": "failed", "timeout": "failed"}
HEADING_FIELDS = ("title", "kind", "app", "origin")
DETAIL_FIELDS = ("style", "whole", "rest", "dropped", "is_whole")


def session(stored: Json) -> Json:
    if "state" in stored:
        return stored
    outcome = str(stored.get("outcome", ""))
    return {**stored, "state": STATES.get(outcome, "done"), "is_closed": outcome == "closed"}


def ticket(stored: Json) -> Json:
    if "kind" in stored:
        return stored
    if "listens_for" in stored:
        return {**stored, "kind": "staying", "session": stored["listens_for"], "takes_reply": True}
    return {**stored, "kind": "request", "asked_at": stored.get("since") if stored.get("asked") else 0}


def letter(stored: Json) -> Json:
    if "kind" in stored:
        return stored
    if "reply" in stored:
        return {**stored, "kind": "reply", "text": stored["reply"]}
    if "is_taken" in stored:
        refusal = "" if stored["is_taken"] else "tap_an_option"
        return {**stored, "kind": "receipt", "text": stored.get("next"), "refusal": refusal}
    return {**stored, "kind": "verdict" if "verdict" in stored else "text"}


def outbox_entry(stored: Json) -> Json:
    if "kind" in stored:
        return stored
    detail = dict(zip(DETAIL_FIELDS, stored.get("detail", ()), strict=False))
    return {
        **stored,
        "kind": "ending" if detail.get("style") in ("ending", "log") else "notify-only",
        "heading": dict(zip(HEADING_FIELDS, stored.get("heading", ()), strict=False)),
        "detail": detail,
        "about": stored.get("entry"),
        "location": stored.get("seat"),
    }
