"""An MCP server's form as a question, and the answer as the form's content.

Engines hand the content to the server unchecked, so it is checked here, against the form's schema.
"""

import math
import re
from datetime import date, datetime
from typing import Any

from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Answer, Choice, Option, Query, Question
from a4agent_cli.records import Json

MOST_FIELDS = 8  # each takes a push
WORDING = {"type", "title", "description", "default"}
# Any other keyword may be a rule that we would not check.
FORM_KEYWORDS = WORDING | {"$schema", "properties", "required", "additionalProperties"}
OPTION_KEYWORDS = WORDING | {"enum", "enumNames", "oneOf", "anyOf"}
BOUNDS = {
    "string": ("minLength", "maxLength"),
    "integer": ("minimum", "maximum"),
    "number": ("minimum", "maximum"),
    "array": ("minItems", "maxItems"),
    "boolean": (),
}
FORMATS = {  # what to ask for, and its shape
    "email": ("an email address", r"[^@\s]+@[^@\s]+"),
    "uri": ("a URL", r"[A-Za-z][A-Za-z0-9+.-]*:\S+"),
    "date": ("YYYY-MM-DD", r"\d{4}-\d\d-\d\d"),
    "date-time": ("YYYY-MM-DDThh:mm:ssZ", r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)"),
}
SECRET = r"(?i)pass(word|wd|phrase|code)|secret|token(?!s)|credential|(api|private|access).?key|密码|密钥"


def question(message: str, schema: Any) -> Question | None:
    """One query for each field. None for a form with no fields, or one that is not simple."""
    try:
        fields = _fields(schema)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    if not 0 < len(fields) <= MOST_FIELDS:
        return None
    first, *others = (field.query() for field in fields)
    first = first._replace(text=f"{message}\n{first.text}".strip())
    return Question((first, *others), can_deny=True)


def content(schema: Json, answer: Answer) -> Json:
    """Skipped fields are left out. Raises ValueError for an answer that its query does not accept."""
    answered = zip(_fields(schema), answer.choices, strict=True)
    values = {field.name: field.value(choice) for field, choice in answered}
    return {name: value for name, value in values.items() if value is not None}


class _Field:
    """Raises ValueError for a field that can't be asked on a phone."""

    def __init__(self, name: str, schema: Json, *, is_required: bool) -> None:
        self.name = name
        self._schema = schema
        self._is_required = is_required
        self._type = schema["type"]
        self._format = schema.get("format")
        self._title = text_at(schema, "title") or name
        self._options = _options(schema)
        bounds = BOUNDS[self._type]
        self._least = float(schema.get(bounds[0], -math.inf)) if bounds else -math.inf
        self._most = float(schema.get(bounds[1], math.inf)) if bounds else math.inf

        known = OPTION_KEYWORDS | {"items", "format", *bounds}
        if schema.keys() - known or self._format not in (None, *FORMATS):
            raise ValueError("it has a rule that we don't check")
        if not self._options and re.search(SECRET, f"{name} {self._title}"):
            raise ValueError("a secret must not be typed into a topic")

    def query(self) -> Query:
        wanted = self._wanted()
        heading = f"{self._title} ({wanted})" if wanted else self._title
        return Query(
            f"{heading}\n{text_at(self._schema, 'description')}".strip(),
            tuple(map(Option, self._options)),
            multiple=self._type == "array",
            is_optional=not self._is_required,
            accepts=self._accepts,
        )

    def value(self, choice: Choice) -> Any:
        """None if it was skipped."""
        if not choice.joined():
            if self._is_required:
                raise ValueError(f"{self.name} is required")
            return None
        if self._options:
            return self._picked(choice)
        if self._type == "string":
            return self._text(choice.text)
        return self._number(choice.text)

    def _accepts(self, choice: Choice) -> bool:
        try:
            self.value(choice)
        except ValueError:
            return False
        return True

    def _picked(self, choice: Choice) -> Any:
        labels = choice.labels or (choice.text,)
        if not set(labels) <= self._options.keys():
            raise ValueError(f"{self.name} has no such option")
        values = [self._options[label] for label in labels]
        if self._type == "array":
            self._check_bounds(len(values))
            return values
        (only,) = values
        return only

    def _text(self, text: str) -> str:
        self._check_bounds(len(text))
        if self._format and not re.fullmatch(FORMATS[self._format][1], text):
            raise ValueError(f"{self.name} has another format")
        if self._format == "date":
            date.fromisoformat(text)
        if self._format == "date-time":
            datetime.fromisoformat(text.replace("Z", "+00:00"))
        return text

    def _number(self, text: str) -> float:
        is_whole = self._type == "integer" or text.lstrip("+-").isdigit()
        number = int(text) if is_whole else float(text)
        if not abs(number) < 2**53:  # nor NaN. Beyond this, JSON readers lose digits
            raise ValueError(f"{self.name} is too large")
        self._check_bounds(number)
        return number

    def _check_bounds(self, amount: float) -> None:
        if not self._least <= amount <= self._most:
            raise ValueError(f"{self.name} is out of bounds")

    def _wanted(self) -> str:
        """The field's rules in words."""
        limits = _range_in_words(self._least, self._most)
        if self._type == "array":
            return limits and f"pick {limits}"
        if self._options:
            return ""
        if self._type == "string":
            parts = [FORMATS[self._format][0] if self._format else "", limits and f"{limits} characters"]
        else:
            parts = ["a whole number" if self._type == "integer" else "a number", limits]
        return ", ".join(filter(None, parts))


def _fields(schema: Json) -> list[_Field]:
    properties = schema["properties"]
    required = schema.get("required") or []
    if schema.keys() - FORM_KEYWORDS or set(required) - properties.keys():
        raise ValueError("it has a rule that we don't check")
    return [_Field(name, field, is_required=name in required) for name, field in properties.items()]


def _options(schema: Json) -> dict[str, Any]:
    """The values by their labels. Empty for a field that is typed."""
    if schema["type"] == "boolean":
        return {"Yes": True, "No": False}
    is_list = schema["type"] == "array"
    listing = schema["items"] if is_list else schema
    if titled := listing.get("oneOf") or listing.get("anyOf"):
        values = [each["const"] for each in titled]
        labels = [each.get("title") or each["const"] for each in titled]
    else:
        values = listing.get("enum", [])
        labels = listing.get("enumNames") or values
    options = {str(label).strip(): value for label, value in zip(labels, values, strict=True)}
    if len(options) < len(values) or "" in options:
        raise ValueError("its options can't be told apart")
    if is_list and not options:
        raise ValueError("it is a list of free values")
    return options


def _range_in_words(least: float, most: float) -> str:
    if math.isinf(least):
        return "" if math.isinf(most) else f"at most {most:.15g}"
    return f"at least {least:.15g}" if math.isinf(most) else f"{least:.15g} to {most:.15g}"
