"""Floors on real models' replies. The benchmarks of the same names print the figures."""

import pytest

from benchmarks import answer_reader, replay_votes
from benchmarks.answer_reader import percent
from tests.support import parts

pytestmark = pytest.mark.slow


def test_gpt3_replies_are_read_about_as_well_as_by_their_source():
    tasks = answer_reader.score(parts.shared("data/recorded"), "GPT-3")
    assert len(tasks) == 6
    for task, outcomes in tasks.items():
        ours = percent([outcome.ours for outcome in outcomes])
        assert ours >= percent([outcome.source for outcome in outcomes]) - 1.5, task


def test_gpt41_replies_reach_their_floors():
    tasks = answer_reader.score(parts.shared("data/recorded"), "GPT-4.1")
    floors = {"gsm8k": 76, "commonsenseqa": 90, "arc_challenge": 97, "strategyqa": 84}
    for task, floor in floors.items():
        assert percent([outcome.ours for outcome in tasks[task]]) >= floor, task


@pytest.mark.parametrize("name", replay_votes.FILES.values())
def test_stopping_early_keeps_the_accuracy_of_five_samples_with_three(name):
    results = replay_votes.replay(parts.shared(f"data/recorded/{name}"))
    assert results["until settled"].accuracy >= results["five samples"].accuracy - 0.5
    assert results["until settled"].samples <= 3
