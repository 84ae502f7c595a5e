"""A fit as it is stored, and how it turns signals into a confidence. This needs only numpy."""

import base64
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, model_validator

from aurora_cot.confidence.signals import Signals, expit, features, raw_confidence

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]
Bounded = Annotated[float, Field(allow_inf_nan=False, ge=-1000, le=1000)]

MIN_SPLIT_VOTES = 5


class Confidence(NamedTuple):
    value: float
    calibrated: bool
    signals: Signals


class Term(BaseModel):
    weight: Bounded = Field(ge=0)
    mean: Bounded


class Curve(BaseModel):
    """A logistic regression on centred signals, so that one which is missing adds nothing."""

    intercept: Bounded
    terms: dict[str, Term]

    def __call__(self, signals: Mapping[str, float]) -> float:
        values = features(signals) | {"bare_agreement": signals["agreement"]}
        shared = self.terms.keys() & values.keys()
        odds = sum(self.terms[n].weight * (values[n] - self.terms[n].mean) for n in shared)
        return min(max(round(expit(self.intercept + odds), 4), 0.0001), 0.9999)


class Domain(BaseModel):
    """Where the fitted questions lie: the centres of their embeddings, and none of their text."""

    centres: list[str] = Field(min_length=1)
    """Each is base64 of signed bytes."""
    least_similarity: Bounded

    @classmethod
    def around(cls, centres: Vectors, least_similarity: float) -> Self:
        scaled = np.round(127 * centres / np.abs(centres).max(axis=1, keepdims=True))
        packed = [base64.b64encode(row.astype(np.int8).tobytes()).decode() for row in scaled]
        return cls(centres=packed, least_similarity=least_similarity)

    def similarity(self, questions: Vectors) -> list[float]:
        """Each question's cosine with the nearest centre."""
        cosines = questions @ _directions(self.centres).T
        return [round(float(best), 4) for best in cosines.max(axis=1)]

    @model_validator(mode="after")
    def _unpacks(self) -> Self:
        _directions(self.centres)
        return self


def _directions(centres: Sequence[str]) -> Vectors:
    rows = np.stack([np.frombuffer(base64.b64decode(row), np.int8) for row in centres])
    if not rows.any(axis=1).all():
        raise ValueError("a centre is empty")
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


class Fit(BaseModel):
    model: str
    question_type: str
    recipe: str
    answers: int
    version: Literal[2] = 2
    right: int
    split_votes: int
    curve: Curve
    domain: Domain | None
    """None for a fit that knows nothing of its questions, and so takes all to be like them."""
    seen: list[str] = []
    """In a user's fit, a digest of each example that it learned from."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.model, self.question_type, self.recipe

    def apply(self, signals: Signals, question: str, embed: Embed) -> Confidence:
        if self.domain is None:
            return Confidence(self.curve(signals), True, signals)
        [similarity] = self.domain.similarity(embed([question]))
        signals = signals | {"similarity": similarity}
        fitted = self.curve(signals)
        seen_its_like = signals.get("unanimous", 1) or self.split_votes >= MIN_SPLIT_VOTES
        if seen_its_like and similarity >= self.domain.least_similarity:
            return Confidence(fitted, True, signals)
        # An answer must not gain by being unlike those that were measured.
        return Confidence(min(fitted, raw_confidence(signals)), False, signals)

    def __str__(self) -> str:
        covers = "questions like them"
        if self.split_votes < MIN_SPLIT_VOTES:
            covers += f" whose vote is unanimous, since only {self.split_votes} were split"
        return (
            f"Calibrated {self.question_type} on {self.answers} answers, {self.right} of them "
            f"right; it covers {covers}."
        )
