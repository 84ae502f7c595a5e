from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.measures import compare, measure, outcome

FOUR = Example(
    number=1, question="2 + 2?", gold="4", answer_format="number", question_type="arithmetic"
)


def measured(*results):
    return measure([outcome(FOUR, result) for result in results])


def test_revision_is_credited_with_what_it_mended_and_broke():
    def revised(before, after):
        return {"initial_votes": {before: 3, "9": 2}, "answer": after, "revisions": [{}]}

    figures = measured(revised("5", "4"), revised("5", "4"), revised("4", "5"), revised("4", "4"))
    assert figures.revision.model_dump() == {"revised": 4, "mended": 2, "broke": 1}


def test_an_answer_that_was_withheld_was_not_broken_by_revision():
    figures = measured({"initial_votes": {"4": 3}, "answer": None, "revisions": [{}]})
    assert figures.revision.model_dump() == {"revised": 1, "mended": 0, "broke": 0}


def test_error_is_given_against_coverage_from_the_surest_answers_down():
    answers = [("4", 0.9), ("4", 0.6), ("5", 0.6), (None, 0.0)]
    figures = measured(*({"answer": answer, "confidence": c} for answer, c in answers))
    assert figures.error_by_coverage == [(0.25, 0), (0.75, 1 / 3)]


def test_a_failed_question_is_wrong_but_in_no_other_figure():
    figures = measured({"answer": "4", "question_type": "open"}, {"error": "lost"})
    assert (figures.accuracy.value, figures.failed, figures.no_answer) == (0.5, 1, 0)
    assert figures.confusion == {"arithmetic": {"open": 1}}


def test_cost_leaves_out_building_demonstrations_and_unknown_is_not_zero():
    usage = {"calls": 9, "input_tokens": 900, "output_tokens": 90, "seconds": 9}
    built = {"construct": {"calls": 8, "input_tokens": 800, "output_tokens": 80, "seconds": 8}}
    cost = measured(
        {"answer": "4", "usage": usage | {"by_step": built}},
        {"answer": "4", "usage": usage | {"output_tokens": None}},
    ).cost
    assert (cost.calls, cost.input_tokens, cost.output_tokens, cost.tokens) == (5, 500, None, None)


def test_methods_are_compared_only_on_the_questions_they_share():
    (pair,) = compare({"a": {"p": True, "q": False}, "b": {"q": True, "r": True}, "c": {"s": True}})
    assert (pair.first, pair.second, pair.difference.n, pair.difference.value) == ("a", "b", 1, 1)
