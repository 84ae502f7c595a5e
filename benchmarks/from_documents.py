"""Answers from documents beside a plain call that gets five passages and may decline.

    python -m benchmarks.from_documents everyday RESULTS.jsonl
    python -m benchmarks.from_documents reading RESULTS.jsonl --data FOLDER --limit 200

`everyday` is lookups over a folder of mixed files: `marina/` to report on, and the example handbook
to tune on. Both are model-written and model-labelled. `reading` takes HotpotQA, MuSiQue, SQuAD 2.0
and TAT-QA in turn. Each question is asked alone, by both methods, one after the other; with
--concurrency, one method is asked them all and then the other, so that neither waits for the other.
Every result is saved whole, so the same command goes on after a stop; --limit 0 prints the table.
"""

import json
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import click
from sklearn.metrics import roc_auc_score

from aurora_cot import build_graph
from aurora_cot.evaluation.datasets import read_examples
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.grading import is_right
from aurora_cot.evaluation.methods import parse_method
from aurora_cot.evaluation.publishers import read_published
from aurora_cot.evaluation.splits import Split, select
from aurora_cot.evaluation.stats import difference, reliability
from aurora_cot.graph.builder import dependencies_of

HANDBOOK = Path(__file__).parents[1] / "examples" / "handbook"
MARINA = Path(__file__).parent / "marina"
READING = {
    "HotpotQA": "hotpotqa.json",
    "MuSiQue": "musique.jsonl",
    "SQuAD 2.0": "squad2.json",
    "TAT-QA": "tatqa.json",
}
METHODS = ("plain", "auto")

Result = dict[str, Any]


class Asked(NamedTuple):
    dataset: str
    example: Example
    folder: Path | None


def everyday(split: Split) -> list[Asked]:
    root = HANDBOOK if split == "tune" else MARINA
    return [Asked("everyday", e, root / "docs") for e in read_examples(root / "questions.csv")]


def reading(data: Path, split: Split) -> list[Asked]:
    sets = []
    for name, file in READING.items():
        if not (published := read_published(data / file)):
            raise click.ClickException(f"{data / file} is not the publisher's file of {name}.")
        folder = published.pooled_folder()
        examples = select(published.examples, split, limit=100).examples
        sets.append([Asked(name, example, folder) for example in examples])
    return list(filter(None, chain.from_iterable(zip_longest(*sets))))


def ready(model: str, base_url: str | None, folder: Path | None) -> Any:
    """Indexing, and loading the models, is charged to neither method."""
    graph = build_graph(model, [folder] if folder else [], base_url=base_url)
    dependencies_of(graph).sources.prepare()
    graph.invoke({"question": "Is it ready?", "question_documents": ["It is."]})
    return graph


def answer(asked: Asked, name: str, graph: Any) -> Result:
    method = parse_method(name)
    inputs = {
        "question": asked.example.question,
        "question_type": method.question_type,
        "question_documents": list(asked.example.documents) or None,
        "answer_instructions": method.instructions(None, sources=True),
    }
    started = time.perf_counter()
    result: Result = graph.invoke(inputs, context=method.settings)
    seconds = time.perf_counter() - started
    return result | {"seconds": seconds, "method": name, "asked": asked.example.question}


def table(rows: Sequence[tuple[Asked, Result, Result]]) -> Iterator[str]:
    yield "| set | questions | plain right | `auto` right | points | median seconds | time in all |"
    yield "| --- " * 7 + "|"
    names = list(dict.fromkeys(asked.dataset for asked, _, _ in rows))
    for name in [*names, "all"] if len(names) > 1 else names:
        some = [row for row in rows if name in (row[0].dataset, "all")]
        marks = [(is_right(a.example, plain), is_right(a.example, ours)) for a, plain, ours in some]
        right = " | ".join(str(sum(column)) for column in zip(*marks, strict=True))
        theirs, ours = ([row[column]["seconds"] for row in some] for column in (1, 2))
        times = f"{median(theirs):.1f}, {median(ours):.1f} | {sum(ours) / sum(theirs):.2f} times"
        yield f"| {name} | {len(some)} | {right} | {difference(marks)} | {times} |"
    answerable = [ours for asked, _, ours in rows if asked.example.gold is not None]
    declined = sum(result["answer"] is None for result in answerable)
    yield f"\nDeclined {declined} of the {len(answerable)} that have an answer."
    for method, column in zip(METHODS, (1, 2), strict=True):
        keys = ("calls", "input_tokens", "output_tokens")
        means = (f"{fmean(row[column]['usage'][key] for row in rows):.1f} {key}" for key in keys)
        yield f"{method}: {', '.join(means)} a question"
    given = [(r["confidence"], is_right(a.example, r)) for a, _, r in rows if r["answer"]]
    if len({right for _, right in given}) == 2 and (calibration := reliability(given)):
        ranking = roc_auc_score([right for _, right in given], [each for each, _ in given])
        yield f"{len(given)} given: AUROC {ranking:.2f}, calibration error {calibration.error:.2f}"


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("name", type=click.Choice(["everyday", "reading"]))
@click.argument("results", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=".")
@click.option("--model", default="local")
@click.option("--base-url")
@click.option("--split", type=click.Choice(["report", "tune"]), default="report")
@click.option("--limit", default=200)
@click.option("--only", type=click.Choice(METHODS), help="Ask by this method alone.")
@click.option("--concurrency", type=click.IntRange(1), default=1)
def main(
    name: str,
    results: Path,
    data: Path,
    model: str,
    base_url: str | None,
    split: Split,
    limit: int,
    only: str | None,
    concurrency: int,
) -> None:
    questions = everyday(split) if name == "everyday" else reading(data, split)
    results.touch()
    lines = map(json.loads, results.read_text(encoding="utf-8").splitlines())
    saved = {(line["method"], line["asked"]): line for line in lines}
    jobs = [
        (asked, method)
        for asked in questions[:limit]
        for method in METHODS
        if only in (None, method) and (method, asked.example.question) not in saved
    ]
    if concurrency > 1:
        jobs.sort(key=lambda job: METHODS.index(job[1]))
    graphs = {folder: ready(model, base_url, folder) for folder in {a.folder for a, _ in jobs}}
    with ThreadPoolExecutor(concurrency) as lanes:
        for done in as_completed(lanes.submit(answer, a, m, graphs[a.folder]) for a, m in jobs):
            result = done.result()
            saved[result["method"], result["asked"]] = result
            with results.open("a", encoding="utf-8") as file:
                file.write(json.dumps(result) + "\n")
    pairs = [
        (each, *(saved.get((m, each.example.question)) for m in METHODS)) for each in questions
    ]
    if rows := [(asked, plain, ours) for asked, plain, ours in pairs if plain and ours]:
        click.echo("\n".join(table(rows)))


if __name__ == "__main__":
    main()
