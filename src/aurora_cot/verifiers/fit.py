"""The small learned heads, which `python -m benchmarks.checking_fit` writes."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FILE = Path(__file__).with_name("fit.json")

Array = NDArray[np.float64]
Layers = Sequence[Array]
"""A perceptron: a matrix a layer, whose last row is the bias. With one layer it is a regression."""
Fit = Mapping[str, Layers]


@cache
def _stored() -> dict[str, Any]:
    return dict(json.loads(FILE.read_text("utf-8")))


@cache
def shipped() -> Fit:
    return {name: list(map(np.array, layers)) for name, layers in _stored()["heads"].items()}


@cache
def vocabulary(name: str) -> Mapping[str, int]:
    """Stems from the examples, numbered: of all that assert no fact, or of the "silence" alone."""
    return {stem: place for place, stem in enumerate(_stored()["vocabularies"][name].split())}


def apply(layers: Layers, inputs: ArrayLike) -> Array:
    values = np.asarray(inputs, np.float64)
    for depth, layer in enumerate(layers):
        values = (values.clip(0) if depth else values) @ layer[:-1] + layer[-1]
    return values


def softmax(logits: ArrayLike) -> Array:
    odds = np.exp(np.asarray(logits, np.float64))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def chance(layers: Layers, signals: Mapping[str, float]) -> float:
    return float(1 / (1 + np.exp(-apply(layers, list(signals.values()))[0])))


def log_odds(share: float) -> float:
    return math.log((share + 0.001) / (1.001 - share))


def answer_signals(scores: Sequence[float]) -> dict[str, float]:
    return {
        "weakest": log_odds(min(scores)),
        "mean": log_odds(sum(scores) / len(scores)),
        "size": math.log(len(scores)),
    }


def wholly_supported(scores: Sequence[float], fit: Fit | None = None) -> float:
    """The chance that an answer has no unsupported claim. With no claims, nothing supports it."""
    return chance((fit or shipped())["whole"], answer_signals(scores)) if scores else 0.0
