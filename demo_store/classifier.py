"""Tells a question's type without a model call, and gives a general type when in doubt.

It learns from the pools and from `type_examples.json`, which shows what lies outside the special
types. scikit-learn fits it once; the weights are kept, and numpy applies them.
"""

import inspect
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from aurora_cot.core.errors import AuroraError
from aurora_cot.demo_store import features
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.planning import cues
from aurora_cot.planning.question_types import BUILT_IN_TYPES, FALLBACK_TYPE
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, home, write_whole
from aurora_cot.text.words import terms

EXAMPLES = Path(__file__).parent / "type_examples.json"
SURE = 0.7
"""The chance that a narrow type needs, or a user's own."""
LIKELY = 0.5
"""The chance that a built-in answer format needs."""
POSSIBLE = 0.03
"""From this chance of a user's own type, which has far fewer examples, the model is asked."""
MIN_ENTRIES = 10

_GENERAL = (FALLBACK_TYPE, "reasoning", "long-form")
_NARROW = ("commonsense-mc", "symbolic-coin", "symbolic-letter")
_FIT = {"C": 60, "max_iter": 1000}
_LEAST_WEIGHT = 200  # a type with few questions counts as if it had so many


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
        self._pleasantries = set(terms(" ".join(questions.get("small-talk", []))))
        self._weights = None
        # A type that it has not learnt would be taken, confidently, for another.
        if all(len(texts) >= MIN_ENTRIES for texts in questions.values()):
            labelled = tuple((text, name) for name, texts in questions.items() for text in texts)
            self._weights = _weights(labelled)

    def classify(self, question: str) -> str | None:
        """The type's name. None, to ask the model, only where a user's own type may be the one."""
        if self._weights is None:
            return None
        chances = _chances(self._weights, cues.wording(question))
        own = {name: chance for name, chance in chances.items() if name not in BUILT_IN_TYPES}
        if sum(own.values()) > POSSIBLE:
            return next((name for name in own if own[name] >= SURE), None)
        name = _built_in({name: chances[name] for name in chances if name not in own})
        # Small talk reads no sources and is never checked, so it must not name any subject.
        has_a_subject = name == "small-talk" and not self._pleasantries.issuperset(terms(question))
        return "long-form" if has_a_subject else name


def _built_in(chances: Mapping[str, float]) -> str:
    """Types that share a format are alternatives, and do not count against each other."""
    total = sum(chances.values())
    for name in sorted(chances, key=lambda name: -chances[name]):
        form = BUILT_IN_TYPES[name].answer_format
        support = sum(p for n, p in chances.items() if BUILT_IN_TYPES[n].answer_format == form)
        if support >= LIKELY * total and (name not in _NARROW or chances[name] >= SURE * total):
            return name
    return max(_GENERAL, key=lambda name: chances.get(name, 0))


def _chances(weights: _Weights, asked: cues.Wording) -> dict[str, float]:
    """Among the types that the question can have."""
    scores = np.array(weights.intercepts)
    for feature, value in features.features(asked).items():
        scores += value * np.array(weights.by_feature.get(feature, 0))
    odds = {
        name: float(np.exp(score))
        for name, score in zip(weights.names, scores - scores.max(), strict=True)
        if features.can_be(name, asked)
    }
    return {name: value / sum(odds.values()) for name, value in odds.items()}


@lru_cache(maxsize=4)
def _weights(labelled: tuple[tuple[str, str], ...]) -> _Weights:
    # The weights hold for as long as the code that finds the features is the same.
    code = [inspect.getsource(module) for module in (features, cues)]
    key = digest([labelled, code, _FIT, _LEAST_WEIGHT])
    path = home() / "classifiers" / f"{key}.json"
    with suppress(OSError, ValidationError):
        return _Weights.model_validate_json(path.read_bytes())
    weights = _fit(labelled)
    with suppress(AuroraError):  # it is only a cache
        write_whole(folder(path.parent.name) / path.name, weights.model_dump_json())
    return weights


def _fit(labelled: Sequence[tuple[str, str]]) -> _Weights:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    rows = [features.features(cues.Wording(text)) for text, _ in labelled]
    names = [name for _, name in labelled]
    weights = {name: max(1, _LEAST_WEIGHT / count) for name, count in Counter(names).items()}
    model = LogisticRegression(**_FIT, class_weight=weights)
    vectorizer = DictVectorizer()
    with threadpool_limits(1):  # on so small a problem, threads only wait for each other
        model.fit(vectorizer.fit_transform(rows), names)
    columns = model.coef_.T.round(4).tolist()
    return _Weights(
        names=model.classes_.tolist(),
        intercepts=model.intercept_.tolist(),
        by_feature=dict(zip(vectorizer.feature_names_, columns, strict=True)),
    )
