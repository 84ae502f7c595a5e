"""Saved runs, scored: what the terminal table, the JSON and the HTML report all show."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from aurora_cot.batch.identity import SOURCES
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.measures import Comparison, Measures, compare, measure
from aurora_cot.evaluation.outcomes import outcome
from aurora_cot.evaluation.rereading import reread
from aurora_cot.evaluation.saved import Result, Sample, SavedRun
from aurora_cot.knowledge.documents import folder_digest

VERSION = 1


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
    runs: Sequence[SavedRun], *, read_again: bool = False, labels: Collection[str] | None = None
) -> Scorecard:
    names = [run.folder.resolve().name for run in runs]
    if len(set(names)) < len(names):
        names = [str(run.folder) for run in runs]
    cards = {
        f"{name}/{label}" if len(runs) > 1 else label: card
        for name, run in zip(names, runs, strict=True)
        for label in labels or run.manifest.methods
        if (card := _card(run, label, read_again)).accuracy
    }
    comparisons = compare({label: card.marks for label, card in cards.items()})
    warnings = [*_changed_sources(cards), *_changed_recipes(cards)]
    return Scorecard(reread=read_again, methods=cards, comparisons=comparisons, warnings=warnings)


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


def _card(run: SavedRun, label: str, read_again: bool) -> MethodCard:
    outcomes, wrong, marks = [], [], {}
    seen: Counter[str] = Counter()
    in_flight = 0.0
    for example, result in run.results(label):
        try:
            result = reread(result, run.manifest.types) if read_again else result
            outcomes.append(scored := outcome(example, result))
            in_flight += result.get("usage", {}).get("seconds", 0)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"Row {example.number} of {run.output(label)} is damaged; restore the file."
            ) from error
        # By text, since another run may have taken the question from another file or row.
        seen[example.question] += 1
        marks[f"{seen[example.question]} {example.question}"] = scored.right
        if not scored.right:
            result.pop("demonstrations", None)  # long, and the same for a whole type
            wrong.append((example, result))
    measures = measure(outcomes)
    if timed := run.manifest.times.get(label):
        # Less the share of their time that the questions spent on building demonstrations.
        share = sum(each.seconds or 0 for each in outcomes) / in_flight if in_flight else 1
        measures.cost.batch_seconds = share * timed[1] / timed[0]
    return MethodCard(
        **dict(measures),
        sample=run.manifest.sample,
        setup=run.manifest.methods[label],
        changed=run.changed(label),
        left=len(run.manifest.examples) - len(outcomes),
        wrong=wrong,
        marks=marks,
    )
