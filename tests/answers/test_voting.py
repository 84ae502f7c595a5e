import pytest
from scipy.stats import beta

from aurora_cot.answers import count_votes, read_answer, settled
from aurora_cot.planning.question_types import find_type

NUMBER, CHOICE, TEXT = map(find_type, ("arithmetic", "commonsense-mc", "open"))


def vote(written, kind):
    return count_votes([read_answer(f"The answer is {each}.", kind) for each in written], kind)


@pytest.mark.parametrize(
    ("kind", "written", "votes"),
    [
        (CHOICE, "BAAAA", {"A": 4, "B": 1}),
        (TEXT, "BAAAA", {"A": 4, "B": 1}),
        (NUMBER, [41, 42, 42, 42, 42], {"42": 4, "41": 1}),
        (NUMBER, [1.5, 15, 15], {"15": 2, "1.5": 1}),
        (NUMBER, [-5, 5, 5], {"5": 2, "-5": 1}),
        (NUMBER, [7, 18, 18.0], {"18": 2, "7": 1}),
        (NUMBER, ["2/3", 0.67, 0.67, 0.7], {"0.67": 3, "0.7": 1}),
        (TEXT, ["unknown", "not stated", "unclear", "Lima"], {"Lima": 1}),
        (
            TEXT,
            ["within ten days", "not 10 days", "10 days", "20 days"],
            {"10 days": 2, "20 days": 1, "not 10 days": 1},
        ),
    ],
)
def test_answers_vote_by_value_with_the_winner_first(kind, written, votes):
    tally = vote(written, kind)
    assert list(tally.votes.items()) == list(votes.items())
    assert (tally.winner, tally.tie) == (next(iter(votes)), False)


def test_nothing_readable_has_no_winner():
    tally = count_votes([None, None], NUMBER)
    assert (tally.votes, tally.winner, tally.tie) == ({}, None, False)
    assert not tally.agrees(None)


def test_a_tie_is_reported_and_has_one_winner_in_any_order():
    tallies = [count_votes(answers, NUMBER) for answers in (["3", "8"], ["8", "3"])]
    assert [(tally.winner, tally.tie) for tally in tallies] == [("3", True)] * 2


def test_earlier_votes_break_a_tie_but_never_overturn_a_lead():
    tied = count_votes(["3", "8"], NUMBER, prefer=["8", "8", "3", None])
    assert (list(tied.votes), tied.winner, tied.tie) == (["8", "3"], "8", True)
    assert count_votes(["3", "3", "8"], NUMBER, prefer=["8"] * 5).winner == "3"


def test_every_spelling_of_the_winner_agrees():
    answers = ["the Nile", "Nile", "Congo", None]
    tally = count_votes(answers, TEXT)
    assert [tally.agrees(answer) for answer in answers] == [True, True, False, False]


def test_a_rounding_does_not_join_two_different_numbers():
    assert sorted(count_votes(["0.667", "0.67", "0.672"], NUMBER).votes.values()) == [1, 2]


@pytest.mark.parametrize("threshold", [0.6, 0.87, 0.95])
def test_settled_is_the_beta_rule(threshold):
    for a in range(1, 15):
        for b in range(a + 1):
            expected = beta.sf(0.5, a + 1, b + 1) >= threshold
            assert settled({"x": b, "y": a, "z": min(b, 1)}, threshold) == expected


def test_a_threshold_that_is_met_exactly_is_reached():
    assert settled({"x": 2}, 0.875)
    assert not settled({"x": 2}, 0.8751)


def test_no_votes_are_never_settled():
    assert not settled({}, 0.5)
