"""A small entailment model, which sees the contradictions and paraphrases that words cannot."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aurora_cot.models import encoders
from aurora_cot.verifiers import fit

NAME = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
ENCODER = encoders.Encoder(NAME, int8=True, most_tokens=320)
LAYERS = (9, 12)

Pair = tuple[str, str]
"""A premise and a hypothesis."""

_MOST_KEPT = 2048
_AT_ONCE = 32  # a pair's states take megabytes
_lock = threading.Lock()


@dataclass(frozen=True)
class Reading:
    entails: float
    contradicts: float
    doubts: tuple[float, ...]
    """For each token of the hypothesis, how far our probe finds it unsupported: about 0 to 1."""


_kept: dict[Pair, Reading] = {}


def entailment(pairs: Sequence[Pair]) -> list[tuple[float, float]]:
    """For each premise and hypothesis, the chances of entailment and of contradiction."""
    return [(reading.entails, reading.contradicts) for reading in read(pairs)]


def read(pairs: Sequence[Pair]) -> list[Reading]:
    """The latest readings are kept, since a reply may be checked at several steps."""
    with _lock:
        found = {pair: _kept[pair] for pair in pairs if pair in _kept}
    due = [pair for pair in dict.fromkeys(pairs) if pair not in found]
    for start in range(0, len(due), _AT_ONCE):
        batch = due[start : start + _AT_ONCE]
        for pair, raw in zip(batch, ENCODER.read(batch, LAYERS), strict=True):
            found[pair] = probed(raw.logits, hypothesis_states(raw), fit.shipped()["probe"])
    with _lock:
        _kept.update(found)
        for oldest in list(_kept)[:-_MOST_KEPT]:
            del _kept[oldest]
    return [found[pair] for pair in pairs]


def hypothesis_states(raw: encoders.Reading) -> NDArray[np.float32]:
    own = np.array([part == 1 for part in raw.tokens.sequence_ids])
    return np.hstack([raw.states[layer][own] for layer in LAYERS])


def probed(logits: NDArray[np.float32], states: NDArray[np.float32], probe: fit.Layers) -> Reading:
    entails, _, contradicts = fit.softmax(logits).tolist()
    return Reading(entails, contradicts, tuple(fit.apply(probe, states)[:, 0].tolist()))
