"""A result reduced to an outcome, a method's figures over those, and two methods side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, zip_longest
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.graders import Grader
from aurora_cot.evaluation.grading import f1, found_evidence, is_right
from aurora_cot.evaluation.stats import (
    Difference,
    Rate,
    Reliability,
    difference,
    error_by_coverage,
    rate,
    reliability,
)

_SPENT = ("calls", "input_tokens", "output_tokens", "seconds")


class Outcome(BaseModel):
    row: int
    answerable: bool = True
    expected_type: str | None = None
    question_type: str | None = None
    answer: str | None = None
    first_answer: str | None = None
    """What the samples voted for, before any revision."""
    right: bool
    first_right: bool = False
    revised: bool = False
    withheld: bool = False
    """It has no answer, although its samples had one."""
    f1: float | None = None
    found_evidence: bool | None = None
    agreement: float | None = None
    confidence: float | None = None
    calibrated: bool = False
    calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    escalated: bool = False
    escalated_tokens: int | None = 0
    """The stronger model's share of the tokens."""
    degraded: bool = False
    failed: bool = False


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


def outcome(example: Example, result: Mapping[str, Any], grader: Grader | None = None) -> Outcome:
    """`result` is the graph's, or `{"error": ...}` for a question that failed."""
    first = next(iter(result.get("initial_votes", ())), None)  # a tally lists its winner first
    copied = ("question_type", "answer", "agreement", "confidence", "calibrated", "degraded")
    revised = bool(result.get("revisions"))
    usage = result.get("usage") or {}
    stronger = usage.get("by_step", {}).get("escalate")
    # Demonstrations are built once, so the question that happened to come first does not pay.
    once = usage.get("by_step", {}).get("construct", {})
    return Outcome(
        row=example.number,
        answerable=example.gold is not None,
        expected_type=example.question_type,
        first_answer=first,
        right=is_right(example, result, grader),
        first_right=(revised or not grader) and is_right(example, {"answer": first}, grader),
        revised=revised,
        withheld=first is not None and result.get("answer") is None,
        f1=f1(example, result.get("answer")),
        found_evidence=found_evidence(example, result),
        failed="error" in result,
        **{key: result[key] for key in copied if key in result},
        escalated=stronger is not None,
        escalated_tokens=stronger["total_tokens"] if stronger else 0,
        **{k: round(usage[k] - (once.get(k) or 0), 3) for k in _SPENT if usage.get(k) is not None},
    )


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
    costs = (*_SPENT, "escalated_tokens")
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
