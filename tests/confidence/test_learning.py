import random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aurora_cot.confidence.learning import fit_curve, fit_results
from aurora_cot.confidence.signals import expit
from aurora_cot.evaluation.stats import reliability
from tests.confidence.results import MODEL, confidence, embed, fit, result


def test_too_few_answers_are_named_and_a_repeated_question_counts_once(caplog):
    labelled = [(result(number % 19), True) for number in range(40)]
    assert fit_results(labelled, MODEL, embed) == []
    assert "at least 20 answered questions and there are 19" in caplog.text


def test_an_answer_with_no_signals_of_ours_is_left_out():
    escalated = {"confidence_signals": {}, "agreement": 0.67}
    assert fit_results([(result(n) | escalated, True) for n in range(40)], MODEL, embed) == []


def test_a_result_with_only_its_agreement_can_be_fitted():
    old = {"confidence_signals": {"agreement": 0.75}}
    [fitted] = fit_results([(result(n) | old, n % 4 > 0) for n in range(40)], MODEL, embed)
    assert confidence(result() | old, fitted) == (pytest.approx(0.75, abs=0.02), True)
    assert "40 answers, 30 of them right" in str(fitted)


outcome = st.tuples(
    st.fixed_dictionaries({"agreement": st.floats(0, 1), "logprob": st.floats(-3, 0)}),
    st.booleans(),
)


@settings(max_examples=15, deadline=None)
@given(st.lists(outcome, min_size=20, max_size=40))
def test_a_worse_signal_never_gives_more_confidence(outcomes):
    curve = fit_curve(outcomes)
    values = [curve({"agreement": step / 10, "logprob": step / 5 - 2}) for step in range(11)]
    assert values == sorted(values)
    assert values[0] > 0 and values[-1] < 1


def test_forty_answers_mend_an_overconfident_vote_on_unseen_questions():
    chance = random.Random(0)

    def draw(n):
        levels = chance.choices([0.43, 0.57, 0.71, 0.86], [1, 2, 2, 5], k=n)
        return [({"agreement": level}, chance.random() < level - 0.25) for level in levels]

    unseen = draw(2000)
    curves = [fit_curve(draw(40)) for _ in range(10)]
    errors = [reliability([(c(signals), right) for signals, right in unseen]).error for c in curves]
    assert reliability([(signals["agreement"], right) for signals, right in unseen]).error > 0.2
    assert fmean(errors) < 0.1


def telling_logprobs(n):
    """The votes all agree, token probabilities tell right from wrong, and the margin is noise."""
    chance = random.Random(0)
    rows = [{"logprob": -chance.random(), "retrieval_margin": chance.random()} for _ in range(n)]
    return [(row, chance.random() < expit(3 + 6 * row["logprob"])) for row in rows]


def test_a_fit_learns_which_signal_tells_and_does_without_one_that_is_missing():
    fitted = fit(telling_logprobs(400))
    terms = fitted.curve.terms
    assert terms["logprob"].weight == pytest.approx(6, abs=1.5)
    assert terms["retrieval_margin"].weight < 1
    assert "lowest_claim_score" not in terms
    sure, unknown, unsure = (
        confidence(result(**signals), fitted)[0]
        for signals in ({"logprob": -0.1}, {}, {"logprob": -0.9})
    )
    assert sure > 0.8 > unknown > 0.2 > unsure


def test_a_small_type_borrows_its_weights_from_the_others():
    small = [(result(n, "small", logprob=-0.4 - n / 1000), n % 2) for n in range(20)]
    large = [(result(n, **row), right) for n, (row, right) in enumerate(telling_logprobs(200))]
    alone, *_ = fit_results(small, MODEL, embed)
    helped, *_ = fit_results(small + large, MODEL, embed)
    assert alone.curve.terms["logprob"].weight < 1 < 3 < helped.curve.terms["logprob"].weight


def test_a_signal_that_only_tells_other_types_apart_lends_no_weight():
    small = [(result(n, "small", brevity=n / 1000), n % 2) for n in range(20)]
    easy = [(result(n, "easy", brevity=1 + n % 2 / 10), n > 9) for n in range(100)]
    hard = [(result(n, "hard", brevity=-1 + n % 2 / 10), n <= 9) for n in range(100)]
    assert fit_results(small + easy + hard, MODEL, embed)[0].curve.terms["brevity"].weight < 0.1
