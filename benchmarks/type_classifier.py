"""The types that the classifier gives public questions, and whether they can hold the answers.

python -m benchmarks.type_classifier DATA_FOLDER [tune|report] [OPTIONS]

DATA_FOLDER holds `benchmarks/` (the paper's six tasks), `questions/` and `reading/`.
"""

import asyncio
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from aurora_cot import Settings, build_graph
from aurora_cot.demo_store.store import DemoStore
from aurora_cot.evaluation.datasets import read_examples
from aurora_cot.evaluation.splits import Split, split_of
from aurora_cot.planning.question_types import BUILT_IN_TYPES, FALLBACK_TYPE, QuestionType
from benchmarks.against_plain import TABLES
from benchmarks.answer_reader import read_rows
from benchmarks.paper_tables import FILES


@dataclass(frozen=True)
class Asked:
    task: str
    question: str
    gold: str | None = None
    """None where the data has no gold answer."""
    is_long: bool = False
    question_type: str | None = None

    def fits(self, kind: QuestionType) -> bool:
        """A long answer needs the long format, and an unknown short one a general format."""
        if kind.format.whole_reply or self.is_long:
            return kind.format.whole_reply
        general = BUILT_IN_TYPES[FALLBACK_TYPE].format
        if self.gold is None:
            return kind.format is general
        held = kind.format.normalise(self.gold, self.question)
        whole = general.normalise(self.gold, self.question)
        return bool(held and whole and general.same(held, whole, self.question))


def questions(data: Path) -> Iterator[Asked]:
    for task, file in FILES.items():
        for each in read_examples(data / "benchmarks" / file):
            yield Asked(task, each.question, each.gold, question_type=each.question_type)
    folder = data / "questions"
    for row in read_rows(folder / "gsm8k.jsonl"):
        yield Asked("GSM8K", row["question"], row["answer"].rpartition("#### ")[2])
    for row in read_rows(folder / "math500.jsonl"):
        yield Asked("MATH", row["problem"], row["answer"])
    for path in sorted((folder / "bbh").glob("*.json")):
        for row in json.loads(path.read_text(encoding="utf-8"))["examples"]:
            yield Asked("BIG-Bench Hard", row["input"], row["target"])
    for row in read_rows(folder / "nq_open.jsonl"):
        yield Asked("Natural Questions", row["question"], row["answer"][0])
    for path in sorted(folder.glob("mgsm_*.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines():
            question, gold = line.split("\t")
            yield Asked(f"MGSM, {path.stem[-2:]}", question, gold)
    for row in read_rows(folder / "mt_bench.jsonl"):
        is_long = row["category"] not in ("math", "reasoning")
        task = "MT-Bench, the rest" if is_long else "MT-Bench, maths and reasoning"
        yield Asked(task, row["turns"][0], is_long=is_long)
    for task, (file, _) in TABLES["reading"].items():
        for each in read_examples(data / "reading" / file):
            if each.gold:  # an unanswerable question has no answer to hold
                yield Asked(task, each.question, each.gold)


async def by_prompt(model: str, asked: list[Asked]) -> list[str]:
    """The types that preset `paper` identifies. Each run is stopped after that step."""
    graph = build_graph(model, settings=Settings(preset="paper"))
    inputs: list[Any] = [{"question": each.question} for each in asked]
    states = await graph.abatch(
        inputs, {"max_concurrency": 10}, interrupt_after=["identify"], output_keys=["kind"]
    )
    return [state["kind"] for state in states]


def line(task: str, rows: list[tuple[Asked, str]]) -> str:
    misfits = sum(not asked.fits(BUILT_IN_TYPES[name]) for asked, name in rows)
    own = [name == asked.question_type for asked, name in rows if asked.question_type]
    given = ", ".join(f"{name} {n}" for name, n in Counter(name for _, name in rows).most_common())
    return f"| {task} | {len(rows)} | {misfits} | {sum(own) if own else ''} | {given} |"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("split", type=click.Choice(["tune", "report"]), default="report")
@click.option("--model", help="Measure this model's identify prompt, on the paper's tasks.")
@click.option("--limit", type=click.IntRange(1), help="So many questions a task, evenly spaced.")
@click.option("--task", "only", multiple=True, help="Only this task; may be repeated.")
def main(
    data: Path, split: Split, model: str | None, limit: int | None, only: tuple[str, ...]
) -> None:
    tasks: dict[str, list[Asked]] = {}
    for asked in questions(data):
        wanted = asked.task in only if only else asked.question_type or not model
        if wanted and split_of(asked.question) == split:
            tasks.setdefault(asked.task, []).append(asked)
    print("| task | questions | cannot hold the answer | own type | types given |")
    print("| --- " * 5 + "|")
    classifier, every = DemoStore(BUILT_IN_TYPES).classifier, []
    for task, members in tasks.items():
        drawn = members[:: max(1, len(members) // limit)][:limit] if limit else members
        if model:
            names = asyncio.run(by_prompt(model, drawn))
        else:
            names = [classifier.classify(each.question) or FALLBACK_TYPE for each in drawn]
        rows = list(zip(drawn, names, strict=True))
        print(line(task, rows))
        every += rows
    print(line("all", every))


if __name__ == "__main__":
    main()
