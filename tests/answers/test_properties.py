import json
import time
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aurora_cot.answers import (
    count_votes,
    declines,
    parse_choices,
    read_answer,
    read_value,
    same_answer,
    settled,
)
from aurora_cot.answers.formats import NAMES
from aurora_cot.planning.question_types import QuestionType

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

MOOD = QuestionType(name="mood", description="a mood", answer_format="label", labels=("up", "down"))
KINDS = {"label": MOOD} | {
    name: QuestionType(name=name, description=name, answer_format=name)
    for name in NAMES
    if name not in ("label", "long")
}
NUMBER = KINDS["number"]
QUESTION = "Which way? (A) up (B) down (C) 12"

PIECES = [
    *"0123456789 .,:/-+=$%()[]{}*_\"'\n\\^eABİſ½²٣",
    *("The answer is ", r"\boxed{", r"\frac{", "<think>", "</think>", '"answer": ', "Q:", " or "),
    *("yes", "no", "up", "unknown", "two ", "hundred ", "million", " fifths", " h ", " min", "pm"),
    *(r"\sqrt", "x", "; ", " and ", "±", "!", "|", "三", "万", "March ", "die Antwort ist ", "€"),
]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
decimals = st.decimals(-(10**8), 10**8, places=3)
ballots = st.lists(st.sampled_from([None, "1", "-1", "0.67", "0.667", "0.672", "15", "1.5"]))


@seeded
@given(noise, st.booleans())
def test_any_reply_gives_an_answer_of_its_format_or_none(reply, finished):
    read = {name: read_answer(reply, k, QUESTION, finished=finished) for name, k in KINDS.items()}
    assert read["choice"] in (None, "A", "B", "C")
    assert read["yes-no"] in (None, "yes", "no")
    assert read["label"] in (None, "up", "down")
    assert "" not in read.values()
    for name, answer in read.items():
        if answer:
            json.dumps(KINDS[name].format.to_json(answer, QUESTION, reply), allow_nan=False)
    if declines(reply):
        assert set(read.values()) == {None}


@seeded
@given(noise)
def test_a_number_once_normalised_stays_as_it_is(reply):
    if answer := read_answer(f"The answer is 1{reply}", NUMBER):
        assert read_value(answer, NUMBER) == answer


@seeded
@given(decimals, st.sampled_from(["{:f}", "{:,f}", "**{:f}**", r"$\boxed{{{:f}}}$", "{:f} kg"]))
def test_a_stated_number_keeps_its_value(number, style):
    reply = f"First 3 + 4 = 7. The answer is {style.format(number)}. That took 2 steps."
    assert Decimal(read_answer(reply, NUMBER)) == number


@seeded
@given(st.integers(-(10**30), 10**30), st.data())
def test_cutting_a_reply_off_never_changes_a_whole_number(number, data):
    reply = f"First 3 + 4 = 7. The answer is {number:,}. That took 2 steps."
    cut = reply[: data.draw(st.integers(0, len(reply)))]
    assert read_answer(cut, NUMBER, finished=False) in (None, str(number))


@seeded
@given(noise)
def test_thinking_never_changes_the_answer(thought):
    assert read_answer(f"<think>{thought}</think>The answer is 5.", NUMBER) == "5"


@seeded
@given(noise, noise, st.sampled_from(list(KINDS.values())))
def test_sameness_is_symmetric(a, b, kind):
    assert same_answer(a, b, kind) == same_answer(b, a, kind)


@seeded
@given(ballots, ballots, st.data())
def test_the_vote_counts_each_answer_once_in_any_order(answers, prefer, data):
    tally = count_votes(answers, NUMBER, prefer=prefer)
    shuffled = count_votes(data.draw(st.permutations(answers)), NUMBER, prefer=prefer)
    counts = list(tally.votes.values())
    assert (shuffled, list(shuffled.votes)) == (tally, list(tally.votes))
    assert sum(counts) == len(answers) - answers.count(None)
    assert counts == sorted(counts, reverse=True)
    assert sum(map(tally.agrees, answers)) == max(counts, default=0)
    assert tally.tie == (len(counts) > 1 and counts[0] == counts[1])


@seeded
@given(st.integers(0, 40), st.integers(0, 40))
def test_another_vote_for_the_leader_never_unsettles(lead, behind):
    before = settled({"x": behind + lead, "y": behind})
    assert settled({"x": behind + lead + 1, "y": behind}) >= before


@pytest.mark.parametrize(
    "number", ["9" * 5000, "1e999999999", "1/" + "3" * 5000, "9^9^9^9", "0." + "0" * 5000 + "1"]
)
def test_a_huge_number_casts_no_vote(number):
    assert read_answer(f"The answer is {number}.", NUMBER) is None
    assert read_value(number, NUMBER) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    ["7", "[", "(", "*", " ", "the answer is ", r"\boxed{"],
)
def test_a_megabyte_takes_time_in_proportion(unit):
    def seconds(size):
        text = f"The answer is {unit * (size // len(unit))}x"
        start = time.process_time()
        read_answer(text, NUMBER)
        parse_choices(text)
        return time.process_time() - start

    # Twenty times the text: quadratic time would be 400 times as long.
    assert seconds(1_000_000) < 80 * seconds(50_000) + 1
