"""One method's result on one question, reduced to what the figures are made of."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.graders import Grader
from aurora_cot.evaluation.grading import f1, found_evidence, is_right

SPENT = ("calls", "input_tokens", "output_tokens", "seconds")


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


def outcome(example: Example, result: Mapping[str, Any], grader: Grader | None = None) -> Outcome:
    """`result` is the graph's, or `{"error": ...}` for a question that failed."""
    first = next(iter(result.get("initial_votes", ())), None)  # a tally lists its winner first
    copied = ("question_type", "answer", "agreement", "confidence", "calibrated", "degraded")
    revised = bool(result.get("revisions"))
    usage = result.get("usage") or {}
    stronger = usage.get("by_step", {}).get("escalate")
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
        **_cost(usage),
    )


def _cost(usage: Mapping[str, Any]) -> dict[str, Any]:
    """Demonstrations are built once, so the question that happened to come first does not pay."""
    once = usage.get("by_step", {}).get("construct", {})
    return {
        key: round(usage[key] - (once.get(key) or 0), 3)
        for key in SPENT
        if usage.get(key) is not None
    }
