"""Reads a saved result's rationales with today's reader, and votes again. No model is called."""

from collections.abc import Mapping
from typing import Any

from aurora_cot.answers import count_votes, read_answer
from aurora_cot.core.state import Rationale
from aurora_cot.planning.question_types import QuestionType


def reread(result: dict[str, Any], types: Mapping[str, QuestionType]) -> dict[str, Any]:
    kind = types.get(result.get("question_type", ""))
    if kind is None:
        return result
    samples, revisions = (
        [_read(rationale, kind, result["question"]) for rationale in result[key]]
        for key in ("rationales", "revisions")
    )
    if samples == result["rationales"] and revisions == result["revisions"]:
        return result

    first = [sample["answer"] for sample in samples]
    last = [revision["answer"] for revision in revisions] or first
    if len(last) == len(first):  # else a lost call hides which revision is whose
        last = [revised or original for revised, original in zip(last, first, strict=True)]
    # A tie that was settled, perhaps by an arbiter, stays so while its winner is among the tied.
    settled = list(result["votes"])[:1] * (len(first) + 1) if result.get("tie") else []
    tally = count_votes(last, kind, prefer=[*settled, *first], question=result["question"])
    withheld = result["answer"] is None and (result["votes"] or result["initial_votes"])
    return result | {
        "rationales": samples,
        "revisions": revisions,
        "initial_votes": count_votes(first, kind, question=result["question"]).votes,
        "votes": tally.votes,
        "tie": tally.tie,
        "answer": None if withheld else tally.winner,
        # They described another vote.
        "agreement": None,
        "confidence": None,
        "confidence_signals": {},
        "calibrated": False,
    }


def was_finished(reply: str, answer: str | None) -> bool:
    """A result does not say which replies were cut off, but those break off with no answer."""
    return answer is not None or reply.rstrip().endswith((*".!)]}*$\"'。",))


def _read(rationale: Rationale, kind: QuestionType, question: str) -> Rationale:
    text = rationale["text"]
    if text.startswith("```python"):  # a program votes for what it printed
        return rationale
    finished = was_finished(text, rationale["answer"])
    return {**rationale, "answer": read_answer(text, kind, question, finished=finished)}
