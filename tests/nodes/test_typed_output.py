import datetime
import json
from typing import Literal

import pytest
from pydantic import BaseModel, field_validator

from aurora_cot import InputError
from aurora_cot.answers import fields


class Ticket(BaseModel):
    team: Literal["billing", "bug"]
    order: int | None
    due: datetime.date | None = None

    @field_validator("order")
    @classmethod
    def _positive(cls, order):
        if order is not None and order < 0:
            raise ValueError("no order is negative")
        return order


def says(**value):
    return f"It names {{a charge}}. The answer is {json.dumps(value)}."


def ask(model, response_format, question_type="reasoning", **settings):
    graph = model.graph(bind={"response_format": response_format}, preset="auto", **settings)
    return graph.invoke({"question": "I was charged twice.", "question_type": question_type})


def test_each_field_is_voted_on_alone(model):
    model.script(
        sample=[
            says(team="billing", order=7, due="2031-01-02"),
            says(team="billing", order=8),
            says(team="bug", order=7),
        ]
    )
    result = ask(model, Ticket, samples=3, stop_early=False)
    assert result["answer_value"] == {"team": "billing", "order": 7, "due": None}
    assert json.loads(result["answer"]) == result["answer_value"]
    assert result["reply"] == f"It names {{a charge}}.\n\nThe answer is {result['answer']}"
    assert result["field_agreement"] == dict.fromkeys(("team", "order", "due"), 0.6667)
    assert not model.prompts("fill")


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("It is about billing, order 7.", "no whole JSON"),
        ('The answer is {"team": "billing", "order": 7', "no whole JSON"),
        (says(team="sales", order=7), "team: Input should be"),
        (says(team="billing", order=-7), "no order is negative"),
    ],
)
def test_a_sample_whose_json_does_not_fit_is_asked_to_fill_the_schema(model, reply, fault):
    model.script(sample=reply, fill='```json\n{"team": "billing", "order": 7}\n```')
    result = ask(model, Ticket, samples=1)
    assert result["answer_value"] == {"team": "billing", "order": 7, "due": None}
    [prompt] = model.prompts("fill")
    assert reply in prompt
    assert fault in prompt


@pytest.mark.parametrize("day", ['"soon"', "NaN", '"\\ud800"'])
def test_a_schema_that_is_not_met_gives_a_reason_and_no_json(model, day):
    schema = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}}
    model.script(sample=f'{{"day": {day}}}', fill=f'{{"day": {day}}}')
    result = ask(model, schema, samples=2)
    assert (result["answer"], result["answer_value"]) == (None, None)
    assert result["answer_status"] == "invalid_output"
    assert result["reply"].startswith("No reply fitted the schema (")
    assert len(model.prompts("fill")) == 2


def test_the_model_is_shown_each_field_with_all_its_rules(model):
    fields = {
        "team": {"enum": ["billing", "bug"], "description": "Who takes it."},
        "due": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
        "seats": {"type": "integer", "minimum": 1},
        "who": {"$ref": "#/$defs/Name"},
    }
    schema = {"type": "object", "properties": fields, "$defs": {"Name": {"type": "string"}}}
    model.script(sample=says(team="bug"))
    ask(model, schema, samples=1)
    assert model.prompts("sample")[0].splitlines()[3:8] == [
        '- team ("billing" or "bug"): Who takes it.',
        "- due (a date as YYYY-MM-DD or null)",
        '- seats ({"type":"integer","minimum":1})',
        '- who ({"$ref":"#/$defs/Name"})',
        '$defs: {"Name":{"type":"string"}}',
    ]


@pytest.mark.parametrize(("kinds", "value"), [(["string", "null"], None), ("string", "Not given")])
def test_a_value_that_is_not_given_is_null_where_the_schema_allows(model, kinds, value):
    model.script(sample=says(name="Not given"))
    schema = {"type": "object", "properties": {"name": {"type": kinds}}}
    assert ask(model, schema, samples=1)["answer_value"] == {"name": value}


TEXT, DAY = {"type": ["string", "null"]}, {"type": ["string", "null"], "format": "date"}


@pytest.mark.parametrize(
    ("rules", "written", "value"),
    [
        (TEXT, 12, "12"),
        (TEXT, "[not given]", None),
        (TEXT, "null", None),
        (TEXT, "Not given to boasting", "Not given to boasting"),
        ({"enum": ["N/A", "due", None], "type": ["string", "null"]}, "n/a", "N/A"),
        ({"enum": ["billing", "bug"]}, "Billing", "billing"),
        ({"type": "boolean"}, "false", False),
        ({"type": "number"}, "74.20", 74.2),
        ({"type": "string"}, "007", "007"),
        (DAY, "9 May 2032", "2032-05-09"),
        (DAY, "25/12/2031", "2031-12-25"),
        ({"type": "array", "items": {"$ref": "#/$defs/Text"}}, [4, "(not stated)"], ["4", None]),
    ],
)
def test_a_value_that_is_only_spelt_wrongly_costs_no_further_call(model, rules, written, value):
    model.script(sample=says(it=written))
    schema = {"type": "object", "properties": {"it": rules}, "$defs": {"Text": TEXT}}
    assert ask(model, schema, samples=1)["answer_value"] == {"it": value}
    assert len(model.calls) == 1


@pytest.mark.parametrize("day", ["03/04/2031", "9 May"])
def test_a_date_that_could_be_several_goes_back_to_the_model(model, day):
    model.script(sample=says(due=day), fill='{"due": "2031-04-03"}')
    schema = {"type": "object", "properties": {"due": DAY}}
    assert ask(model, schema, samples=1)["answer_value"] == {"due": "2031-04-03"}


NOTE = "Log this message from a tenant.\n\nThe bath tap drips a little, and the window sticks. "
MADE_UP = {"flat": "1234", "visit": "2023-10-05", "name": "John Doe"}


@pytest.mark.parametrize(
    ("inputs", "kept"),
    [
        ({"question": NOTE}, []),
        ({"question": "Log this.\nThe tap drips."}, []),
        ({"question": f"{NOTE}Come on 5 October to flat 1234. John Doe"}, list(MADE_UP)),
        ({"question": f"{NOTE}Come today.", "answer_instructions": "It is 2023-10-05."}, ["visit"]),
        ({"question": NOTE, "question_documents": ["The tenants are on file."]}, []),
        ({"question": "Invent a tenant."}, list(MADE_UP)),
    ],
)
def test_what_a_pasted_text_shows_no_sign_of_is_null(model, inputs, kept):
    model.script(sample=says(**MADE_UP))
    schema = {"type": "object", "properties": {"flat": TEXT, "visit": DAY, "name": TEXT}}
    graph = model.graph(bind={"response_format": schema}, preset="auto", samples=1, check=False)
    result = graph.invoke({**inputs, "question_type": "reasoning"})
    assert result["answer_value"] == dict.fromkeys(MADE_UP) | {key: MADE_UP[key] for key in kept}


@pytest.mark.parametrize(
    ("text", "rules", "written", "value"),
    [
        ("Come on 2 February 2033.", DAY, "2023-02-02", "2033-02-02"),
        ("Come by Feb 2nd, 2033.", {"type": "string"}, "2023-02-02", "2033-02-02"),
        ("Kommen Sie am 2. Februar 2033.", DAY, "2023-02-02", "2033-02-02"),
        ("My lease of ten years began on 2 February 2014.", DAY, "2024-02-02", "2024-02-02"),
        ("From 2 February 2033 until the same day in 2034.", DAY, "2034-02-02", "2034-02-02"),
        ("The tap drips.", TEXT | {"description": "The tenant's name."}, "Customer", None),
        ("The tap drips.", TEXT | {"description": "The tenant's name."}, "tenant's name", None),
        ("The tap drips.", TEXT, "123456789", None),
        ("It is me again.", TEXT | {"title": "Full Name"}, "me", None),
        ("I am a customer.", TEXT | {"description": "Their role."}, "Customer", "Customer"),
        ("Signed on 28 March 2005, for two years.", DAY, "2025-03-28", "2005-03-28"),
    ],
)
def test_a_miscopied_year_and_a_stand_in_for_a_name_are_mended(model, text, rules, written, value):
    model.script(sample=says(it=written))
    schema = {"type": "object", "properties": {"it": rules}}
    graph = model.graph(bind={"response_format": schema}, preset="auto", samples=1)
    result = graph.invoke({"question": f"Log this.\n\n{text}", "question_type": "reasoning"})
    assert result["answer_value"] == {"it": value}


def test_a_mixture_that_breaks_the_schema_gives_way_to_a_whole_sample(model):
    schema = {"type": "object", "not": {"const": {"a": 1, "b": 1, "c": 1}}}
    ballots = [{"a": 0, "b": 1, "c": 1}, {"a": 1, "b": 0, "c": 1}, {"a": 1, "b": 1, "c": 0}]
    model.script(sample=[says(**ballot) for ballot in ballots])
    assert ask(model, schema, samples=3, stop_early=False)["answer_value"] in ballots


@pytest.mark.parametrize(
    ("schema", "reply", "value"),
    [
        ({"type": "array", "items": {"type": "integer"}}, "Not [1]. The answer is [2, 3].", [2, 3]),
        ({"type": "boolean"}, "It was not. The answer is false.", False),
        ({"type": "object"}, '{"note": "the answer is [1]"}', {"note": "the answer is [1]"}),
    ],
)
def test_any_json_value_can_be_asked_for(model, schema, reply, value):
    model.script(sample=reply)
    assert ask(model, schema, samples=1)["answer_value"] == value


def test_free_text_for_a_request_to_write_takes_one_call(model):
    model.script(sample='{"title": "A double charge"}')
    schema = {"type": "object", "properties": {"title": {"type": "string"}}}
    assert ask(model, schema, "long-form")["answer"] == '{"title": "A double charge"}'
    assert len(model.calls) == 1


@pytest.mark.parametrize(
    ("response_format", "cause"),
    [
        ({"type": "thing"}, r"not valid at \$.type"),
        ({"$ref": "#/$defs/gone"}, "does not hold"),
        ({"name": "string"}, "says nothing"),
        ({"const": "x" * 60_000}, "the limit is"),
        (Ticket(team="bug", order=1), "a Pydantic class or a JSON schema"),
        (dict, "a Pydantic class or a JSON schema"),
    ],
    ids=range(6),
)
def test_a_bad_schema_is_refused_when_the_graph_is_built(model, response_format, cause):
    with pytest.raises(InputError, match=cause):
        model.graph(bind={"response_format": response_format})


def test_nested_fields_lists_and_prose_each_vote_in_their_way():
    values = [
        {"who": {"name": "Ana Roy"}, "tags": ["a", "b"], "note": "The card was charged two times."},
        {"who": {"name": "ana roy"}, "tags": ["b", "a"], "note": "A card was charged twice today."},
        {"who": {"name": "Ben"}, "tags": ["a"], "note": "Nothing at all is wrong here.", "x": 1},
    ]
    winner = fields.merge(values)
    assert winner == fields.merge(values[::-1])
    assert (winner["who"], winner["tags"]) == ({"name": "Ana Roy"}, ["a", "b"])
    assert winner["note"] in (values[0]["note"], values[1]["note"])
    votes = {path: vote.votes for path, vote in fields.votes_for(winner, values).items()}
    assert votes == {"who.name": 2, "tags": 2, "note": 2}
