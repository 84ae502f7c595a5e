"""Finds documents that answer one question differently. No model is used.

Two sentences disagree when they match the question equally well, are much alike, and differ in a
figure, a name or a negation. A disagreement in quite different words is left to the model to see.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from aurora_cot.core.state import Passage, Quote
from aurora_cot.knowledge.citations import sentences
from aurora_cot.knowledge.source import document_of, heading_of
from aurora_cot.verifiers.terms import Term, is_negative, terms

_MOST_COMPARED = 12
_MOST_SHOWN = 4


class _Statement(NamedTuple):
    number: int
    passage: Passage
    text: str
    matched: frozenset[str]
    """The question's terms that it holds, or that its title or heading does."""


def conflicts(question: str, passages: Sequence[Passage]) -> list[Quote]:
    asked = _keys(terms(question))
    statements = []
    for number, passage in enumerate(passages, start=1):
        context = _keys(terms(f"{passage['title']}, {heading_of(passage)}"))
        for text in sentences(passage["text"]) if passage.get("own") else []:
            if (held := _keys(terms(text))) & asked:
                statements.append(_Statement(number, passage, text, asked & (held | context)))
    enough = max([len(asked) / 2, *(len(statement.matched) for statement in statements)])
    best = [statement for statement in statements if len(statement.matched) >= enough]
    found = {
        (statement.number, statement.text): None
        for one, other in combinations(best[:_MOST_COMPARED], 2)
        if one.matched == other.matched
        and document_of(one.passage) != document_of(other.passage)
        and _disagree(terms(one.text), terms(other.text), asked)
        for statement in (one, other)
    }
    return [Quote(passage=number, quote=text) for number, text in found][:_MOST_SHOWN]


def _disagree(one: Sequence[Term], other: Sequence[Term], asked: frozenset[str]) -> bool:
    def differ(kind: str, unit: str | None = None) -> bool:
        first, second = (
            _keys([t for t in side if t.kind == kind and unit in (None, t.unit)]) - asked
            for side in (one, other)
        )
        return bool(first and second and not first & second)

    first, second = (
        _keys([t for t in side if t.kind == "word" or t.key in asked]) for side in (one, other)
    )
    likeness = 2 * len(first & second) / (len(first) + len(second) or 1)
    units = {term.unit for term in one if term.kind == "number"}
    if likeness >= 0.5 and any(differ("number", unit) for unit in units):
        return True
    negated = any(map(is_negative, one)) != any(map(is_negative, other))
    return likeness >= 0.75 and (negated or differ("name"))


def _keys(some: Sequence[Term]) -> frozenset[str]:
    return frozenset(term.key for term in some)
