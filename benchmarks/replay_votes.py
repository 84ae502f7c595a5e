"""Replay recorded samples through the reader and the vote, to see what stopping early costs.

python -m benchmarks.replay_votes FOLDER
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from aurora_cot.answers import count_votes, read_answer, settled
from aurora_cot.planning.question_types import QuestionType, find_type
from benchmarks.answer_reader import is_right, read_rows

FILES = {
    "last letters, GPT-3.5": "samples_gpt35_last_letters.jsonl",
    "GSM8K, GPT-4": "samples_gpt4_gsm8k.jsonl",
}
SHUFFLES = 20
WAVE, MOST = 2, 8

Answers = Sequence[str | None]


@dataclass(frozen=True)
class Replay:
    accuracy: float
    samples: float


def until_settled(answers: Answers, kind: QuestionType) -> Answers:
    drawn = WAVE
    while drawn < MOST and not settled(count_votes(answers[:drawn], kind).votes):
        drawn += WAVE
    return answers[:drawn]


RULES: dict[str, Callable[[Answers, QuestionType], Answers]] = {
    "one sample": lambda answers, _: answers[:1],
    "five samples": lambda answers, _: answers[:5],
    "until settled": until_settled,
}


def replay(path: Path) -> dict[str, Replay]:
    """Every rule sees the same shuffles."""
    shuffler = random.Random(0)
    trials: dict[str, list[tuple[bool, int]]] = {name: [] for name in RULES}
    for row in read_rows(path):
        kind = find_type(row["question_type"])
        read = {text: read_answer(text, kind, row["question"]) for text in set(row["completions"])}
        answers = [read[text] for text in row["completions"]]
        right = {answer: is_right(answer, row) for answer in {None, *answers}}
        for _ in range(SHUFFLES):
            shuffler.shuffle(answers)
            for name, rule in RULES.items():
                drawn = rule(answers, kind)
                trials[name].append((right[count_votes(drawn, kind).winner], len(drawn)))
    return {
        name: Replay(100 * fmean(won for won, _ in runs), fmean(used for _, used in runs))
        for name, runs in trials.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of recorded replies")
    folder = parser.parse_args().folder
    print("| samples of | rule | accuracy | samples used |")
    print("| --- " * 4 + "|")
    for title, name in FILES.items():
        for rule, result in replay(folder / name).items():
            print(f"| {title} | {rule} | {result.accuracy:.1f} | {result.samples:.2f} |")


if __name__ == "__main__":
    main()
