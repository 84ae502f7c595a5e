"""Format `long`: the reply is the answer, and the most typical reply wins."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from aurora_cot.answers import markup
from aurora_cot.answers.formats.protocol import AnswerFormat
from aurora_cot.text.words import terms

ALIKE = 0.5
"""Replies vote together from this cosine between their content words."""


class Long(AnswerFormat):
    name = "long"
    instruction = "the whole reply"
    keeps_wording = True
    whole_reply = True

    def read(self, reply: str, question: str = "", *, finished: bool = True) -> str | None:
        """A reply that was cut off still counts: a plain call would have shown it."""
        return markup.strip_thinking(reply) or None

    def normalise(self, value: str, question: str = "") -> str | None:
        return value.strip() or None

    def same(self, a: str, b: str, question: str = "") -> bool:
        return a == b or _similarity(a, b) >= ALIKE

    def centrality(self, answer: str, answers: Sequence[str]) -> float:
        return round(math.fsum(_similarity(answer, other) for other in answers), 9)


def _similarity(a: str, b: str) -> float:
    ours, theirs = _vector(a), _vector(b)
    return math.fsum(weight * theirs.get(word, 0) for word, weight in ours.items())


@lru_cache(maxsize=64)
def _vector(text: str) -> dict[str, float]:
    weights = {word: 1 + math.log(n) for word, n in Counter(terms(text)).items()}
    length = math.hypot(*weights.values())
    return {word: weight / length for word, weight in weights.items()}
