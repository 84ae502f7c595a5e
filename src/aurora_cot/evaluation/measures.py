"""The figures of a method, and of two methods side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, zip_longest
from statistics import fmean

from pydantic import BaseModel

from aurora_cot.evaluation.outcomes import SPENT, Outcome
from aurora_cot.evaluation.stats import (
    Difference,
    Rate,
    Reliability,
    difference,
    error_by_coverage,
    rate,
    reliability,
)


class Cost(BaseModel):
    """The mean for one question. None where the server did not report it."""

    calls: float | None
    input_tokens: float | None
    output_tokens: float | None
    seconds: float | None
    escalated_tokens: float | None = 0
    """The stronger model's share of the tokens."""

    @property
    def tokens(self) -> float | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens


class Revision(BaseModel):
    revised: int
    mended: int
    broke: int


class Measures(BaseModel):
    """A rate is None where no question bears on it."""

    accuracy: Rate | None
    """Over all questions. A failed one counts as wrong."""
    answered_right: Rate | None
    """Over the questions that have an answer."""
    declined: Rate | None
    """Over the unanswerable questions."""
    f1: float | None
    found_evidence: Rate | None
    """Where the publisher gives references and supporting pages; over answerable questions."""
    no_answer: int
    failed: int
    degraded: int
    escalated: int
    cost: Cost
    by_type: dict[str, Rate | None]
    identified: Rate | None
    confusion: dict[str, dict[str, int]]
    """How often each expected type was taken for each type."""
    revision: Revision
    reliability: Reliability | None
    error_by_coverage: list[tuple[float, float]]
    """For each threshold, the share of the questions answered and the share of those wrong."""
    calibrated: int
    """How many answers had a calibrated confidence."""


class Comparison(BaseModel):
    first: str
    second: str
    difference: Difference


def measure(outcomes: Sequence[Outcome], types: Sequence[str | None] = ()) -> Measures:
    """`types` says under which type to count each outcome, if not under its own."""
    finished = [each for each in outcomes if not each.failed]
    answered = [each for each in finished if each.answer is not None]
    revised = [each for each in finished if each.revised]
    given = [each for each in revised if not (each.withheld or each.escalated)]  # not its doing
    forecasts = [(each.confidence, each.right) for each in answered if each.confidence is not None]
    typed = [(e.expected_type, e.question_type or "") for e in finished if e.expected_type]
    by_type = defaultdict(list)
    for each, given_type in zip_longest(outcomes, types):
        if name := each.expected_type or given_type or each.question_type:
            by_type[name].append(each.right)
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for expected, found in sorted(typed):
        confusion[expected][found] += 1
    costs = (*SPENT, "escalated_tokens")
    return Measures(
        accuracy=rate(each.right for each in outcomes),
        answered_right=rate(each.right for each in outcomes if each.answerable),
        declined=rate(each.right for each in outcomes if not each.answerable),
        f1=_mean(each.f1 for each in outcomes if each.f1 is not None),
        found_evidence=rate(e.found_evidence for e in outcomes if e.found_evidence is not None),
        no_answer=len(finished) - len(answered),
        failed=len(outcomes) - len(finished),
        degraded=sum(each.degraded for each in finished),
        escalated=sum(each.escalated for each in finished),
        cost=Cost(**{key: _mean(getattr(e, key) for e in finished) for key in costs}),
        by_type={name: rate(marks) for name, marks in sorted(by_type.items())},
        identified=rate(expected == found for expected, found in typed),
        confusion={expected: dict(found) for expected, found in confusion.items()},
        revision=Revision(
            revised=len(revised),
            mended=sum(each.right and not each.first_right for each in given),
            broke=sum(each.first_right and not each.right for each in given),
        ),
        reliability=reliability(forecasts),
        error_by_coverage=error_by_coverage(forecasts, len(outcomes)),
        calibrated=sum(each.calibrated for each in answered),
    )


def compare(marks: Mapping[str, Mapping[str, bool]]) -> list[Comparison]:
    """Every two methods, on the questions they share. `marks` is by method, then by question."""
    return [
        Comparison(first=first, second=second, difference=difference(pairs))
        for (first, a), (second, b) in combinations(marks.items(), 2)
        if (pairs := [(a[question], b[question]) for question in a if question in b])
    ]


def _mean(values: Iterable[float | None]) -> float | None:
    """An unreported cost is not a cost of zero, so one makes the mean unknown."""
    listed = list(values)
    known = [value for value in listed if value is not None]
    return fmean(known) if known and len(known) == len(listed) else None
