import pytest

from aurora_cot.nodes.identify import read_type
from aurora_cot.planning.question_types import BUILT_IN_TYPES


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        (" Arithmetic.", "arithmetic"),
        ("Type: **commonsense_mc**", "commonsense-mc"),
        ("I would call this\nsymbolic coin", "symbolic-coin"),
        ("symbolic-letter\nIt is not arithmetic.", "symbolic-letter"),
        ("arithmetic or open", None),
        ("opening", None),
        ("This is not arithmetic.", None),
        ("", None),
    ],
)
def test_a_type_is_read_however_it_is_dressed(reply, name):
    assert read_type(reply, BUILT_IN_TYPES) == name


def test_the_longer_of_two_overlapping_names_is_read():
    assert read_type("policy-hr", ["policy", "policy-hr"]) == "policy-hr"


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Could a heron swallow 3 whole sheep?", "commonsense-verify"),
        ("What melts in the sun? Answer Choices: (A) brick (B) butter", "commonsense-mc"),
        ("Who built the first lighthouse?", "open"),
    ],
)
def test_the_last_example_is_worded_like_the_question(model, question, name):
    model.graph().invoke({"question": question})
    assert model.prompts("identify")[0].split("\n\n")[-2].endswith(f", so {name}")


def test_an_unreadable_type_becomes_open_with_a_warning(model):
    model.script(identify="<think>arithmetic?</think>No idea.")
    result = model.graph().invoke({"question": "What is 6 + 6?"})
    assert result["question_type"] == "open"
    assert "no known type" in result["warnings"][0]


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("A van holds 14 crates. How many crates do 6 vans hold?", "arithmetic"),
        ("What melts in the sun? (A) brick (B) butter (C) sand", "commonsense-mc"),
        ("Could a heron swallow a whole sheep?", "commonsense-verify"),
        ("Write the letters of 'lantern' in reverse order.", "symbolic-letter"),
    ],
)
def test_the_classifier_needs_no_call_for_a_plain_case(model, question, name):
    result = model.graph(identification="classifier").invoke({"question": question})
    assert result["question_type"] == name
    assert not model.prompts("identify")
