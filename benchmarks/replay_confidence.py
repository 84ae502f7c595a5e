"""Replays recorded samples through the vote, to see how well each confidence ranks and foretells.

python -m benchmarks.replay_confidence FOLDER

A curve is fitted on the `tune` questions, and every figure comes from the `report` ones.
"""

import argparse
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from sklearn.metrics import roc_auc_score

from aurora_cot.answers import count_votes, read_answer
from aurora_cot.confidence.learning import Outcome, fit_curve
from aurora_cot.confidence.signals import Signals, raw_confidence, vote_signals
from aurora_cot.core.state import Draft
from aurora_cot.evaluation.splits import split_of
from aurora_cot.evaluation.stats import reliability
from aurora_cot.planning.question_types import find_type
from benchmarks.answer_reader import is_right, read_rows
from benchmarks.replay_votes import FILES, SHUFFLES, until_settled

HEADINGS = ("confidence", "AUROC", "calibration error", "split votes: said", "were right")


def outcomes(path: Path, split: str) -> Iterator[Outcome]:
    shuffler = random.Random(0)
    for row in read_rows(path):
        if split_of(row["question"]) != split:
            continue
        kind = find_type(row["question_type"])
        read = {text: read_answer(text, kind, row["question"]) for text in set(row["completions"])}
        answers = [read[text] for text in row["completions"]]
        for _ in range(SHUFFLES):
            shuffler.shuffle(answers)
            drawn = until_settled(answers, kind)
            tally = count_votes(drawn, kind)
            if tally.winner is None:
                continue
            drafts = [Draft(index=0, text="", answer=a, declined=False, lost=False) for a in drawn]
            agreement = (tally.votes[tally.winner] + 1) / (len(drawn) + 2)
            signals = vote_signals(drafts, [], tally.agrees, lambda _: False)
            yield signals | {"agreement": agreement}, is_right(tally.winner, row)


def figures(scored: Sequence[tuple[float, Outcome]]) -> list[str]:
    """Under `HEADINGS`, after the first."""
    forecasts = [(value, right) for value, (_, right) in scored]
    split = [(value, right) for value, (signals, right) in scored if not signals["unanimous"]]
    values, rights = zip(*forecasts, strict=True)
    curve = reliability(forecasts)
    return [
        f"{roc_auc_score(rights, values):.3f}" if len(set(rights)) == 2 else "",
        f"{curve.error:.3f}" if curve else "",
        *([f"{fmean(column):.2f}" for column in zip(*split, strict=True)] or ["", ""]),
    ]


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of recorded replies")
    folder, rows = parser.parse_args().folder, []
    for title, name in FILES.items():
        unseen = list(outcomes(folder / name, "report"))
        ways: dict[str, Callable[[Signals], float]] = {
            "agreement": lambda signals: signals["agreement"],
            "raw": raw_confidence,
            "fitted": fit_curve(list(outcomes(folder / name, "tune"))),
        }
        for way, score in ways.items():
            rows.append([title, way, *figures([(score(each[0]), each) for each in unseen])])
    print(table(["samples of", *HEADINGS], rows))


if __name__ == "__main__":
    main()
