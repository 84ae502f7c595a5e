"""Score the answer reader on recorded replies, beside the parser that each source used.

python -m benchmarks.answer_reader FOLDER
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aurora_cot import extract_answer
from aurora_cot.answers import read_value, same_answer
from aurora_cot.planning.question_types import find_type

FILES = {"GPT-3": "gpt3_zero_shot_cot.jsonl", "GPT-4.1": "gpt41.jsonl"}

# GPT-3's source credits "A, B or C" as A. Such replies are found without the reader under test.
_LABEL = re.compile(r"\b[A-E]\b")


@dataclass(frozen=True)
class Outcome:
    row: int  # counted from 0
    ours: bool
    source: bool
    unread: bool


def read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_right(answer: str | None, row: dict[str, Any]) -> bool:
    kind = find_type(row["question_type"])
    gold = read_value(row["answer"], kind, row["question"])
    return answer is not None and gold is not None and same_answer(answer, gold, kind)


def score(folder: Path, model: str) -> dict[str, list[Outcome]]:
    outcomes = defaultdict(list)
    for number, row in enumerate(read_rows(folder / FILES[model])):
        if model == "GPT-3" and _names_several_choices(row):
            continue
        kind = find_type(row["question_type"])
        ours = extract_answer(row["completion"], kind, row["question"])
        source = read_value(row["source_prediction"] or "", kind, row["question"])
        outcome = Outcome(number, is_right(ours, row), is_right(source, row), ours is None)
        outcomes[row["dataset"]].append(outcome)
    return outcomes


def percent(flags: Sequence[bool]) -> float:
    return 100 * sum(flags) / len(flags)


def _names_several_choices(row: dict[str, Any]) -> bool:
    verdict = row["completion"].rpartition("the answer is")[2].strip().partition("\n")[0]
    return row["question_type"] == "commonsense-mc" and len(set(_LABEL.findall(verdict))) > 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of recorded replies")
    folder = parser.parse_args().folder
    print(
        "| model | task | replies | ours | source | no vote | ours, odd rows | source, odd rows |"
    )
    print("| --- " * 8 + "|")
    for model in FILES:
        for task, outcomes in score(folder, model).items():
            odd = [outcome for outcome in outcomes if outcome.row % 2]
            columns = (
                [outcome.ours for outcome in outcomes],
                [outcome.source for outcome in outcomes],
                [outcome.unread for outcome in outcomes],
                [outcome.ours for outcome in odd],
                [outcome.source for outcome in odd],
            )
            figures = " | ".join(f"{percent(column):.1f}" for column in columns)
            print(f"| {model} | {task} | {len(outcomes)} | {figures} |")


if __name__ == "__main__":
    main()
