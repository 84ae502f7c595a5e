"""Loading the entailment model takes seconds, so only the tests that are about it get it."""

import re

import pytest

_NEGATION = re.compile(r"\b(?:not|no|never|cannot|false)\b|n't", re.IGNORECASE)


def by_shared_words(pairs):
    from aurora_cot.text.figures import comparable, figures, follows
    from aurora_cot.text.sentences import sentences
    from aurora_cot.text.words import terms
    from aurora_cot.verifiers.entailment import Reading

    def read(premise, hypothesis):
        claimed = set(terms(hypothesis))
        closest = max(sentences(premise) or [""], key=lambda s: len(claimed & set(terms(s))))
        if 2 * len(claimed & set(terms(premise))) < len(claimed):
            return Reading(0.01, 0.01, (0.5,))
        new = [f for f in figures(hypothesis) if not any(follows(f, g) for g in figures(premise))]
        altered = any(comparable(f, g) for f in new for g in figures(closest))
        if altered or bool(_NEGATION.search(hypothesis)) != bool(_NEGATION.search(closest)):
            return Reading(0.001, 0.98, (0.5,))
        return Reading(0.98, 0.001, (0.0,))

    return [read(*pair) for pair in pairs]


@pytest.fixture(autouse=True)
def stand_in_entailment(request, monkeypatch):
    if "real_entailment" not in request.fixturenames:
        monkeypatch.setattr("aurora_cot.verifiers.entailment.read", by_shared_words)


@pytest.fixture
def real_entailment():
    """Leaves the real model in place."""
