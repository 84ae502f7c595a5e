"""Measures what `escalate_to` gains, with GPT-4.1's recorded replies as the stronger model.

    python -m benchmarks.replay_escalation gpt41.jsonl --runs FOLDER    # stop at any time

Our model answers some of the recorded questions, in a saved run for each set, from which the same
command goes on. Each doubtful answer is then replaced by the recorded one. An answer's
confidence is its raw score, or what the shipped fit would give had it never seen that answer; any
other runs in the folder help to make that fit.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import click

from aurora_cot import AuroraError, Settings, evaluate
from aurora_cot.answers import read_answer
from aurora_cot.confidence.signals import raw_confidence, signals_of
from aurora_cot.evaluation.splits import split_of, text_key
from aurora_cot.graph.builder import Graph
from aurora_cot.graph.setup import Setup
from aurora_cot.planning.question_types import find_type
from benchmarks.answer_reader import is_right, read_rows
from benchmarks.held_out import Study
from benchmarks.replay_confidence import table

SETS = ("commonsenseqa", "arc_challenge", "strategyqa")


class Pair(NamedTuple):
    question: str
    raw: float
    ours: bool
    stronger: bool


def recorded(file: Path, dataset: str, split: str) -> list[dict[str, Any]]:
    """Of a question's replies, the one that reasons, as an escalated call is asked to."""
    longest: dict[str, dict[str, Any]] = {}
    for row in read_rows(file):
        if row["dataset"] == dataset and split_of(row["question"]) == split:
            both = row, longest.get(row["question"], row)
            longest[row["question"]] = max(both, key=lambda each: len(each["completion"]))
    return list(longest.values())


def paired(graph: Graph, rows: Sequence[dict[str, Any]], out: Path) -> list[Pair]:
    asked = out.with_suffix(".jsonl")
    out.parent.mkdir(parents=True, exist_ok=True)
    kept = (
        {key: row[key] for key in ("question", "answer", "canary") if key in row} for row in rows
    )
    asked.write_text("".join(f"{json.dumps(row)}\n" for row in kept), encoding="utf-8")
    pairs = []
    for result in evaluate(graph, asked, folder=out).results:
        row = rows[result["row"] - 1]
        theirs = read_answer(row["completion"], find_type(row["question_type"]), row["question"])
        signals = signals_of(result) if result.get("answer") is not None else {}
        raw = raw_confidence(signals) if signals else 0.0
        pairs.append(Pair(text_key(row["question"]), raw, result["right"], is_right(theirs, row)))
    return pairs


def report(pairs: Sequence[Pair], study: Study) -> str:
    scored = zip(study.answers, study.held_out(), strict=True)
    fitted = {text_key(answer.result["question"]): now.value for answer, now in scored}
    ways = {
        "raw": [pair.raw for pair in pairs],
        "shipped, held out": [fitted.get(pair.question, pair.raw) for pair in pairs],
    }
    rows = [[way, *row] for way, values in ways.items() for row in _outcomes(pairs, values)]
    headings = "confidence", "sending", "escalate_below", "sent", "right", "share of the gain"
    return (
        f"Of {len(pairs)} questions, we get {sum(p.ours for p in pairs)} right and GPT-4.1 "
        f"{sum(p.stronger for p in pairs)}. Sending a share at random wins that share of the gain."
        f"\n\n{table(headings, rows)}"
    )


def _outcomes(pairs: Sequence[Pair], values: Sequence[float]) -> Iterator[list[str]]:
    ours, stronger = fmean(p.ours for p in pairs), fmean(p.stronger for p in pairs)
    ranked = sorted(values)
    thresholds = {
        "the default": Settings().escalate_below,
        **{f"at most {share:.0%}": ranked[int(share * len(pairs))] for share in (0.2, 0.4, 0.6)},
    }
    for name, below in thresholds.items():
        sent = [value < below for value in values]
        right = fmean(p.stronger if goes else p.ours for p, goes in zip(pairs, sent, strict=True))
        gained = f"{(right - ours) / (stronger - ours):.0%}" if stronger > ours else ""
        yield [name, f"{below:.2f}", f"{fmean(sent):.0%}", f"{right:.0%}", gained]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--runs", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--model", default="local")
@click.option("--base-url")
@click.option("--split", type=click.Choice(["report", "tune"]), default="report")
@click.option("--limit", type=click.IntRange(1), default=30, help="Questions a set.")
def main(file: Path, runs: Path, model: str, base_url: str | None, split: str, limit: int) -> None:
    pairs = []
    try:
        graph = Setup(model=model, base_url=base_url).graph()
        for name in SETS:
            rows = recorded(file, name, split)[:limit]
            pairs += paired(graph, rows, runs / f"{name}-{split}-{limit}")
        click.echo(report(pairs, Study.load([runs], "auto")))
    except AuroraError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
