"""Saved runs' answers, each with the confidence that a fit which never saw it would give."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aurora_cot.confidence import calibration
from aurora_cot.confidence.fits import Confidence, Fit
from aurora_cot.confidence.learning import fit_results
from aurora_cot.confidence.signals import Signals, signals_of
from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.grading import is_right
from aurora_cot.evaluation.saved import MANIFEST, Result, SavedRun
from aurora_cot.evaluation.splits import text_key
from aurora_cot.graph.setup import Setup
from aurora_cot.models import embedder
from aurora_cot.models.embedded import openvino_weights
from aurora_cot.models.embedded.names import DEFAULT
from aurora_cot.nodes.fingerprint import fingerprint
from aurora_cot.nodes.run import Inquiry

FOLDS = 10


class Answer(NamedTuple):
    kind: str
    """Its dataset."""
    result: Result
    signals: Signals
    right: bool


def measured_build() -> str:
    """The weights of `local` on which the shipped fit is made. Other builds answer otherwise."""
    assert DEFAULT.publisher
    return openvino_weights.folder_of(DEFAULT.publisher).name


def default_recipes() -> dict[str, str]:
    """For each built-in type with no sources, its recipe on that build."""
    deps = Setup(model="local").deps()
    deps.model.weights = measured_build()
    return {name: fingerprint(Inquiry.of_type(name, deps)) for name in deps.types}


class Study:
    """One model's answers to labelled questions."""

    def __init__(self, answers: Sequence[Answer], model: str, asked: int) -> None:
        self.answers, self.model, self.asked = answers, model, asked
        self._vector = cache(lambda text: embedder.embed([text])[0])
        self._defaults = set(default_recipes().values())

    @classmethod
    def load(cls, folders: Iterable[Path], method: str) -> "Study":
        manifests = sorted({path for folder in folders for path in folder.rglob(MANIFEST)})
        runs = [SavedRun.load(path.parent) for path in manifests]
        runs = [run for run in runs if method in run.manifest.methods]
        models = {run.manifest.methods[method].get("model", "a server") for run in runs}
        if len(models) != 1:
            raise InputError(f"That takes runs of {method} on one model, not on {len(models)}.")
        # A question that two runs asked must not be fitted in one and tested in the other.
        asked = {
            text_key(example.question): (run.manifest.sample.dataset, example, result)
            for run in runs
            for example, result in run.results(method)
            if "error" not in result
        }
        answers = [
            Answer(kind, result, signals, is_right(example, result))
            for kind, example, result in asked.values()
            if result["answer"] is not None and (signals := signals_of(result))
        ]
        return cls(answers, models.pop(), len(asked))

    def would_ship(self, answer: Answer) -> bool:
        """A fit on a folder is of no use elsewhere. Another model's fits are all taken to ship."""
        return self.model != "local" or answer.result["recipe"] in self._defaults

    def fits(self, answers: Collection[Answer]) -> list[Fit]:
        return fit_results([(a.result, a.right) for a in answers], self.model, self._embed)

    def held_out(
        self, *, by_kind: bool = False, fitted_to: Callable[[Answer], bool] | None = None
    ) -> list[Confidence]:
        """By fits that leave out the answer's whole kind, or the tenth that it is in."""
        wanted = fitted_to or self.would_ship
        # A tenth with more than its share of right answers would be scored by a gloomier fit.
        strata = [(a.result["question_type"], a.kind, a.right) for a in self.answers]
        places = np.argsort(sorted(range(len(strata)), key=strata.__getitem__)).tolist()
        dealt = zip(self.answers, places, strict=True)
        parts = [(a.kind if by_kind else place % FOLDS, a) for a, place in dealt]
        log = logging.getLogger("aurora_cot")
        level = log.level
        log.setLevel(logging.ERROR)  # each fit would name its small types
        try:
            fits = {
                left_out: self.fits([a for part, a in parts if part != left_out and wanted(a)])
                for left_out in dict(parts)
            }
        finally:
            log.setLevel(level)
        return [calibration.rescore(a.result, self.model, self._embed, fits[p]) for p, a in parts]

    def _embed(self, texts: Sequence[str]) -> embedder.Vectors:
        return np.stack([self._vector(text) for text in texts])
