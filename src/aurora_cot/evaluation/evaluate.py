"""Chooses a run's questions, and asks them by each method as one resumable batch a method."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from aurora_cot.batch.job import Job
from aurora_cot.batch.run import Summary
from aurora_cot.batch.runner import Runner
from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.methods import Method
from aurora_cot.evaluation.saved import Manifest, Sample, SavedRun
from aurora_cot.evaluation.splits import select
from aurora_cot.nodes.run import Dependencies
from aurora_cot.tables import Row


def plan_run(examples: Sequence[Example], sample: Sample, deps: Dependencies) -> Manifest:
    """The sample's share of the examples, without those that a pool could show to the model."""
    pool = deps.demos.pool_questions()
    chosen = select(examples, sample.split, limit=sample.limit, seed=sample.seed, pool=pool)
    if not chosen.examples:
        why = f"none falls in the {sample.split} split" if examples else "it is empty"
        why = "every one is in a pool" if chosen.in_pool else why
        raise InputError(f"{sample.dataset} leaves no question to ask: {why}; add others.")
    sample = sample.model_copy(update={"in_pool": chosen.in_pool})
    return Manifest(sample=sample, types=dict(deps.types), examples=chosen.examples)


async def run_methods(
    run: SavedRun, methods: Sequence[Method], job: Job, runner: Runner
) -> dict[str, Summary]:
    """How each method's batch stands. A fault that stops one, such as a bad key, stops the rest."""
    given = job.documents or any(example.documents for example in run.manifest.examples)
    job = replace(job, rows_have_documents=bool(given))
    if runner.overwrite:  # all at once, or a stop would leave the later methods' old answers
        run.discard([method.label for method in methods])
    summaries = {}
    for method in methods:
        label, kind = method.label, job.question_type or method.question_type
        told = partial(method.instructions, sources=bool(given or job.deps.sources.has_own))
        rows = [_row(e, e.instructions and told(e.instructions)) for e in run.manifest.examples]
        varied = replace(
            job, settings=method.settings, question_type=kind, instructions=told(job.instructions)
        )
        if method.is_baseline:
            varied = varied.unescalated()
        identity = await runner.describe(varied)
        run.record(label, identity)
        summaries[label] = summary = await runner.run(
            rows.copy,
            run.output(label),
            varied,
            identity=identity,
            description=label,
            may_grow=True,
        )
        run.note(label, summary)
        if summary.stopped and not summary.over_budget:
            break
    return summaries


def _row(example: Example, instructions: str | None) -> Row:
    """No gold answer and no type of the dataset's: the graph sees what a user would have given."""
    given = {"question_documents": example.documents, "answer_instructions": instructions}
    return Row(example.number, example.question, columns={k: v for k, v in given.items() if v})
