"""Finds documents that answer one question differently. It blocks.

Two sentences disagree when they match the question equally well, are much alike, and the
entailment model finds that each contradicts the other.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from aurora_cot.core.state import Passage, Quote
from aurora_cot.knowledge.source import document_of, heading_of
from aurora_cot.text.sentences import sentences
from aurora_cot.text.words import terms
from aurora_cot.verifiers import entailment

_ALIKE, _CONTRADICTS = 0.5, 0.9
_MOST_COMPARED = 4
_MOST_SHOWN = 4


class _Statement(NamedTuple):
    number: int
    passage: Passage
    text: str
    matched: frozenset[str]
    """The question's terms that it holds, or that its title or heading does."""


def conflicts(question: str, passages: Sequence[Passage]) -> list[Quote]:
    asked = frozenset(terms(question))
    statements = []
    for number, passage in enumerate(passages, start=1):
        context = terms(f"{passage['title']}, {heading_of(passage)}")
        for text in sentences(passage["text"]) if passage.get("own") else []:
            if held := asked.intersection(terms(text)):
                statements.append(_Statement(number, passage, text, held | asked & set(context)))
    enough = max([len(asked) / 2, *(len(statement.matched) for statement in statements)])
    best = [statement for statement in statements if len(statement.matched) >= enough]
    found = {
        (statement.number, statement.text): None
        for one, other in combinations(best[:_MOST_COMPARED], 2)
        if one.matched == other.matched
        and document_of(one.passage) != document_of(other.passage)
        and _disagree(one.text, other.text)
        for statement in (one, other)
    }
    return [Quote(passage=number, quote=text) for number, text in found][:_MOST_SHOWN]


def _disagree(one: str, other: str) -> bool:
    ours, theirs = ({term for term in terms(text) if term.isalpha()} for text in (one, other))
    if one == other or 2 * len(ours & theirs) < _ALIKE * (len(ours) + len(theirs)):
        return False
    readings = entailment.entailment([(one, other), (other, one)])
    return all(contradicts >= _CONTRADICTS for _, contradicts in readings)
