"""Fits confidence to what saved runs got right, and finds the threshold for an error limit."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from aurora_cot.confidence import calibration, thresholds
from aurora_cot.confidence.fits import Fit
from aurora_cot.confidence.learning import MIN_ANSWERS, fit_results
from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.graders import Grader
from aurora_cot.evaluation.grading import cases, is_right
from aurora_cot.evaluation.saved import Result, Sample, SavedRun
from aurora_cot.evaluation.splits import text_key
from aurora_cot.models import embedder
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import home

ON_A_SERVER = "A server keeps its own calibration; run --calibrate there, without --server."
ESCALATED = (
    "Calibration is of the first model's answers; leave out --escalate-to, "
    "and afterwards give the threshold as --escalate-below."
)

# A fit takes a third of the examples from the threshold, which must not rest on the same ones.
# It gets them only where the rest is this many times the fewest that the limit needs.
_SPARE = 4


@dataclass(frozen=True)
class Limit:
    max_error: float
    probability: float = thresholds.PROBABILITY

    def __post_init__(self) -> None:
        thresholds.check_limit(self.max_error, self.probability)

    @property
    def fewest(self) -> int:
        return thresholds.fewest_answers(self.max_error, self.probability)

    def __str__(self) -> str:
        return (
            f"at most {100 * self.max_error:g}% wrong, with {100 * self.probability:g}% probability"
        )


@dataclass(frozen=True)
class Calibration:
    """What `calibrate` found. As text it says so in a few sentences."""

    fits: list[Fit] = field(repr=False)
    """Those that were stored."""
    threshold: float | None = None
    """The `min_confidence` that keeps the error limit. None if the examples vouch for none."""
    coverage: float | None = None
    """The share of the examples that is answered at the threshold."""
    error: float | None = None
    """The share of those answers that was wrong."""
    message: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [*map(str, self.fits), self.message]))


class _Labelled(NamedTuple):
    result: Result
    right: bool | None
    """Of the vote's winner. None where no answer would be given at any threshold."""


_Questions = dict[str, _Labelled]
"""By a digest of the question, so that one asked twice is not two pieces of evidence."""


def check_can_calibrate(sample: Sample, questions: int, limit: Limit | None = None) -> None:
    if sample.split == "report":
        raise InputError("The report split is never fitted to; calibrate with --split tune.")
    if limit and questions < limit.fewest:
        raise InputError(
            f"{questions} examples are too few to promise {limit}. That takes {limit.fewest} "
            "even if every answer is right, and as a rule several times as many."
        )
    if not limit and questions < MIN_ANSWERS:
        raise InputError(
            f"Calibrating needs at least {MIN_ANSWERS} questions of a type, "
            f"and this run has {questions} in all; evaluate more."
        )


def check_one_recipe(run: SavedRun, label: str) -> None:
    if changed := run.changed(label):
        raise InputError(
            f"A threshold holds for one recipe, and since {label} was begun these have changed: "
            f"{', '.join(changed)}. Ask again, with --overwrite or in another folder."
        )


def calibrate(
    runs: Sequence[SavedRun],
    limit: Limit | None = None,
    labels: Collection[str] | None = None,
    grader: Grader | None = None,
) -> dict[str, Calibration]:
    """By method. It stores a fit wherever there are enough answers, and names the rest."""
    groups = _labelled(runs, limit, labels, grader)
    found = {
        (label, model): Calibration(_fit(_fitting_share(questions, limit), model))
        for (label, model), questions in groups.items()
    }
    if not limit and not any(each.fits for each in found.values()):
        why = f"no type has {MIN_ANSWERS} answered questions"
        if any(run.changed(label) for run in runs for label in labels or run.manifest.methods):
            why += " under one recipe. Ask again, with --overwrite or in another folder"
        raise InputError(f"Nothing was calibrated: {why}.")
    for fit in (fit for each in found.values() for fit in each.fits):
        calibration.store(fit)
    if limit:
        found = {key: _with_threshold(found[key], groups[key], key[1], limit) for key in found}
    one_model = len({model for _, model in found}) == 1
    return {label if one_model else f"{label} on {m}": each for (label, m), each in found.items()}


def _labelled(
    runs: Sequence[SavedRun],
    limit: Limit | None,
    labels: Collection[str] | None,
    grader: Grader | None,
) -> dict[tuple[str, str], _Questions]:
    total = sum(len(run.manifest.examples) for run in runs)
    groups: dict[tuple[str, str], _Questions] = defaultdict(dict)
    for run in runs:
        check_can_calibrate(run.manifest.sample, total, limit)
        for label in labels or run.manifest.methods:
            if not (model := run.manifest.methods[label].get("model")):
                raise InputError(ON_A_SERVER)
            if "escalate_to" in run.manifest.methods[label]:
                raise InputError(ESCALATED)
            if limit:
                check_one_recipe(run, label)
            if grader:
                asked = (cases(example, _winner(result)) for example, result in run.results(label))
                grader.prepare(chain.from_iterable(asked), run.folder)
            for example, result in run.results(label):
                answer = _winner(result)
                given = answer is not None and result.get("agreement")
                right = is_right(example, result | {"answer": answer}, grader) if given else None
                key = digest([text_key(example.question), example.documents])
                groups[label, model][key] = _Labelled(result, right)
    return groups


def _winner(result: Result) -> str | None:
    """Of the vote, since an answer withheld for its confidence is evidence too."""
    return result.get("answer") or next(iter(result.get("votes") or ()), None)


def _fitting_share(questions: _Questions, limit: Limit | None) -> _Questions:
    if limit is None:
        return questions
    third = {key: each for key, each in questions.items() if int(key, 16) % 3 == 0}
    return third if len(questions) - len(third) >= _SPARE * limit.fewest else {}


def _fit(questions: _Questions, model: str) -> list[Fit]:
    answered = [(result, right) for result, right in questions.values() if right is not None]
    fits = fit_results(answered, model, embedder.embed)
    return [fit.model_copy(update={"seen": sorted(questions)}) for fit in fits]


def _unseen(questions: _Questions, model: str) -> list[_Labelled]:
    """Without those that a stored fit learned from, in this calibration or an earlier one."""
    answered = (result for result, right in questions.values() if right is not None)
    seen = calibration.seen_by((model, each["question_type"], each["recipe"]) for each in answered)
    return [each for key, each in questions.items() if key not in seen]


def _with_threshold(
    fitted: Calibration, questions: _Questions, model: str, limit: Limit
) -> Calibration:
    tests = _unseen(questions, model)
    answers = [
        (calibration.rescore(result, model, embedder.embed).value, right)
        for result, right in tests
        if right is not None
    ]
    threshold = thresholds.choose_threshold(answers, limit.max_error, limit.probability)
    if threshold is None:
        message = f"No threshold promises {limit}. {_why(answers, limit)}"
        if (used := len(questions) - len(tests)) and not fitted.fits:
            message += (
                f" Another {used} cannot test it, since an earlier calibration learned from them; "
                f"add new examples, or delete {home() / 'calibration'}."
            )
        return replace(fitted, message=message)
    given = [right for confidence, right in answers if confidence >= threshold]
    coverage, wrong = len(given) / len(tests), given.count(False)
    message = (
        f"Set min_confidence to {threshold:g} for {limit}. About {coverage:.0%} of such questions "
        f"will be answered: {len(given)} of the {len(tests)} tested were, {wrong} of them wrongly."
    )
    return Calibration(fitted.fits, threshold, coverage, wrong / len(given), message)


def _why(answers: Sequence[tuple[float, bool]], limit: Limit) -> str:
    if len(answers) < limit.fewest:
        return (
            f"The examples are too few: {len(answers)} got an answer, and it takes {limit.fewest}."
        )
    median = sorted(confidence for confidence, _ in answers)[len(answers) // 2]
    surer = [right for confidence, right in answers if confidence >= median]
    seen = f"Of the {len(surer)} surest answers, {surer.count(False)} were wrong"
    if surer.count(False) < limit.max_error * len(surer):
        return f"{seen}. That is within the limit, but the examples are too few to rule out luck."
    return f"{seen}, which is not within the limit; raise it, or try a stronger model."
