"""The plain call stands alone only where its token probabilities were measured to mean much."""

import pytest

from aurora_cot.graph.builder import dependencies_of
from tests.support.puppet import Puppet
from tests.support.scripted import completion, with_logprobs

PROBLEM = {"question": "Solve 3x + 4 = 40.", "question_type": "reasoning"}
SURE, UNSURE = -0.05, -0.6


@pytest.fixture
def ask():
    def ask(asked=PROBLEM, working=SURE, answer=SURE, name="local", ending="stop", **settings):
        tokens = [("So ", working)] * 30 + [("the answer is ", working), ("12", answer), (".", 0)]
        reply = completion("".join(text for text, _ in tokens), finish_reason=ending)
        if working is not None:
            with_logprobs(reply, *tokens)
        with Puppet(fault=lambda _: reply) as server:
            graph = server.graph(preset="auto", demonstrations=None, **settings)
            dependencies_of(graph).model.name = name
            return graph.invoke(asked)

    return ask


def test_a_sure_plain_call_is_the_only_call(ask):
    result = ask()
    assert (result["answer"], result["votes"], result["usage"]["calls"]) == ("12", {"12": 1}, 1)


def test_it_is_trusted_as_two_that_agree_are(ask):
    alone, backed = ask(min_confidence=0.7), ask(name="another", min_confidence=0.7)
    assert alone["answer"] == "12"
    assert alone["confidence"] == backed["confidence"]
    assert alone["recipe"] != backed["recipe"]


@pytest.mark.parametrize(
    "doubt",
    [
        {"working": UNSURE},
        {"answer": UNSURE},
        {"working": None},
        {"ending": "length"},
        {"name": "local:another/model"},
        {"samples": 4},
        {"asked": {"question": "How many months has a year?", "question_type": "open"}},
        {"asked": {"question": "Count the letters in Pennsylvania.", "question_type": "reasoning"}},
    ],
    ids=str,
)
def test_any_other_plain_call_is_put_to_a_second_sample(ask, doubt):
    assert ask(**doubt)["votes"] == {"12": 2}
