"""Tells a question's type without a model call, and gives a general type when in doubt.

It learns from the pools and from `type_examples.json`, which shows what lies outside the special
types. scikit-learn fits it once; the weights are kept, and numpy applies them.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from aurora_cot.core.errors import AuroraError
from aurora_cot.demo_store.features import EVIDENCE, Question
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.demo_store.small_talk import has_a_subject
from aurora_cot.planning.question_types import BUILT_IN_TYPES, FALLBACK_TYPE
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, home, write_whole

EXAMPLES = Path(__file__).parent / "type_examples.json"
SURE = 0.7
"""The chance that a user's own type needs, and any type where a user's own is in play."""
LIKELY = 0.5
"""The chance that a built-in answer format needs, besides its evidence."""
MIN_ENTRIES = 10

_GENERAL = (FALLBACK_TYPE, "reasoning", "long-form")
_FIT = {"C": 30, "class_weight": "balanced", "max_iter": 1000}


class _Weights(BaseModel):
    names: list[str]
    intercepts: list[float]
    by_feature: dict[str, list[float]]


class TypeClassifier:
    def __init__(self, pools: Mapping[str, Sequence[PoolEntry]]) -> None:
        examples = json.loads(EXAMPLES.read_text(encoding="utf-8"))["questions"]
        questions = {
            name: [*(entry.question for entry in entries), *examples.get(name, [])]
            for name, entries in pools.items()
        }
        self._has_own_types = not pools.keys() <= BUILT_IN_TYPES.keys()
        self._weights = None
        # A type that it has not learnt would be taken, confidently, for another.
        if all(len(texts) >= MIN_ENTRIES for texts in questions.values()):
            labelled = tuple((text, name) for name, texts in questions.items() for text in texts)
            self._weights = _weights(labelled)

    def classify(self, question: str) -> str | None:
        """The type's name. None, to ask the model, only where a user's own type may be the one."""
        name = self._likeliest(question)
        # Both get one plain reply, but small talk reads no sources and is never checked.
        return "long-form" if name == "small-talk" and has_a_subject(question) else name

    def _likeliest(self, question: str) -> str | None:
        if self._weights is None:
            return None
        chances = _chances(self._weights, Question(question))
        best = max(chances, key=lambda name: chances[name])
        if self._has_own_types:
            own = sum(chance for name, chance in chances.items() if name not in BUILT_IN_TYPES)
            if own > 1 - SURE:
                return best if chances[best] >= SURE else None
        # Types that share a format are alternatives, and do not count against each other.
        built_in = {name: chance for name, chance in chances.items() if name in BUILT_IN_TYPES}
        for name in sorted(built_in, key=lambda name: -built_in[name]):
            form = BUILT_IN_TYPES[name].answer_format
            support = sum(p for n, p in built_in.items() if BUILT_IN_TYPES[n].answer_format == form)
            if support >= LIKELY * sum(built_in.values()):
                return name
        general = (name for name in built_in if name in _GENERAL)
        return max(general, key=lambda name: built_in[name], default=FALLBACK_TYPE)


def _chances(weights: _Weights, question: Question) -> dict[str, float]:
    """Among the types whose evidence the question shows."""
    scores = np.array(weights.intercepts)
    for feature, value in question.features().items():
        scores += value * np.array(weights.by_feature.get(feature, 0))
    odds = {
        name: float(np.exp(score))
        for name, score in zip(weights.names, scores - scores.max(), strict=True)
        if name not in EVIDENCE or EVIDENCE[name](question)
    }
    return {name: value / sum(odds.values()) for name, value in odds.items()}


@lru_cache(maxsize=4)
def _weights(labelled: tuple[tuple[str, str], ...]) -> _Weights:
    rows = [Question(text).features() for text, _ in labelled]
    names = [name for _, name in labelled]
    path = home() / "classifiers" / f"{digest([rows, names, _FIT])}.json"
    with suppress(OSError, ValidationError):
        return _Weights.model_validate_json(path.read_bytes())
    weights = _fit(rows, names)
    with suppress(AuroraError):  # it is only a cache
        write_whole(folder(path.parent.name) / path.name, weights.model_dump_json())
    return weights


def _fit(rows: list[dict[str, float]], names: list[str]) -> _Weights:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    vectorizer = DictVectorizer()
    with threadpool_limits(1):  # on so small a problem, threads only wait for each other
        model = LogisticRegression(**_FIT).fit(vectorizer.fit_transform(rows), names)
    columns = model.coef_.T.round(4).tolist()
    return _Weights(
        names=model.classes_.tolist(),
        intercepts=model.intercept_.tolist(),
        by_feature=dict(zip(vectorizer.feature_names_, columns, strict=True)),
    )
