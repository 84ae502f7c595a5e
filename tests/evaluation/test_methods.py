import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from aurora_cot import build_graph
from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.methods import METHODS, parse_method
from aurora_cot.planning.plan import plan_for
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.testing import ScriptedModel
from tests.confidence.results import embed


def plan(name):
    return plan_for(
        parse_method(name).settings, BUILT_IN_TYPES["commonsense-mc"], own_sources=False
    )


def test_no_two_methods_are_the_same_recipe():
    assert len(
        {(repr(plan(name)), METHODS[name].get("identification")) for name in METHODS}
    ) == len(METHODS)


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


@pytest.mark.parametrize(
    ("name", "steps", "shown", "reads"),
    [
        ("auto-cot", {"identify", "construct", "sample"}, True, False),
        ("self-prompting", {"identify", "sample"}, True, False),
        pytest.param("gem-cot", {"construct", "sample"}, True, False, marks=pytest.mark.slow),
        ("critic", {"identify", "sample", "recall", "refine", "revise"}, False, True),
        ("verify-and-edit", {"identify", "sample", "recall", "refine", "revise"}, False, True),
        ("mcr", {"identify", "sample", "arbitrate"}, False, True),
        ("self-consistency", {"identify", "construct", "sample"}, True, False),
    ],
)
def test_each_system_of_table_2_takes_its_own_steps(name, steps, shown, reads, monkeypatch):
    monkeypatch.setattr("aurora_cot.models.embedder.embed", embed)
    right = "Cork floats on water, and lead does not. The answer is (B)."
    tied = [right, "The answer is (A).", right, "The answer is (A).", "Hm."]
    alone = METHODS[name]["samples"] == 1
    model = ScriptedModel(identify="commonsense-mc", sample=right if alone else tied, default=right)
    source = RunnableLambda(lambda query: [Document("Cork floats on water.")])
    settings = parse_method(name, {"guess": True, "check": False}).settings
    result = build_graph(model, source, settings=settings).invoke(
        {"question": "Which of these floats on water? (A) lead (B) cork"}
    )
    assert {call.step for call in model.calls} == steps
    assert bool(result["demonstrations"]) is shown
    assert bool(result["knowledge"]["passages"]) is reads
    assert result["answer"] == "B" or (name == "self-consistency" and result["tie"])
