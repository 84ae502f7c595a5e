"""New pool entries from a user's table, from samples that agree, and from runs marked Agree."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from filelock import FileLock

from aurora_cot.answers import read_value, same_answer
from aurora_cot.core.errors import InputError
from aurora_cot.demo_store.pools import (
    Pool,
    PoolEntry,
    added_pool_files,
    read_pool,
    write_added_pool,
)
from aurora_cot.planning.question_types import QuestionType
from aurora_cot.storage.home import folder
from aurora_cot.storage.private import FILE
from aurora_cot.tables import Row

AGREEMENT = 0.8

_RATIONALE_HEADINGS = ("rationale", "explanation", "reasoning")
_CONCLUSION = re.compile(
    r"(?:\b(?:so|thus|therefore|hence),? )?[*_]*\bthe (?:final )?answer is\b", re.IGNORECASE
)
_BREAK = re.compile(r"(?:\A|[.!?,;\n])[\s*_)$\"]*\Z")
_GOES_ON = re.compile(r"[.!?;\n]\s+\w|\w\n|\b(?:because|since)\b")


def question_key(question: str) -> str:
    return " ".join(question.casefold().split())


def add_entries(type_name: str, name: str, origin: str, entries: Sequence[PoolEntry]) -> None:
    """Add to one of the user's pools. An entry replaces an earlier one with the same question."""
    if not entries:
        return
    with FileLock(folder("pools", type_name) / ".lock", mode=FILE):
        earlier = [read_pool(path) for path in added_pool_files(type_name) if path.stem == name]
        kept = [entry for pool in earlier for entry in pool.entries]
        merged = {question_key(entry.question): entry for entry in [*kept, *entries]}
        write_added_pool(type_name, name, Pool(origin=origin, entries=list(merged.values())))


def entry_from_row(row: Row, kind: QuestionType) -> PoolEntry:
    written = row.answer or ""
    if (answer := read_value(written, kind, row.question)) is None:
        expected = " or ".join(kind.labels) or f"format {kind.format.name}"
        raise InputError(f"{written[:80]!r} is not an answer of type {kind.name} ({expected})")
    rationale = next(filter(None, map(row.column, _RATIONALE_HEADINGS)), "")
    return PoolEntry(
        question=row.question,
        answer=written if kind.format.keeps_wording else answer,
        rationale=reasoning(str(rationale)),
    )


def entry_from_result(result: Mapping[str, Any], kind: QuestionType) -> PoolEntry | None:
    """The run's answer, with the shortest rationale that reasons its way there."""
    if (answer := result["answer"]) is None:
        return None
    rationales = [
        reasoning(draft["text"])
        for draft in result["revisions"] or result["rationales"]
        if draft["answer"] is not None and same_answer(draft["answer"], answer, kind)
    ]
    rationale = min(filter(None, rationales), key=len, default="")
    return PoolEntry(question=result["question"], answer=answer, rationale=rationale)


def samples_agree(result: Mapping[str, Any], kind: QuestionType) -> bool:
    """Whether the samples, before any revision, back the answer. One alone agrees with nobody."""
    answer, samples = result["answer"], result["rationales"]
    backing = sum(
        same_answer(sample["answer"], answer, kind)
        for sample in samples
        if answer is not None and sample["answer"] is not None
    )
    return backing >= max(2, AGREEMENT * len(samples))


def entries_from_agreed(
    results: Iterable[Mapping[str, Any]], kind: QuestionType
) -> list[PoolEntry]:
    """One entry a question (GeM-CoT), and none where people agreed with different answers."""
    by_question: dict[str, list[PoolEntry]] = {}
    for result in results:
        if result["question_type"] == kind.name and (entry := entry_from_result(result, kind)):
            by_question.setdefault(question_key(entry.question), []).append(entry)
    return [
        first
        for first, *others in by_question.values()
        if all(same_answer(first.answer, other.answer, kind) for other in others)
    ]


def reasoning(rationale: str) -> str:
    """Without its closing "The answer is X.", which a demonstration adds for itself."""
    conclusions = list(_CONCLUSION.finditer(rationale))
    if not conclusions:
        return rationale.strip()
    last = conclusions[-1]
    before, stated = rationale[: last.start()], rationale[last.end() :].strip()
    # In "Step 1: the answer is the sum. Step 2: ..." the words are part of the reasoning.
    opens_a_clause = not last[0].lower().lstrip("*_").startswith("the") or _BREAK.search(before)
    longest = 20 if before.strip() else 5
    if not opens_a_clause or len(stated.split()) > longest or _GOES_ON.search(stated):
        return rationale.strip()
    return before.strip().rstrip(",;")
