"""Checks that `calibrate`'s thresholds keep their error limit, on the answers of real models.

    python -m benchmarks.error_limit FILE.jsonl...    # recorded samples
    python -m benchmarks.error_limit RUN...           # saved runs, such as against_plain's, pooled

Each line of a file has a question, its type, its answer and many completions, from which votes of
eight are drawn at random. Those votes, or the runs' answers, are the population, so a threshold's
true error is known. Calibration sets are drawn from that population again and again.
"""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import click

from aurora_cot.answers import count_votes, read_answer, read_value, same_answer
from aurora_cot.confidence.calibration import rescore
from aurora_cot.confidence.thresholds import choose_threshold
from aurora_cot.evaluation.grading import is_right
from aurora_cot.evaluation.saved import SavedRun
from aurora_cot.models import embedder
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from benchmarks.held_out import Study

SAMPLES = 8
VOTES_A_QUESTION = 10

Answer = tuple[float, bool] | None
"""Its confidence and whether it is right. None for a question that got no answer."""


def recorded(path: Path) -> list[Answer]:
    """Each vote's agreement, and whether its winner is right."""
    chance, answers = random.Random(0), list[Answer]()
    for line in path.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        kind = BUILT_IN_TYPES[row["question_type"]]
        gold = read_value(row["answer"], kind) or row["answer"]
        read = [read_answer(text, kind, row["question"]) for text in row["completions"]]
        for _ in range(VOTES_A_QUESTION):
            tally = count_votes(chance.sample(read, SAMPLES), kind)
            if tally.winner is not None:
                agreement = (tally.votes[tally.winner] + 1) / (SAMPLES + 2)
                answers.append((agreement, same_answer(tally.winner, gold, kind)))
    return answers


def saved(folders: Sequence[Path], method: str) -> Iterator[Answer]:
    """With the confidence that today's fits give, which must not have seen these questions."""
    for run in map(SavedRun.load, folders):
        if method not in run.manifest.methods:
            raise click.UsageError(f"{run.folder} has no results of --method {method}.")
        model = run.manifest.methods[method]["model"]
        for example, result in run.results(method):
            if result.get("answer") is None:
                yield None
            else:
                yield rescore(result, model, embedder.embed).value, is_right(example, result)


def held_out(folders: Sequence[Path], method: str) -> Iterator[Answer]:
    """For the runs behind the shipped fit: by a fit like it, which left out the answer's tenth."""
    study = Study.load(folders, method)
    for answer, now in zip(study.answers, study.held_out(), strict=True):
        yield now.value, answer.right
    yield from [None] * (study.asked - len(study.answers))


def trial(answers: Sequence[Answer], size: int, limit: float, draws: int) -> tuple[float, ...]:
    """The shares of draws with a threshold and with a broken limit, and the mean share answered."""
    chance, outcomes = random.Random(0), []
    for _ in range(draws):
        threshold = choose_threshold(list(filter(None, chance.choices(answers, k=size))), limit)
        given = [r for c, r in filter(None, answers) if threshold is not None and c >= threshold]
        broken = given.count(False) > limit * len(given)
        outcomes.append((threshold is not None, broken, len(given) / len(answers)))
    return tuple(fmean(column) for column in zip(*outcomes, strict=True))


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--limit", "limits", type=float, multiple=True, default=(0.05, 0.1, 0.15))
@click.option("--size", "sizes", type=int, multiple=True, default=(100, 300, 1000))
@click.option("--draws", type=click.IntRange(1), default=200)
@click.option("--method", default="auto", help="Whose results to take from the saved runs.")
@click.option("--held-out", "refits", is_flag=True, help="The shipped fit has seen these runs.")
def main(
    paths: Sequence[Path],
    limits: Sequence[float],
    sizes: Sequence[int],
    draws: int,
    method: str,
    refits: bool,
) -> None:
    populations = {path.name: recorded(path) for path in paths if path.is_file()}
    if folders := [path for path in paths if path.is_dir()]:
        scored = (held_out if refits else saved)(folders, method)
        populations[", ".join(folder.name for folder in folders)] = list(scored)
    for name, answers in populations.items():
        wrong = 1 - fmean(right for _, right in filter(None, answers))
        click.echo(f"\n{name}: {wrong:.1%} wrong in all, of {len(answers):,}\n")
        click.echo("| limit | examples | gave a threshold | broke the limit | answered |")
        click.echo("| --- " * 5 + "|")
        for limit in limits:
            for size in sizes:
                shares = " | ".join(f"{share:.1%}" for share in trial(answers, size, limit, draws))
                click.echo(f"| {limit:.0%} | {size} | {shares} |")


if __name__ == "__main__":
    main()
