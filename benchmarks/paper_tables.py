"""Measures the paper's Tables 1, 2 and 4, and preset `auto` on the same questions.

    python -m benchmarks.paper_tables --data FOLDER --source WIKI_URL   # stop at any time
    python -m benchmarks.paper_tables --table

Its only state is benchmarks/results/, so the same command goes on from another clone.
Under --replies, a call that two methods share is made once, and the times mean nothing.
"""

import asyncio
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from aurora_cot.cli import running, terminal
from aurora_cot.core.errors import AuroraError, InputError, ModelError
from aurora_cot.core.state import Question
from aurora_cot.evaluation.datasets import read_examples
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.methods import Method, parse_method
from aurora_cot.evaluation.splits import Split, select
from aurora_cot.graph.setup import Setup
from benchmarks.kept_replies import kept_in
from benchmarks.paper_layout import ARC, TABLE_2, TASKS, tables
from benchmarks.paper_results import FOLDER, Results, recipe, row_of

FULL = 50
_SIX, _ARC = dict.fromkeys(TASKS, FULL), {ARC: FULL}
# How many questions of each task a method answers, when the limit is FULL.
SHARES = TABLE_2 | {
    "zero-shot": _SIX | _ARC,
    "zero-shot-cot": _SIX | _ARC,
    "paper": _SIX | _ARC,
    "maths-demonstrations": _ARC,
    "self-consistency": _ARC,
    "auto": _SIX | _ARC,
}
FILES = {task: details.file for task, details in TASKS.items()} | {ARC: "arc_challenge.jsonl"}
MAX_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class Job:
    method: Method
    dataset: str
    example: Example


def rounds(
    methods: Sequence[Method], questions: Mapping[str, Sequence[Example]], limit: int, size: int
) -> Iterator[Job]:
    """Every task and method keeps pace, so that a run cut off leaves a balanced table."""
    for start in range(0, limit, size):
        for dataset, examples in questions.items():
            for method in methods:
                share = SHARES[method.name].get(dataset, 0)
                low, high = (min(end, limit) * share // FULL for end in (start, start + size))
                yield from (Job(method, dataset, example) for example in examples[low:high])


async def work(
    setup: Setup, jobs: list[Job], results: Mapping[str, Results], lanes: int, traces: Path | None
) -> None:
    graph = setup.graph()
    await setup.deps().model.start()
    waiting, failures = enumerate(jobs, 1), 0

    async def lane() -> None:
        nonlocal failures
        for count, job in waiting:
            try:
                asked = Question(question=job.example.question)
                result = await graph.ainvoke(asked, context=job.method.settings)
                failures = 0
            except ModelError:
                raise
            except Exception as error:
                result, failures = {"error": repr(error)}, failures + 1
                if failures >= MAX_FAILURES_IN_A_ROW:
                    raise AuroraError(f"{failures} questions in a row failed: {error}") from error
            scored, saved = row_of(job.example, result), results[job.method.label]
            if traces:
                trace = {"dataset": job.dataset, "row": scored.row, "gold": job.example.gold}
                trace |= {"right": scored.right, "method": job.method.label, **result}
                with (traces / saved.path.name).open("a", encoding="utf-8") as file:
                    file.write(json.dumps(trace) + "\n")
            saved.add(job.dataset, scored)
            verdict = result.get("error") or ("right" if scored.right else "wrong")
            terminal.say(
                f"{count}/{len(jobs)} {job.dataset} {scored.row} {job.method.label}: {verdict}, "
                f"{scored.seconds or 0:.0f} s{', degraded' if scored.degraded else ''}"
            )

    await asyncio.gather(*(lane() for _ in range(lanes)))


def questions_of(
    data: Path, names: Iterable[str], split: Split, limit: int, pool: set[str]
) -> dict[str, list[Example]]:
    questions = {}
    for name in names:
        chosen = select(read_examples(data / FILES[name]), split, limit=limit, pool=pool)
        if chosen.in_pool:
            terminal.say(f"{name}: left out {chosen.in_pool} questions that are in a pool.")
        questions[name] = chosen.examples
    return questions


_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--table", is_flag=True, help="Print the tables so far, with no model.")
@click.option("--data", type=_FOLDER, help="The folder of the publishers' files.")
@click.option("--model", default="local")
@click.option("--base-url")
@click.option("--source", "sources", multiple=True, help="A MediaWiki URL; repeatable.")
@click.option("--methods", multiple=True, default=list(SHARES), help="As for aurora eval.")
@click.option("--tasks", multiple=True, type=click.Choice(list(FILES)), default=list(FILES))
@click.option("--split", type=click.Choice(["report", "tune"]), default="report")
@click.option("--limit", type=click.IntRange(1), default=FULL, help="Questions a task.")
@click.option("--round", "size", type=click.IntRange(1), default=10, help="Questions in a turn.")
@click.option("--concurrency", type=click.IntRange(1), default=1)
@click.option("--note", default="", help="The hardware and server, recorded beside the rows.")
@click.option("--redo-degraded", is_flag=True, help="Ask again where a call or source was lost.")
@click.option(
    "--on-change",
    type=click.Choice(["stop", "restart", "keep"]),
    default="stop",
    help="If a method's recipe has changed: set its rows aside, or keep them and say so.",
)
@click.option("--results", "folder", type=_FOLDER, default=FOLDER)
@click.option("--traces", type=_FOLDER, help="Where to put full results, outside the project.")
@click.option("--replies", type=click.Path(dir_okay=False, path_type=Path), help="A file to keep.")
def main(table: bool, folder: Path, split: Split, replies: Path | None, **flags: Any) -> None:
    try:
        with terminal.attached(debug=False), kept_in(replies) if replies else nullcontext():
            if not table:
                _measure(folder, split, **flags)
            click.echo(tables(Results.all_in(folder, split)))
    except AuroraError as error:
        raise click.ClickException(str(error)) from error


def _measure(
    folder: Path,
    split: Split,
    data: Path | None,
    model: str,
    base_url: str | None,
    sources: tuple[str, ...],
    methods: tuple[str, ...],
    tasks: tuple[str, ...],
    limit: int,
    size: int,
    concurrency: int,
    note: str,
    redo_degraded: bool,
    on_change: str,
    traces: Path | None,
) -> None:
    if data is None:
        raise InputError("Name the folder of benchmark files with --data, or pass --table.")
    if traces:
        if traces.resolve().is_relative_to(Path(__file__).resolve().parents[1]):
            raise InputError("Traces hold the benchmarks' text; put --traces outside the project.")
        traces.mkdir(parents=True, exist_ok=True)
    # A comma parts two methods, unless a setting follows it.
    listed = [text for each in methods for text in re.split(r",(?![\w-]+=)", each)]
    chosen = list({method.label: method for method in map(parse_method, listed)}.values())
    if unplanned := [method.name for method in chosen if method.name not in SHARES]:
        raise InputError(f"No table has {unplanned[0]}; choose from: {', '.join(SHARES)}.")
    if not sources and any(method.settings.evidence != "never" for method in chosen):
        raise InputError("Name the wiki with --source URL, or do without one by --source none.")
    setup = Setup(model=model, base_url=base_url, sources=sources)
    questions = questions_of(data, tasks, split, limit, setup.deps().demos.pool_questions())
    results = {method.label: Results.of(folder, split, method.label) for method in chosen}
    circumstances = {"concurrency": concurrency, "note": note}
    for method in chosen:
        results[method.label].begin(recipe(setup, method), circumstances, on_change)
    jobs = [
        job
        for job in rounds(chosen, questions, limit, size)
        if not results[job.method.label].has(job.dataset, job.example.number, redo_degraded)
    ]
    if jobs:
        running.run(work(setup, jobs, results, concurrency, traces))


if __name__ == "__main__":
    main()
