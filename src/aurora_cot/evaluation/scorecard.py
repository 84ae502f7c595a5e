"""Saved runs, scored: what the terminal table, the JSON and the HTML report all show."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from aurora_cot.batch.identity import SOURCES
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.graders import Grader
from aurora_cot.evaluation.grading import cases
from aurora_cot.evaluation.measures import Comparison, Measures, Outcome, compare, measure, outcome
from aurora_cot.evaluation.rereading import reread
from aurora_cot.evaluation.saved import Result, Sample, SavedRun
from aurora_cot.knowledge.documents import folder_digest

VERSION = 1


class _Row(NamedTuple):
    example: Example
    result: Result
    outcome: Outcome


class MethodCard(Measures):
    sample: Sample
    setup: dict[str, Any]
    changed: list[str]
    left: int
    """Questions not asked yet. They are in no figure."""
    wrong: list[tuple[Example, Result]] = Field(exclude=True)
    marks: dict[str, bool] = Field(exclude=True)


class Scorecard(BaseModel):
    version: int = VERSION
    reread: bool
    grader: str | None = None
    methods: dict[str, MethodCard]
    comparisons: list[Comparison]
    warnings: list[str] = []
    max_error: float | None = Field(default=None, exclude=True)
    calibrations: list[str] = Field(default=[], exclude=True)
    """An error limit that was asked for, and in words what calibrating found."""

    @property
    def samples(self) -> list[Sample]:
        return list({repr(card.sample): card.sample for card in self.methods.values()}.values())


def score(
    runs: Sequence[SavedRun],
    *,
    read_again: bool = False,
    labels: Collection[str] | None = None,
    grader: Grader | None = None,
) -> Scorecard:
    names = [run.folder.resolve().name for run in runs]
    if len(set(names)) < len(names):
        names = [str(run.folder) for run in runs]
    methods = {
        f"{name}/{label}" if len(runs) > 1 else label: (run, label, rows)
        for name, run in zip(names, runs, strict=True)
        for label in labels or run.manifest.methods
        if (rows := _scored(run, label, read_again, grader))
    }
    # Methods may give one question different types. For all of them it counts under one: the
    # last that a method identified, if any did.
    by_choice = sorted(methods.values(), key=lambda m: not m[0].manifest.methods[m[1]].get("type"))
    types = {
        key: row.outcome.question_type
        for _, _, rows in by_choice
        for key, row in rows.items()
        if row.outcome.question_type
    }
    cards = {name: _card(*method, types) for name, method in methods.items()}
    comparisons = compare({label: card.marks for label, card in cards.items()})
    warnings = [*_changed_sources(cards), *_changed_recipes(cards)]
    return Scorecard(
        reread=read_again,
        grader=grader.name if grader else None,
        methods=cards,
        comparisons=comparisons,
        warnings=warnings,
    )


def _changed_sources(cards: dict[str, MethodCard]) -> Iterator[str]:
    read = [(label, card.setup.get("documents", {})) for label, card in cards.items()]
    for root in dict.fromkeys(root for _, digests in read for root in digests):
        try:
            now = folder_digest(Path(root))
        except AuroraError:  # as when a run is scored on another machine
            continue
        if stale := [label for label, digests in read if digests.get(root, now) != now]:
            yield (
                f"The sources changed: {root} is not as it was when {', '.join(stale)} began, so "
                "these figures may be out of date. To ask again, pass --overwrite."
            )


def _changed_recipes(cards: dict[str, MethodCard]) -> Iterator[str]:
    for label, card in cards.items():
        if changed := [name for name in card.changed if name != SOURCES]:
            yield (
                f"Since {label} was begun, these have changed: {', '.join(changed)}. Its figures "
                "include the earlier answers. To ask again, pass --overwrite."
            )


def _scored(run: SavedRun, label: str, read_again: bool, grader: Grader | None) -> dict[str, _Row]:
    """By the question's text, since another run may have taken it from another file or row."""
    if grader:
        asked = (cases(example, result.get("answer")) for example, result in run.results(label))
        grader.prepare(chain.from_iterable(asked), run.folder)
    rows = {}
    seen: Counter[str] = Counter()
    for example, result in run.results(label):
        try:
            result = reread(result, run.manifest.types) if read_again else result
            scored = outcome(example, result, grader)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"Row {example.number} of {run.output(label)} is damaged; restore the file."
            ) from error
        result.pop("demonstrations", None)  # long, and the same for a whole type
        seen[example.question] += 1
        key = f"{seen[example.question]} {example.question}"
        rows[key] = _Row(example, {} if scored.right else result, scored)
    return rows


def _card(run: SavedRun, label: str, rows: dict[str, _Row], types: dict[str, str]) -> MethodCard:
    return MethodCard(
        **dict(measure([row.outcome for row in rows.values()], list(map(types.get, rows)))),
        sample=run.manifest.sample,
        setup=run.manifest.methods[label],
        changed=run.changed(label),
        left=len(run.manifest.examples) - len(rows),
        wrong=[(row.example, row.result) for row in rows.values() if not row.outcome.right],
        marks={key: row.outcome.right for key, row in rows.items()},
    )
