"""Accuracy with its uncertainty, the difference of two methods, and how good confidence is."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import NormalDist, fmean

from pydantic import BaseModel
from scipy.stats import binomtest

Forecast = tuple[float, bool]
"""An answer's confidence, and whether it was right."""

_Z = NormalDist().inv_cdf(0.975)
_BINS = 10


class Rate(BaseModel):
    """A share with its 95% Wilson interval."""

    right: int
    n: int
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.1f} ({100 * self.low:.0f} to {100 * self.high:.0f})"


class Difference(BaseModel):
    """How much better the second method did than the first, on the same questions."""

    n: int
    only_first: int
    only_second: int
    value: float
    low: float
    high: float
    p_value: float

    @property
    def beyond_chance(self) -> bool:
        return self.low > 0 or self.high < 0

    def __str__(self) -> str:
        return f"{100 * self.value:+.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"


class Bin(BaseModel):
    confidence: float
    accuracy: Rate


class Reliability(BaseModel):
    error: float
    """Expected calibration error, over ten bins of equal width."""
    surer_half: float
    bins: list[Bin]


def rate(outcomes: Iterable[bool]) -> Rate | None:
    marks = list(outcomes)
    if not marks:
        return None
    right, n = sum(marks), len(marks)
    low, high = binomtest(right, n).proportion_ci(method="wilson")
    return Rate(right=right, n=n, value=right / n, low=low, high=high)


def difference(pairs: Sequence[tuple[bool, bool]]) -> Difference:
    """McNemar's exact test, and the 95% adjusted Wald interval of Bonett and Price.

    With few differences that interval is too narrow, so it reaches zero wherever the test does.
    """
    n = len(pairs)
    lost, won = pairs.count((True, False)), pairs.count((False, True))
    centre = (won - lost) / (n + 2)
    margin = _Z * math.sqrt(((won + lost + 2) / (n + 2) - centre**2) / (n + 2))
    low, high = max(-1, centre - margin), min(1, centre + margin)
    p_value = binomtest(won, won + lost).pvalue if won + lost else 1
    if p_value >= 0.05:
        low, high = min(low, 0), max(high, 0)
    return Difference(
        n=n,
        only_first=lost,
        only_second=won,
        value=(won - lost) / n,
        low=low,
        high=high,
        p_value=p_value,
    )


def reliability(forecasts: Sequence[Forecast]) -> Reliability | None:
    if not forecasts:
        return None
    groups = defaultdict(list)
    for confidence, right in forecasts:
        groups[min(int(confidence * _BINS), _BINS - 1)].append((confidence, right))
    bins = [
        Bin(confidence=fmean(confidence for confidence, _ in group), accuracy=accuracy)
        for _, group in sorted(groups.items())
        if (accuracy := rate(right for _, right in group))
    ]
    error = sum(each.accuracy.n * abs(each.accuracy.value - each.confidence) for each in bins)
    return Reliability(error=error / len(forecasts), surer_half=_surer_half(forecasts), bins=bins)


def error_by_coverage(forecasts: Sequence[Forecast], questions: int) -> list[tuple[float, float]]:
    """From the highest threshold down, in steps of 0.01."""
    curve, given, wrong = [], 0, 0
    steps = sorted(
        ((int(100 * confidence), right) for confidence, right in forecasts), reverse=True
    )
    for _, step in groupby(steps, key=lambda forecast: forecast[0]):
        marks = [right for _, right in step]
        given, wrong = given + len(marks), wrong + marks.count(False)
        curve.append((given / questions, wrong / given))
    return curve


def _surer_half(forecasts: Sequence[Forecast]) -> float:
    """Answers tied at the cut share the places left, so that their order cannot matter."""
    levels = defaultdict(list)
    for confidence, right in forecasts:
        levels[confidence].append(right)
    places = half = len(forecasts) / 2
    hits = 0.0
    for _, marks in sorted(levels.items(), reverse=True):
        taken = min(places, len(marks))
        hits += taken * fmean(marks)
        places -= taken
    return hits / half
