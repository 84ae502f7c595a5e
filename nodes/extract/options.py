"""Labels and flags, scored against the text. A small model writes the first that it is offered."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from aurora_cot.models import embedder
from aurora_cot.verifiers import entailment

_MOST_PREMISES = 2
_MOST_LABELS = 6
_LIKENESS = 10
"""What closeness in meaning is worth, beside the log-chance of entailment."""
_FITS = -1.0
_CATCH_ALL, _IS_CATCH_ALL = "other, none of these", 0.45


def flag(statement: str, texts: Sequence[str]) -> bool | None:
    """None if the texts say neither."""
    readings = entailment.entailment([(text, statement) for text in _nearest(statement, texts)])
    agrees, disagrees = np.max(readings, axis=0)
    return bool(agrees > disagrees) if max(agrees, disagrees) > 0.5 else None


def label(subject: str, labels: Sequence[Any], texts: Sequence[str]) -> Any:
    """The one that fits best, else one that is meant for all the rest, else None."""
    names = [str(each).replace("_", " ") for each in labels]
    premises = _nearest(f"{subject}: {', '.join(names)}", texts)
    vectors = embedder.embed(names)
    likeness = (vectors @ embedder.embed(premises).T).max(axis=1)
    leftover = vectors @ embedder.embed([_CATCH_ALL])[0]
    fits = {}
    for n in np.argsort(-likeness)[:_MOST_LABELS]:
        if leftover[n] < _IS_CATCH_ALL:
            claims = f"This is about {names[n]}.", f"{subject} is {names[n]}."
            readings = entailment.entailment([(p, claim) for p in premises for claim in claims])
            fits[n] = math.log(max(readings)[0] + 1e-9) + _LIKENESS * likeness[n]
    if max(fits.values(), default=-math.inf) > _FITS:
        return labels[max(fits, key=fits.__getitem__)]
    return labels[leftover.argmax()] if leftover.max() >= _IS_CATCH_ALL else None


def _nearest(query: str, texts: Sequence[str]) -> list[str]:
    if len(texts) <= _MOST_PREMISES:
        return list(texts)
    likeness = embedder.embed(texts) @ embedder.embed([query])[0]
    return [texts[n] for n in np.argsort(-likeness)[:_MOST_PREMISES]]
