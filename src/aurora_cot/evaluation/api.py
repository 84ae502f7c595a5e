"""`evaluate` and `calibrate`, for any graph that `build_graph` made."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from aurora_cot.batch.job import Job, unattended
from aurora_cot.batch.runner import Runner
from aurora_cot.confidence.thresholds import PROBABILITY
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.evaluation import fitting, report
from aurora_cot.evaluation.datasets import examples_from, read_examples
from aurora_cot.evaluation.evaluate import plan_run, run_methods
from aurora_cot.evaluation.graders import GraderChoice, grader_of
from aurora_cot.evaluation.grading import is_right
from aurora_cot.evaluation.measures import Comparison, Measures
from aurora_cot.evaluation.methods import Method, method_of, parse_method
from aurora_cot.evaluation.publishers import read_canary
from aurora_cot.evaluation.saved import Manifest, Sample, SavedRun, open_run
from aurora_cot.evaluation.scorecard import Scorecard, score
from aurora_cot.graph.builder import Graph, dependencies_of
from aurora_cot.planning.question_types import find_type
from aurora_cot.runtime.concurrency import run_blocking
from aurora_cot.tables import rows_of

FilePath = str | os.PathLike[str]
Examples = FilePath | Iterable[Mapping[str, Any]]


@dataclass(frozen=True)
class Evaluation:
    """How a graph did. As text it is one sentence."""

    accuracy: float
    results: list[dict[str, Any]] = field(repr=False)
    """The graph's result for each example, with its `row`, its `gold` and whether it is `right`."""
    _card: Scorecard = field(repr=False)

    @property
    def methods(self) -> Mapping[str, Measures]:
        """Every figure, by method. The graph's own comes last."""
        return self._card.methods

    @property
    def comparisons(self) -> Sequence[Comparison]:
        return self._card.comparisons

    def write_report(self, path: FilePath) -> None:
        """Write the HTML report."""
        report.write_report(self._card, Path(path))

    def __str__(self) -> str:
        return report.headline(self._card)


def evaluate(
    graph: Graph,
    examples: Examples,
    *,
    against: Sequence[str] = (),
    grader: GraderChoice | None = None,
    question_type: str | None = None,
    concurrency: int | None = None,
    folder: FilePath | None = None,
) -> Evaluation:
    """Measure a graph on questions whose answers are known. It may be called in an event loop.

    Args:
        graph: From `build_graph`. It does not pause, and its checkpointer is left alone.
        examples: A file as `aurora eval` takes it, or dicts with its columns: `question`, `answer`
            and, if you like, `question_type`, `question_documents` and `answer_instructions`.
        against: Methods to compare with, on the graph's model and sources, such as "plain".
        grader: Says whether an answer is right, in place of the built-in rules: a function of
            the question, the gold answer and the answer, or a chat model or its name.
        question_type: The type of every question, in place of identification.
        concurrency: How many questions are asked at once.
        folder: Where to save the run. The same call then goes on from there.
    """
    job, manifest = _prepare(graph, examples, question_type)
    grade = grader_of(grader)
    own = method_of(job.settings)
    names = [against] if isinstance(against, str) else against
    others = {method.label: method for method in map(parse_method, names)}
    others.pop(own.label, None)
    with _asked(manifest, [*others.values(), own], job, concurrency, folder) as run:
        card = score([run], labels=[*others, own.label], grader=grade)
        results = [
            result | {"gold": example.gold, "right": is_right(example, result, grade)}
            for example, result in run.results(own.label)
        ]
    return Evaluation(fmean(bool(each["right"]) for each in results), results, card)


def calibrate(
    graph: Graph,
    examples: Examples,
    *,
    max_error: float | None = None,
    probability: float = PROBABILITY,
    grader: GraderChoice | None = None,
    question_type: str | None = None,
    concurrency: int | None = None,
    folder: FilePath | None = None,
) -> fitting.Calibration:
    """Fit a graph's confidence to labelled questions, and store the fit for its later answers.

    With `max_error`, also find the `min_confidence` at which at most that share of the answers
    given is wrong, with the given `probability`. The other arguments are those of `evaluate`.
    No question is escalated, so the threshold may serve as `escalate_below` too.
    """
    limit = None if max_error is None else fitting.Limit(max_error, probability)
    job, manifest = _prepare(graph, examples, question_type)
    grade = grader_of(grader)
    fitting.check_can_calibrate(manifest.sample, len(manifest.examples), limit)
    own = method_of(job.settings.model_copy(update={"min_confidence": 0}))
    with _asked(manifest, [own], job.unescalated(), concurrency, folder) as run:
        return fitting.calibrate([run], limit, labels=[own.label], grader=grade)[own.label]


def _prepare(graph: Graph, examples: Examples, question_type: str | None) -> tuple[Job, Manifest]:
    deps = dependencies_of(graph)
    if question_type is not None:
        find_type(question_type, deps.types)
    if isinstance(examples, str | os.PathLike):
        path = Path(examples)
        read = read_examples(path, None, deps.types, question_type)
        sample = Sample(dataset=path.name, canary=read_canary(path))
    else:
        sample = Sample(dataset="The list of examples")
        read = examples_from(rows_of(examples), "the examples", deps.types, question_type)
    return Job(graph, unattended(deps.settings), question_type), plan_run(read, sample, deps)


@contextmanager
def _asked(
    manifest: Manifest,
    methods: Sequence[Method],
    job: Job,
    concurrency: int | None,
    folder: FilePath | None,
) -> Iterator[SavedRun]:
    if concurrency is not None and concurrency < 1:
        raise InputError(f"concurrency must be at least 1, not {concurrency}.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_run(Path(folder or scratch), manifest, overwrite=False) as run,
    ):
        for label, summary in run_blocking(
            run_methods(run, methods, job, Runner(concurrency))
        ).items():
            if summary.stopped:
                raise AuroraError(summary.stopped)
            if not summary.done:
                _, first = next(run.results(label))
                raise AuroraError(f"Every question failed. {first['error']}")
        yield run
