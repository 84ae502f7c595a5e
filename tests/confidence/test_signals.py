import pytest

from aurora_cot.confidence.signals import (
    evidence_signals,
    raw_confidence,
    token_scores,
    vote_signals,
)


def drafts(*answers, **fields):
    return [{"answer": answer, "declined": False, "text": "", **fields} for answer in answers]


def signals(samples, revisions=()):
    return vote_signals(
        samples, revisions, lambda answer: answer in ("4", "four"), lambda draft: draft["text"] > ""
    )


def test_agreement_is_by_meaning_and_shown_before_and_after_revision():
    assert signals(drafts("4", "four")) == {"unanimous": 1, "initial_share": 1}
    assert signals(drafts("4", "5"), drafts("4", "4")) == {
        "unanimous": 0,
        "initial_share": 0.5,
        "revised_share": 1,
    }


def test_a_rationale_that_declines_splits_the_vote_and_an_unreadable_one_does_not():
    assert signals(drafts("4", None))["unanimous"] == 1
    assert signals(drafts("4") + drafts(None, declined=True))["unanimous"] == 0


@pytest.mark.parametrize(("computed", "agrees"), [("4", 1), ("5", 0)])
def test_a_program_is_compared_with_prose_only_where_there_are_both(computed, agrees):
    programs = drafts(computed, text="print(x)")
    assert signals(drafts("4", "4") + programs)["program_agreement"] == agrees
    assert "program_agreement" not in signals(programs + drafts("4", text="print(4)"))


def test_token_probabilities_are_those_of_the_rationales_that_back_the_answer():
    sure, other = drafts("4", scores={"logprob": -0.1}), drafts("5", scores={"logprob": -2})
    assert signals(sure + other + drafts("4"))["logprob"] == -0.1


def test_one_rationale_is_no_vote():
    assert signals(drafts("4")) == {}


def test_a_distinct_answer_is_as_likely_as_its_least_likely_mention():
    tokens = [("It is", 0.0), (" Os", -1.0), ("lo", -0.2), (". So", -0.5), (" Oslo", 0.0)]
    assert token_scores(tokens, "oslo")["answer_logprob"] == -1.2


def test_a_short_answers_own_tokens_are_those_of_its_last_whole_mention():
    tokens = [("42", -1.0), (" so", -0.5), (" 4", -0.2), ("2", -0.1), (" of", 0.0), (" 420", -1.2)]
    assert token_scores(tokens, "42") == {"logprob": -0.5, "answer_logprob": -0.3}
    assert token_scores(tokens, "forty-two") == {"logprob": -0.5}


def test_a_signal_that_cannot_be_had_is_left_out():
    assert token_scores(None, "4") == evidence_signals([], None) == {}


def test_a_clean_vote_keeps_its_agreement_and_a_split_one_ranks_below_it():
    two_of_two = raw_confidence({"agreement": 0.75, "unanimous": 1, "lowest_claim_score": 0.9})
    seven_of_eight = raw_confidence({"agreement": 0.8, "unanimous": 0})
    assert seven_of_eight < two_of_two == 0.75


@pytest.mark.parametrize(
    "doubt",
    [
        {"logprob": -0.5},
        {"answer_logprob": -1},
        {"program_agreement": 0},
        {"lowest_claim_score": 0},
    ],
)
def test_each_sign_of_doubt_lowers_the_raw_confidence(doubt):
    assert 0.5 < raw_confidence({"agreement": 0.75, **doubt}) < 0.72


def test_a_contradicted_claim_weighs_more_than_one_that_is_only_unsupported():
    def with_claim(verdict):
        claims = [{"verdict": "supported", "score": 0.9}, {"verdict": verdict, "score": 0.1}]
        return raw_confidence({"agreement": 0.75, **evidence_signals(claims, None)})

    assert with_claim("contradicted") < 0.3 < with_claim("unsupported") < 0.6
