"""Tests the confidence on saved runs, and makes the fit that ships with the package.

    python -m benchmarks.fit_calibration FOLDER...
    python -m benchmarks.fit_calibration FOLDER... --ship TYPE [--ship TYPE]...

A folder is a run of `aurora eval` or of another benchmark, finished or not, or holds such runs.
Each dataset is one kind of question. No model is asked, and no answer is scored by a fit that saw
it: the fit leaves out either the answer's whole kind, or the tenth of the answers that it is in.
Only runs of the default recipe with no sources are shipped; any other keeps its raw score.

These runs are behind the shipped fit, so a later run on them says nothing about its calibration:

\b
    python -m benchmarks.against_plain questions --data FOLDER --runs RUNS
    aurora eval benchmarks/everyday.csv --split report -o RUNS/everyday

The second's questions are model-written and model-labelled, and keep a type from being fitted on
one benchmark alone. The two commonsense types are fitted on those, ten of BBH, and the 60 that
`replay_escalation gpt41.jsonl --runs RUNS --limit 20` asks. After shipping a type, run
`python -m tests.promises.restamp TYPE`.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from aurora_cot.confidence import calibration
from aurora_cot.confidence.fits import Confidence
from aurora_cot.confidence.signals import SIGNALS, raw_confidence
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.evaluation.stats import reliability
from benchmarks.held_out import Study
from benchmarks.replay_confidence import table

Values, Marks = NDArray[np.float64], NDArray[np.bool_]
Ways = Mapping[str, Sequence[Confidence]]

_DRAWS = 500


def confidences(study: Study) -> Ways:
    """Each answer's, by each way of computing it."""
    answers = study.answers
    ways = {
        "agreement": [Confidence(each.signals["agreement"], False, {}) for each in answers],
        "raw": [Confidence(raw_confidence(each.signals), False, {}) for each in answers],
        "shipped, a tenth left out": study.held_out(),
    }
    if len({each.kind for each in answers}) > 1:
        ways["shipped, the kind left out"] = study.held_out(by_kind=True)
    if not all(map(study.would_ship, answers)):
        ways["a fit for every recipe, a tenth left out"] = study.held_out(fitted_to=lambda _: True)
    return ways


def report(study: Study, ways: Ways) -> str:
    right = np.array([each.right for each in study.answers])
    kinds = np.array([each.kind for each in study.answers])
    values = {way: np.array([each.value for each in scored]) for way, scored in ways.items()}
    signals = {
        f"signal {name}": np.array([each.signals.get(name, np.nan) for each in study.answers])
        for name in list(SIGNALS)[1:]
        if any(name in each.signals for each in study.answers)
    }
    return "\n\n".join(
        [
            f"{study.asked} questions got {len(right)} answers with signals, {right.mean():.0%} of "
            f"them right. {sum(map(study.would_ship, study.answers))} are of a recipe that ships.",
            _ranking(values, right, kinds),
            _by_kind(values | signals, right, kinds),
            _calibration(ways, right, study.asked),
        ]
    ).replace(" nan ", " ")


def _ranking(values: Mapping[str, Values], right: Marks, kinds: NDArray[np.str_]) -> str:
    """Pooled, a confidence gains by telling an easy set from a hard one. Within sets it cannot."""
    resamples = np.random.default_rng(0).integers(len(right), size=(_DRAWS, len(right)))
    base, rows = values["agreement"], {way: [way] for way in values}
    for groups in (np.full(len(right), ""), kinds):
        to_beat = np.array([_auroc(base[s], right[s], groups[s]) for s in resamples])
        for way, value in values.items():
            drawn = np.array([_auroc(value[s], right[s], groups[s]) for s in resamples])
            low, high = np.nanquantile(drawn - to_beat, [0.025, 0.975])
            rows[way] += [f"{_auroc(value, right, groups):.2f}", f"{low:+.2f} to {high:+.2f}"]
    gain = "above agreement (95%)"
    return table(["confidence", "AUROC, pooled", gain, "within sets", gain], list(rows.values()))


def _by_kind(values: Mapping[str, Values], right: Marks, kinds: NDArray[np.str_]) -> str:
    sets = {kind: kinds == kind for kind in dict.fromkeys(kinds)}
    sizes = [f"{kind} ({right[s].sum()} of {s.sum()} right)" for kind, s in sets.items()]
    rows = [
        [way, *(f"{_auroc(value[s], right[s], kinds[s]):.2f}" for s in sets.values())]
        for way, value in values.items()
    ]
    return table(["AUROC within", *sizes], rows)


def _calibration(ways: Ways, right: Marks, asked: int) -> str:
    chance, rows = np.random.default_rng(0), []
    for way, scored in ways.items():
        value = np.array([each.value for each in scored])
        covered = np.array([each.calibrated for each in scored])
        by_luck = fmean(_error(value, chance.random(len(value)) < value) for _ in range(50))
        figures = _error(value, right), by_luck, value.mean()
        among = _error(value[covered], right[covered])
        share = f"{covered.sum()} ({covered.sum() / asked:.0%})"
        rows.append([way, *(f"{figure:.2f}" for figure in figures), share, f"{among:.2f}"])
    headings = "calibration error", "that of a perfect one, by luck", "mean", "questions covered"
    return table(["confidence", *headings, "error among those"], rows)


def _auroc(value: Values, right: Marks, groups: NDArray[np.str_]) -> float:
    """Over the pairs of a right and a wrong answer that share a group and have a value."""
    won = pairs = 0.0
    for group in np.unique(groups):
        members = (groups == group) & ~np.isnan(value)
        marks = right[members]
        won += rankdata(value[members])[marks].sum() - marks.sum() * (marks.sum() + 1) / 2
        pairs += marks.sum() * (~marks).sum()
    return won / pairs if pairs else np.nan


def _error(value: Values, right: Marks) -> float:
    curve = reliability(list(zip(value.tolist(), right.tolist(), strict=True)))
    return curve.error if curve else np.nan


def ship(study: Study, kinds: Collection[str]) -> str:
    """The other types keep the fits that they have."""
    fits = study.fits([each for each in study.answers if study.would_ship(each)])
    fits = [fit for fit in fits if fit.question_type in kinds and study.model == "local"]
    if missing := set(kinds) - {fit.question_type for fit in fits}:
        raise InputError(
            f"Nothing was written: {min(missing)} has too few answers by the model local, with no "
            "sources and with the prompts and default settings of this checkout."
        )
    shipped = calibration.FITS.validate_json(calibration.SHIPPED.read_bytes())
    by_type = {fit.question_type: fit for fit in [*shipped, *fits]}
    calibration.SHIPPED.write_bytes(
        calibration.FITS.dump_json([*by_type.values()], indent=2) + b"\n"
    )
    return "\n".join(map(str, fits))


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--method", default="auto", help="Whose answers, as for aurora eval.")
@click.option(
    "--ship", "kinds", metavar="TYPE", multiple=True, help="Write its fit into the package."
)
def main(folders: Sequence[Path], method: str, kinds: Sequence[str]) -> None:
    try:
        study = Study.load(folders, method)
        if len({each.right for each in study.answers}) < 2:
            raise InputError(f"That takes both right and wrong answers by {method}.")
        click.echo(report(study, confidences(study)))
        if kinds:
            click.echo(f"\n{ship(study, kinds)}")
    except AuroraError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
