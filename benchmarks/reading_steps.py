"""What each step adds to answers from documents, replayed from saved runs. No model is used.

    python -m benchmarks.reading_steps RUN...

A run is a folder that `benchmarks.against_plain reading` or `aurora eval` saved, with the methods
`plain` and `auto`. Each row is about the same questions and the same samples.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from aurora_cot.core.errors import AuroraError
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.grading import found_evidence, is_right
from aurora_cot.evaluation.saved import Result, SavedRun


class Pair(NamedTuple):
    example: Example
    plain: Result
    ours: Result


def pairs(run: SavedRun, method: str) -> list[Pair]:
    """The questions that both methods got through."""
    plain = {example.number: result for example, result in run.results("plain")}
    both = [Pair(e, plain[e.number], ours) for e, ours in run.results(method) if e.number in plain]
    return [pair for pair in both if "error" not in pair.plain | pair.ours]


def _found_by(pair: Pair, kinds: Container[str]) -> bool | None:
    knowledge = pair.ours["knowledge"]
    numbers = {n for hop in knowledge["hops"] if hop["kind"] in kinds for n in hop["passages"]}
    passages = [passage for passage in knowledge["passages"] if passage["number"] in numbers]
    return found_evidence(pair.example, {"knowledge": {"passages": passages}})


def _right_with(pair: Pair, answers: Iterator[str | None]) -> bool:
    answer = next(answers, None)
    if answer == pair.ours["answer"]:
        return is_right(pair.example, pair.ours)
    return is_right(pair.example, pair.ours | {"answer": answer, "answer_value": None})


def _if_calculated(pair: Pair, result: Result) -> bool | None:
    return is_right(pair.example, result) if "calculation" in pair.ours["knowledge"] else None


# None leaves a question out of a row.
ROWS: dict[str, Callable[[Pair], bool | None]] = {
    "all pages found: one search": lambda p: found_evidence(p.example, p.plain),
    "with names followed": lambda p: _found_by(p, ("search", "whole", "names")),
    "with searches for what is missing": lambda p: found_evidence(p.example, p.ours),
    "right: the plain call": lambda p: is_right(p.example, p.plain),
    "one sample, after the research": lambda p: _right_with(
        p, (each["answer"] for each in p.ours["rationales"])
    ),
    "the vote": lambda p: _right_with(p, iter(p.ours["votes"])),
    "after the check": lambda p: is_right(p.example, p.ours),
    "where a program calculated: the plain call": lambda p: _if_calculated(p, p.plain),
    "ours": lambda p: _if_calculated(p, p.ours),
}


def table(runs: Sequence[SavedRun], method: str) -> Iterator[str]:
    columns = [pairs(run, method) for run in runs]
    yield f"| | {' | '.join(run.manifest.sample.dataset for run in runs)} |"
    yield "| --- " * (len(runs) + 1) + "|"
    for name, holds in ROWS.items():
        marks = ([mark for mark in map(holds, column) if mark is not None] for column in columns)
        cells = (f"{sum(each)} of {len(each)}" if each else "" for each in marks)
        yield f"| {name} | {' | '.join(cells)} |"


@click.command(help=__doc__)
@click.argument("runs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--method", default="auto", help="Ours, as the run labels it.")
def main(runs: Sequence[Path], method: str) -> None:
    try:
        click.echo("\n".join(table([SavedRun.load(run) for run in runs], method)))
    except AuroraError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
