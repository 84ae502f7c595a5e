import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.methods import METHODS, parse_method
from aurora_cot.planning.plan import plan_for
from aurora_cot.planning.question_types import BUILT_IN_TYPES


def plan(name):
    return plan_for(
        parse_method(name).settings, BUILT_IN_TYPES["commonsense-mc"], own_sources=False
    )


def test_no_two_methods_are_the_same_recipe():
    assert len({repr(plan(name)) for name in METHODS}) == len(METHODS)


def test_table_4_differs_from_self_consistency_only_in_whose_demonstrations_it_shows():
    assert plan("maths-demonstrations").demonstration_type == "arithmetic"
    varied = parse_method("self-consistency:demonstration-type=arithmetic")
    assert varied.settings == parse_method("maths-demonstrations").settings


def test_a_label_names_each_departure_and_a_methods_own_settings_beat_the_flags():
    method = parse_method("self-consistency:k=2, samples=3", {"samples": 9, "evidence": "never"})
    assert method.label == "self-consistency:k=2,samples=3"
    assert parse_method(method.label) == method


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("magic", "choose from: plain, zero-shot"),
        ("auto:speed=9", "the settings are preset"),
        ("auto:samples=0", "'samples'"),
        ("auto:samples", "'samples'"),
        ("auto:confirm=true", "cannot pause"),
    ],
)
def test_a_bad_method_is_refused_with_the_cause(text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_method(text)
