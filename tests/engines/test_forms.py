"""MCP forms as questions."""

import json
import random

import pytest

from a4agent_cli.engines import forms
from a4agent_cli.events import Answer, Choice

SIZES = {"type": "string", "oneOf": [{"const": "s", "title": "Small"}, {"const": "l", "title": "Large"}]}
REGIONS = {"type": "array", "items": {"type": "string", "enum": ["eu", "us", "cn"]}, "maxItems": 2}
REPLICAS = {"type": "integer", "minimum": 1, "maximum": 5}


def form(*required, **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def typed(text):
    return Choice(text=text)


def picked(*labels):
    return Choice(labels)


def test_each_field_is_a_query_that_says_what_it_wants():
    schema = form("size", size=SIZES, replicas=REPLICAS | {"title": "Replicas", "description": "Per region"})
    asked = forms.question("Where to?", schema)
    size, replicas = asked.queries
    assert asked.can_deny
    assert (size.text, size.is_optional) == ("Where to?\nsize", False)
    assert [option.label for option in size.options] == ["Small", "Large"]
    assert (replicas.text, replicas.is_optional) == ("Replicas (a whole number, 1 to 5)\nPer region", True)
    assert forms.content(schema, Answer("answer", choices=(picked("Large"), Choice()))) == {"size": "l"}


@pytest.mark.parametrize(
    ("field", "good", "value", "bad"),
    [
        (SIZES, picked("Small"), "s", [typed("medium"), picked("Small", "Large")]),
        ({"type": "string", "enum": ["a"], "enumNames": ["First"]}, typed("First"), "a", [typed("b")]),
        ({"type": "boolean"}, picked("No"), False, [typed("maybe")]),
        (REGIONS, picked("eu", "us"), ["eu", "us"], [picked("eu", "us", "cn"), typed("mars")]),
        (REPLICAS, typed("3"), 3, [typed("0"), typed("6"), typed("2.5"), typed("two")]),
        ({"type": "number"}, typed("-2.5"), -2.5, [typed("nan"), typed("inf"), typed("9" * 400)]),
        ({"type": "number"}, typed("0"), 0, [typed("1,5")]),
        (
            {"type": "string", "minLength": 2, "maxLength": 3},
            typed("你好"),
            "你好",
            [typed("a"), typed("abcd")],
        ),
        ({"type": "string", "format": "email"}, typed("a@b.example"), "a@b.example", [typed("a b")]),
        ({"type": "string", "format": "uri"}, typed("app://x"), "app://x", [typed("x")]),
        ({"type": "string", "format": "date"}, typed("2028-02-29"), "2028-02-29", [typed("2027-02-29")]),
        (
            {"type": "string", "format": "date-time"},
            typed("2027-01-02T03:04:05Z"),
            "2027-01-02T03:04:05Z",
            [typed("2027-01-02"), typed("2027-01-02T25:04:05Z")],
        ),
    ],
)
def test_an_answer_is_checked_and_typed(field, good, value, bad):
    schema = form("it", it=field)
    (query,) = forms.question("", schema).queries
    assert query.accepts(good)
    assert json.dumps(forms.content(schema, Answer("answer", choices=(good,)))) == json.dumps({"it": value})
    for choice in (*bad, Choice()):
        assert not query.accepts(choice)
        with pytest.raises(ValueError):
            forms.content(schema, Answer("answer", choices=(choice,)))


@pytest.mark.parametrize(
    "schema",
    [
        None,
        form(),
        form("missing", it=REPLICAS),
        form(it={"type": "object", "properties": {}}),
        form(it={"type": "array", "items": {"type": "string"}}),
        form(it={"type": "string", "pattern": "a+"}),
        form(it={"type": "string", "format": "password"}),
        form(it={"type": "string", "enum": ["a", "b"], "enumNames": ["Same", "Same"]}),
        form(it={"type": "string", "title": "API key"}),
        form(db_password={"type": "string"}),
        form(it=REPLICAS) | {"allOf": []},
        form(**{f"field{number}": REPLICAS for number in range(forms.MOST_FIELDS + 1)}),
    ],
)
def test_a_form_that_is_not_simple_is_no_question(schema):
    assert forms.question("Fill this in", schema) is None


def test_whatever_the_schema_an_accepted_answer_has_content():
    rng = random.Random(0)
    junk = [None, 1, "x", [], {}, ["x"], {"enum": ["x"]}, "string", "array", "integer", "date"]
    accepted = 0
    for _ in range(2000):
        field = dict(rng.choice([SIZES, REGIONS, REPLICAS, {"type": "string"}]))
        field[rng.choice([*field, "format", "enum", "items"])] = rng.choice(junk)
        schema = form("it", it=field)
        choice = rng.choice([typed("x"), typed("3"), picked("eu"), picked("Small")])
        asked = forms.question("", schema)
        if asked and asked.queries[0].accepts(choice):
            accepted += 1
            assert list(forms.content(schema, Answer("answer", choices=(choice,)))) == ["it"]
    assert accepted > 50
