"""A small entailment model, which sees the contradictions and paraphrases that words cannot."""

from collections.abc import Sequence

import numpy as np

from aurora_cot.models.encoders import Encoder

NAME = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
ENCODER = Encoder(NAME, int8=True, most_tokens=320)


def entailment(pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
    """For each premise and hypothesis, the chances of entailment and of contradiction."""
    odds = [np.exp(reading.logits) for reading in ENCODER.read(pairs)]
    return [(float(each[0] / each.sum()), float(each[2] / each.sum())) for each in odds]


def download() -> None:
    ENCODER.prepare()
