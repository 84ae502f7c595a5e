import json
import re

import pytest

from aurora_cot.core.errors import PromptTooLong
from aurora_cot.models import Model
from aurora_cot.testing import ScriptedModel
from tests.support.extracting import extracted, record

LEASE = (
    "The tenant is Ana Roy. The lease starts on 1 March 2031. The monthly rent is $1,450. "
    "The deposit is $900. Pets are not allowed. The lease renews automatically."
)
TEXT, NUMBER, FLAG = ({"type": [kind, "null"]} for kind in ("string", "number", "boolean"))
NAMES = {"type": "array", "items": {"type": "string"}, "description": "Every guest."}
FILLER = "Wet weather kept the crew indoors, where they mended nets and painted the old boat. " * 5


def values(result):
    return {path: field["value"] for path, field in result["answer_fields"].items()}


@pytest.fixture
def embedded(monkeypatch):
    """The scripted model is treated as the embedded one is."""
    always = property(lambda model: True, lambda model, given: None)
    monkeypatch.setattr(Model, "is_embedded", always, raising=False)


def test_a_folder_of_one_contract_is_read_whatever_the_request_says(model, tmp_path):
    (tmp_path / "lease.txt").write_text(LEASE)
    given = {"tenant": "Ana Roy", "start": "2031-03-01", "rent": 1450, "parking": None}
    model.script(sample=json.dumps(given))
    result = extracted(
        model, record(tenant=TEXT, start=TEXT, rent=NUMBER, parking=TEXT), sources=[tmp_path]
    )
    assert result["answer_value"] == values(result) == given
    quotes = {path: field["quote"] for path, field in result["answer_fields"].items()}
    assert quotes == {
        "tenant": "The tenant is Ana Roy.",
        "start": "The lease starts on 1 March 2031.",
        "rent": "The monthly rent is $1,450.",
        "parking": None,
    }
    assert result["answer_fields"]["rent"]["passage"]["file"] == "lease.txt"
    assert len(model.prompts("sample")) == 1


def test_each_field_finds_its_own_passage_in_a_long_document(model):
    pages = [f"Day {n}. {FILLER}" for n in range(50)]
    pages[30], pages[45] = "The deposit is $900.", "The laws of Ohio govern this lease."

    def reads(call):
        return json.dumps(
            {
                "deposit": 900 * ("$900" in call.prompt) or None,
                "law": "Ohio" if "Ohio" in call.prompt else None,
            }
        )

    model.script(sample=reads)
    result = extracted(model, record(deposit=NUMBER, law=TEXT), "\n\n".join(pages))
    assert result["answer_value"] == {"deposit": 900, "law": "Ohio"}
    assert any("passages were read" in warning for warning in result["warnings"])


def guests_in(call):
    return json.dumps(
        {"guests": [*re.findall(r"(\w+ Lund) is coming", call.prompt), "Nobody Real"]}
    )


GUESTS = [f"{name} Lund" for name in ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal")]
DIARY = "\n\n".join(f"{name} is coming.\n\n" + f"{FILLER}\n\n" * 5 for name in [*GUESTS, GUESTS[0]])


@pytest.mark.parametrize("in_the_question", [False, True])
def test_a_list_is_read_whole_with_no_item_twice_and_none_made_up(model, in_the_question):
    model.script(sample=guests_in)
    given = {"question": f"List the guests.\n\n{DIARY}"} if in_the_question else {"text": DIARY}
    result = extracted(model, record(guests=NAMES), **given)
    assert result["answer_value"] == {"guests": GUESTS}
    assert result["answer_fields"]["guests[7]"]["quote"] == "Hal Lund is coming."
    assert len(model.prompts("sample")) == 2


def test_a_piece_that_is_too_long_is_read_in_halves(model):
    model.script(
        sample=lambda c: (
            PromptTooLong("context length exceeded") if len(c.prompt) > 9000 else guests_in(c)
        )
    )
    assert extracted(model, record(guests=NAMES), DIARY)["answer_value"] == {"guests": GUESTS}


def test_a_piece_that_went_unread_is_reported(model):
    model.script(default=lambda call: "Hm." if "Hal Lund" in call.prompt else guests_in(call))
    result = extracted(model, record(guests=NAMES), DIARY)
    assert result["answer_value"]["guests"][:3] == GUESTS[:3]
    assert "Part of the text went unread for guests." in result["warnings"]


def test_an_item_that_is_made_up_goes_and_the_rest_keep_their_quotes(model):
    items = [{"name": "Ash shelf", "price": 40}, {"name": "Oak desk", "price": 420}]
    model.script(sample=json.dumps(items))
    schema = {"type": "array", "items": record(name=TEXT, price=NUMBER)}
    result = extracted(model, schema, "The lamp costs $40. The oak desk has a price of $420.")
    assert result["answer_value"] == items[1:]
    assert values(result) == {"[0].name": "Oak desk", "[0].price": 420}


WRONG = 'The deposit is $900. {"tenant": "Ana Roy", "deposit": 250, "pets_allowed": true}'
TERMS = record(tenant=TEXT, deposit=NUMBER, pets_allowed=FLAG)


@pytest.mark.slow
@pytest.mark.usefixtures("real_entailment")
class TestAContradictedValue:
    def test_is_asked_for_again_alone(self, model):
        model.script(sample=[WRONG, '{"deposit": 900, "pets_allowed": false}'])
        result = extracted(model, TERMS, LEASE)
        assert result["answer_value"] == {
            "tenant": "Ana Roy",
            "deposit": 900,
            "pets_allowed": False,
        }
        assert "- tenant" not in model.prompts("sample")[1]
        assert result["grounded"]

    def test_is_null_if_it_comes_again(self, model):
        model.script(sample=WRONG)
        result = extracted(model, TERMS, LEASE)
        assert result["answer_value"] == {
            "tenant": "Ana Roy",
            "deposit": None,
            "pets_allowed": None,
        }
        pets = result["answer_fields"]["pets_allowed"]
        assert (pets["verdict"], pets["quote"]) == ("contradicted", "Pets are not allowed.")
        assert "250" not in result["reply"]

    def test_is_not_grounded_for_being_false(self, model):
        model.script(sample='{"auto_renews": false}')
        result = extracted(model, record(auto_renews=FLAG), LEASE)
        assert result["answer_fields"]["auto_renews"]["verdict"] == "contradicted"
        assert (result["answer_value"], result["grounded"]) == ({"auto_renews": None}, False)

    def test_gives_way_to_its_opposite_where_a_flag_is_required(self, model):
        model.script(sample=WRONG)
        schema = record(pets_allowed={"type": "boolean"}) | {"required": ["pets_allowed"]}
        assert extracted(model, schema, LEASE)["answer_value"] == {"pets_allowed": False}

    def test_withholds_the_answer_only_where_the_schema_requires_it(self, model):
        model.script(sample=WRONG)
        schema = record(tenant=TEXT, deposit={"type": "number"}) | {"required": ["deposit"]}
        result = extracted(model, schema, LEASE)
        assert (result["answer_status"], result["answer_value"]) == ("contradicted", None)
        assert values(result) == {"tenant": "Ana Roy", "deposit": None}


@pytest.mark.parametrize(
    "reply",
    [
        '{"type": "object", "properties": {"tenant": "Ana Roy", "monthly_rent": 1450}}',
        '{"Tenant": "Ana Roy", "Monthly Rent": 1450}',
        '{"tenant": "Ana Roy", "monthly_rent": 1450}\n\nAnything else would be {}',
        '{"name": "Ana Roy", "amount": 1450}',
    ],
)
@pytest.mark.parametrize("text", [LEASE, None])
def test_values_in_another_shape_are_read_or_repaired(model, reply, text):
    given = {"tenant": "Ana Roy", "monthly_rent": 1450}
    model.script(sample=reply, fill=json.dumps(given))
    result = extracted(model, record(tenant=TEXT, monthly_rent=NUMBER), text, "Invent a lease.")
    assert result["answer_value"] == given
    assert bool(model.prompts("fill")) == ("amount" in reply)


def test_the_values_of_an_example_in_the_instructions_are_null(model):
    example = '{"name": "Kim Vale", "sum": 75, "due": "2030-01-09"}'
    model.script(sample=example)
    question = "Log this message.\n\nOrders 11 and 12 came late in 2030."
    schema = record(name=TEXT, sum=NUMBER, due=TEXT)
    result = extracted(model, schema, None, question, instructions=f"Like this: {example}")
    assert result["answer_value"] == dict.fromkeys(("name", "sum", "due"))


def test_a_total_that_is_worked_out_is_delivered(model):
    model.script(sample='{"total": 52}')
    result = extracted(
        model, record(total=NUMBER), None, "Log this order.\n\nA lamp for $40 and a bulb for $12."
    )
    assert result["answer_value"] == {"total": 52}


def test_a_string_keeps_the_marks_of_thinking(model):
    note = "Strip <think> and </think> from replies."
    model.script(sample=json.dumps({"note": note}))
    assert extracted(model, record(note=TEXT), note)["answer_value"] == {"note": note}


def test_only_doubtful_fields_go_to_the_stronger_model(model):
    model.script(sample='{"tenant": "Ana Roy", "deposit": 250}')
    stronger = ScriptedModel(escalate='{"deposit": 900}')
    result = extracted(model, record(tenant=TEXT, deposit=NUMBER), LEASE, escalate_to=stronger)
    assert result["answer_value"] == {"tenant": "Ana Roy", "deposit": 900}
    assert result["answered_by"] == "escalation"
    assert "- tenant" not in stronger.prompts("escalate")[0]


@pytest.mark.slow
@pytest.mark.usefixtures("real_entailment", "embedded")
@pytest.mark.parametrize(
    ("message", "topic", "angry"),
    [
        ("My flight was cancelled and I am furious about it.", "travel", True),
        ("What a lovely poem you sent, thank you!", "other", False),
    ],
)
def test_the_embedded_models_labels_and_flags_are_scored(model, message, topic, angry):
    model.script(sample='{"topic": "housing", "angry": true}')
    flag = {"type": "boolean", "description": "The writer is angry."}
    schema = record(topic={"enum": ["housing", "travel", "other"]}, angry=flag)
    assert extracted(model, schema, message)["answer_value"] == {"topic": topic, "angry": angry}


@pytest.mark.usefixtures("embedded")
def test_the_embedded_model_reads_on_only_for_a_list_that_is_spread_out(model):
    model.script(sample=guests_in)
    assert extracted(model, record(guests=NAMES), DIARY)["answer_value"] == {"guests": GUESTS}
    model.calls.clear()
    text = "Ada Lund is coming and Bo Lund is coming.\n\n" + f"{FILLER}\n\n" * 30
    assert extracted(model, record(guests=NAMES), text)["answer_value"] == {"guests": GUESTS[:2]}
    assert len(model.prompts("sample")) == 1


@pytest.mark.usefixtures("embedded")
def test_a_sentence_is_no_name_but_may_be_a_complaint(model):
    said = "The lift has been out of order since spring."
    model.script(sample=json.dumps({"name": said, "complaint": said}))
    result = extracted(model, record(name=TEXT, complaint=TEXT), said)
    assert result["answer_value"] == {"name": None, "complaint": said}


def test_a_word_problem_is_voted_on_and_not_copied_from(model):
    model.script(sample='First 5 + 7 = 12. The answer is {"pears": 12}')
    question = "Ann has 5 pears in her basket.\nBo has 7 pears more than she has.\nHow many has he?"
    graph = model.graph(bind={"response_format": record(pears=NUMBER)}, preset="auto")
    result = graph.invoke({"question": question, "question_type": "arithmetic"})
    assert (result["answer_value"], result["agreement"]) == ({"pears": 12}, 0.75)


def test_a_piece_may_hold_no_item_of_a_list_that_needs_one(model):
    model.script(sample=lambda call: json.dumps(re.findall(r"Hal Lund", call.prompt)))
    result = extracted(model, NAMES | {"minItems": 1}, DIARY)
    assert (result["answer_value"], result["degraded"]) == (["Hal Lund"], False)


@pytest.mark.slow
@pytest.mark.usefixtures("real_entailment")
def test_the_items_of_a_list_do_not_contradict_each_other(model):
    model.script(sample=json.dumps({"guests": GUESTS[:4]}))
    text = "Ada Lund is our guest. Bo Lund rang to say yes. Seat Cy Lund first. Di Lund accepts."
    assert extracted(model, record(guests=NAMES), text)["answer_value"] == {"guests": GUESTS[:4]}


@pytest.mark.slow
@pytest.mark.usefixtures("real_entailment")
@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("Minutes of 12 May 2026. The next meeting is on 9 June.", "next_meeting", "2026-06-09"),
        ("The term is twenty-four (24) months. The fee is $40.", "term_years", 2),
        ("Goods are shipped within two weeks of an order.", "days_to_ship", 14),
        (
            "The initial term is twenty-four (24) months and renews for successive one-year "
            "periods unless either party gives sixty (60) days' written notice.",
            "auto_renews",
            True,
        ),
    ],
)
def test_a_right_value_that_the_text_puts_otherwise_is_delivered(model, text, name, value):
    model.script(sample=json.dumps({name: value}))
    kind = {str: TEXT, int: NUMBER, bool: FLAG}[type(value)]
    result = extracted(model, record(**{name: kind}), text)
    assert result["answer_value"] == {name: value}
    assert result["answer_fields"][name]["quote"] in text


def test_a_date_takes_no_year_that_the_text_lacks(model):
    model.script(sample='{"next_meeting": "2024-06-09"}')
    text = "Minutes of 12 May 2026. The next meeting is on 9 June."
    assert extracted(model, record(next_meeting=TEXT), text)["answer_value"]["next_meeting"] is None


@pytest.mark.usefixtures("embedded")
def test_the_embedded_model_reads_a_page_again_in_pieces_for_a_scattered_list(model):
    def overlooks(call):
        return json.dumps({"guests": re.findall(r"(\w+ Lund) is coming", call.prompt)[:4]})

    model.script(sample=overlooks)
    page = "\n\n".join(f"{name} is coming. {FILLER}" for name in GUESTS[:5])
    assert extracted(model, record(guests=NAMES), page)["answer_value"] == {"guests": GUESTS[:5]}


@pytest.mark.usefixtures("embedded")
def test_one_stray_name_does_not_make_the_embedded_model_read_a_whole_contract(model):
    pages = [f"Day {n}. {FILLER}" for n in range(30)]
    pages[0], pages[20] = "The parties are Ada Lund and Bo Lund.", "Signed: Ada Lund, Bo Lund."
    pages[10] = "Cy Lund advises both parties."
    model.script(sample='{"parties": ["Ada Lund", "Bo Lund", "Cy Lund"]}')
    parties = NAMES | {"description": "The parties."}
    extracted(model, record(parties=parties), "\n\n".join(pages))
    [prompt] = model.prompts("sample")
    assert "Cy Lund" in prompt


@pytest.mark.usefixtures("embedded")
@pytest.mark.parametrize("names", [GUESTS[:3], []])
def test_a_copied_sentence_is_dropped_from_a_list_of_names_but_not_of_sentences(model, names):
    chore = "The cake still has to be paid for before the day."
    model.script(sample=json.dumps({"noted": [*names, chore]}))
    text = " ".join([*(f"{name} is coming." for name in names), chore])
    noted = NAMES | {"description": "Each thing that is noted down about the party."}
    assert extracted(model, record(noted=noted), text)["answer_value"] == {
        "noted": names or [chore]
    }
