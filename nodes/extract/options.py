"""Labels and flags, scored against the text. A small model writes the first that it is offered."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from aurora_cot.core.state import Passage
from aurora_cot.models import embedder
from aurora_cot.text.sentences import sentences
from aurora_cot.verifiers import entailment

DENIED = 0.99
"""The entailment model calls mere rewordings contradictions too, but is less sure of those."""

_MOST_PREMISES = 2
_MOST_LABELS = 6
_LIKENESS = 10
"""What closeness in meaning is worth, beside the log-chance of entailment."""
_FITS = -1.0
_CATCH_ALL, _IS_CATCH_ALL = "other, none of these", 0.45
_NAME_OR_PROSE = "a name, a number or a code", "a description, a reason, a request or a clause"
_IS_A_NAME = 0.05


class Choice(NamedTuple):
    value: Any
    """None if the text settles nothing."""
    score: float = 0.0
    passage: Passage | None = None
    """With the sentence that comes closest as its `quote`. None where no words bear it out."""


def flag(statement: str, passages: Sequence[Passage]) -> Choice:
    premises = _nearest(statement, passages)
    readings = np.array(entailment.entailment([(p["text"], statement) for p in premises]))
    readings[:, 1] *= readings[:, 1] > DENIED
    number, denied = divmod(int(readings.argmax()), 2)
    if readings.max() <= 0.5:
        return Choice(None, 0.5 * (1 - readings[:, 0].max()))
    return Choice(not denied, readings.max(), _quoted(statement, premises[number]))


def label(subject: str, labels: Sequence[Any], passages: Sequence[Passage]) -> Choice:
    """The one that fits best, or else one that is meant for all the rest."""
    names = [str(each).replace("_", " ") for each in labels]
    premises = _nearest(f"{subject}: {', '.join(names)}", passages)
    vectors = embedder.embed(names)
    likeness = vectors @ embedder.embed([p["text"] for p in premises]).T
    leftover = vectors @ embedder.embed([_CATCH_ALL])[0]
    fits = {}
    for n in np.argsort(-likeness.max(axis=1))[:_MOST_LABELS]:
        claims = f"This is about {names[n]}.", f"{subject} is {names[n]}."
        for place, premise in enumerate(premises if leftover[n] < _IS_CATCH_ALL else ()):
            entailed, _ = max(entailment.entailment([(premise["text"], each) for each in claims]))
            fits[n, place] = math.log(entailed + 1e-9) + _LIKENESS * likeness[n, place]
    if max(fits.values(), default=-math.inf) <= _FITS:
        return Choice(labels[leftover.argmax()] if leftover.max() >= _IS_CATCH_ALL else None, 0.5)
    n, place = max(fits, key=fits.__getitem__)
    rival = max([_FITS, *(fit for (other, _), fit in fits.items() if other != n)])
    score = 1 / (1 + math.exp(rival - fits[n, place]))
    return Choice(labels[n], score, _quoted(names[n], premises[place]))


def is_a_name(subject: str) -> bool:
    """Whether a field plainly asks for a few words, and not for a sentence."""
    field, name, prose = embedder.embed([subject, *_NAME_OR_PROSE])
    return bool(field @ name - field @ prose > _IS_A_NAME)


def _quoted(claim: str, passage: Passage) -> Passage:
    parts = sentences(passage["text"]) or [passage["text"]]
    return passage | {"quote": parts[_closest(claim, parts)[0]]}


def _nearest(query: str, passages: Sequence[Passage]) -> list[Passage]:
    if len(passages) <= _MOST_PREMISES:
        return list(passages)
    return [passages[n] for n in _closest(query, [p["text"] for p in passages])[:_MOST_PREMISES]]


def _closest(query: str, texts: Sequence[str]) -> list[int]:
    return list(np.argsort(-embedder.embed(texts) @ embedder.embed([query])[0]))
