"""Who said what, in the transcripts of Claude Code and its relatives."""

import re
from itertools import islice

from a4agent_cli.engines import transcript
from a4agent_cli.engines.protocol import joined_text, text_at
from a4agent_cli.records import Json

# Engines and editors wrap what they add in tags such as <ide_opened_file> and <bash-stdout>.
OPENING_TAG = r"(?m)^[ \t]*<([a-z]+[-_][a-z_-]+)(?: [^<>\n]*)?>"
MOST_TAGS = 100
ENGINES_NOTES = ("[Request interrupted", "Stop hook feedback", "A session-scoped Stop hook")
APPENDED_FILES = "--- Content from referenced files ---"  # Qwen Code's, for an @path in the prompt
ROWS_BACK = 200


def typed_part(text: str) -> str:
    """A prompt without what the engine or its editor has put around it."""
    parts = []
    for _ in range(MOST_TAGS):
        opening = re.search(OPENING_TAG, text) if "<" in text else None  # which spares compiling it
        if not opening:
            break
        inside, closing, after = text[opening.end() :].partition(f"</{opening[1]}>")
        if not closing:  # so the user typed it
            parts.append(text[: opening.end()])
            text = inside
            continue
        parts.append(text[: opening.start()])
        if opening[1] == "user_query":
            parts.append(inside)
        text = after
    typed = "".join([*parts, text]).partition(APPENDED_FILES)[0].strip()
    return "" if typed.startswith(ENGINES_NOTES) else typed


def first_prompt(path: str) -> str:
    prompts = map(_prompt_in, transcript.from_start(path, b'"user"'))
    return next(filter(None, prompts), "")


def session_name(path: str) -> str:
    """One that the user has given of late. An older one was seen by an earlier hook."""
    for row in transcript.from_end(path, b'"customTitle"', reach=transcript.BLOCK):
        fields = row.get("systemPayload") or row  # Qwen Code nests them
        if fields.get("titleSource") != "auto" and (name := text_at(fields, "customTitle")):
            return name
    return ""


def last_words(path: str) -> str:
    """The agent's, since the user last spoke."""
    for row in islice(transcript.from_end(path, b'"role"'), ROWS_BACK):
        if _prompt_in(row):
            break
        if _is_from("assistant", row) and (text := text_of(row)):
            return text
    return ""


def newest_reply(path: str) -> Json:
    """The model's last row; empty if there is none."""
    rows = transcript.from_end(path, b'"assistant"')
    return next((row for row in rows if _is_from("assistant", row)), {})


def text_of(row: Json) -> str:
    message = row.get("message", row)
    return joined_text(message.get("content") or message.get("parts"))


def _prompt_in(row: Json) -> str:
    """Empty for the many rows in the user's name that the engine wrote."""
    marks = row.get("providerData") or row  # CodeBuddy nests them
    if not _is_from("user", row) or marks.get("isMeta") or marks.get("isCompactSummary"):
        return ""
    if row.get("turnOrigin", "human") not in ("human", "sdk"):
        return ""
    if row.get("provenance", "real_user") != "real_user":
        return ""
    text = text_of(row)
    starts_turn = "turnOrigin" in row or text.startswith("<command-name>/goal<")
    if starts_turn and text.startswith("<command-"):
        return " ".join(re.findall("(?s)<command-(?:name|args)>(.*?)</command-", text))
    return typed_part(text)


def _is_from(speaker: str, row: Json) -> bool:
    return speaker in (row.get("type"), row.get("role"))
