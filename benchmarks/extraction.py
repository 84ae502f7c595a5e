"""Extraction from contracts, beside one schema-constrained call; and lists spread over pages.

python -m benchmarks.extraction contracts FOLDER RESULTS.jsonl [--limit N] [--one-call N]
python -m benchmarks.extraction lists RESULTS.jsonl [--size ITEMS PAGES]...

FOLDER holds Kleister NDA's nda.jsonl and nda/. Each result is appended as it arrives, so a run
goes on where the last left off, and a higher limit extends it.
"""

import asyncio
import datetime
import json
import random
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import click
from langchain_core.messages import HumanMessage
from pydantic import BaseModel, Field
from sklearn.metrics import roc_auc_score

from aurora_cot import build_graph
from aurora_cot.core.errors import PromptTooLong
from aurora_cot.documents import read_document
from aurora_cot.evaluation.splits import split_of
from aurora_cot.extraction.run import REQUEST
from aurora_cot.graph.builder import Graph, dependencies_of
from aurora_cot.models.messages import Request
from aurora_cot.text.quantities import quantities
from aurora_cot.text.words import terms

Record = dict[str, Any]

MODEL = click.option("--model", default="local", show_default=True)
RESULTS = click.argument("results", type=click.Path(dir_okay=False, path_type=Path))


class Contract(BaseModel):
    effective_date: datetime.date | None = Field(
        description="The date on which the agreement takes effect."
    )
    jurisdiction: str | None = Field(
        description="The state or country whose law governs the agreement."
    )
    parties: list[str] = Field(
        description="The names of the companies or people who enter into the agreement."
    )
    term: str | None = Field(description="How long the agreement lasts, as a number and a unit.")


class Party(BaseModel):
    guests: list[str] = Field(description="The name of every guest who is coming.")


def is_right(field: str, value: Any, gold: Any) -> bool:
    """Kleister's labels are normalised, so a value is compared by what it says."""
    if field == "term":
        stated, wanted = quantities(str(value)), quantities(gold)
        return bool(stated) and stated[0].unit != "" and stated[0].follows_from(wanted[0])
    ours, theirs = (terms(str(each).replace(".", "")) for each in (value, gold))
    if field == "parties":  # a legal form may be spelt otherwise, or left out
        return (
            bool(ours) and ({*theirs[:-1]} or {*theirs}) <= {*ours} and len(ours) < len(theirs) + 3
        )
    return {*theirs} <= {*ours}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def graded(value: Record | None, gold: Record) -> dict[str, bool]:
    """By path, whether each value is right. A label is used up by the first that matches it."""
    marks = {}
    for field in Contract.model_fields:
        left = [*listed(gold[field])]
        for n, each in enumerate(listed((value or {}).get(field))):
            match = next((label for label in left if is_right(field, each, label)), None)
            marks[f"{field}[{n}]" if field == "parties" else field] = match is not None
            left = [label for label in left if label != match]
    return marks


async def by_graph(graph: Graph, documents: list[Any]) -> Record:
    asked = {"question": REQUEST, "question_type": "open", "question_documents": documents}
    result = await graph.ainvoke(asked)
    text = " ".join(" ".join(each["text"] for each in documents).split())
    checked = {
        path: [field["score"], field["verdict"], " ".join((field["quote"] or "\0").split()) in text]
        for path, field in result["answer_fields"].items()
    }
    spent = {key: result["usage"][key] for key in ("input_tokens", "output_tokens")}
    return {"value": result["answer_value"], "checked": checked, **spent}


async def by_one_call(graph: Graph, documents: list[Any]) -> Record:
    text = "\n\n".join(each["text"] for each in documents)
    request = Request(
        "json", [HumanMessage(f"{text}\n\n{REQUEST}")], schema=Contract.model_json_schema()
    )
    try:
        reply = await dependencies_of(graph).model.ask(request, {})
    except PromptTooLong:
        return await by_one_call(graph, documents[: len(documents) * 3 // 4])
    spent = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
    return {"value": reply.value, "checked": {}, **spent}


def saved(results: Path, key: list[Any], graph: Graph, method: Any, documents: Any) -> Record:
    """The result under this key, made now if there is none. `documents` gives its passages."""
    results.touch()
    rows = map(json.loads, results.read_text("utf-8").splitlines())
    if row := next((row for row in rows if row["key"] == key), None):
        return row

    async def timed() -> Record:
        passages = documents()
        await dependencies_of(graph).start()
        began = time.monotonic()
        return await method(graph, passages) | {"key": key, "seconds": time.monotonic() - began}

    row = asyncio.run(timed())
    with results.open("a", encoding="utf-8") as file:
        file.write(json.dumps(row) + "\n")
    return row


def cost(rows: list[Record]) -> str:
    keys = "input_tokens", "output_tokens", "seconds"
    return " | ".join(f"{fmean(row[key] or 0 for row in rows):,.0f}" for key in keys)


def describe(name: str, rows: list[Record], golds: list[Record]) -> None:
    marks = [graded(row["value"], gold) for row, gold in zip(rows, golds, strict=False)]
    right, given = sum(sum(each.values()) for each in marks), sum(map(len, marks))
    wanted = sum(len(listed(gold[f])) for gold in golds[: len(rows)] for f in Contract.model_fields)
    found = [
        (is_good, *row["checked"][path])
        for row, each in zip(rows, marks, strict=True)
        for path, is_good in each.items()
        if path in row["checked"]
    ]
    quoted = f"{sum(each[3] for each in found)} of {given}"
    truth, scores = [each[0] for each in found], [each[1] for each in found]
    ranks = f"{roc_auc_score(truth, scores):.2f}" if len({*truth}) == 2 else ""
    f1 = 2 * right / (given + wanted)
    print(f"| {name} | {len(rows)} | {f1:.2f} | {quoted} | {ranks} | {cost(rows)} |")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@RESULTS
@MODEL
@click.option("--split", type=click.Choice(["tune", "report"]), default="report")
@click.option("--limit", type=click.IntRange(1), help="Only so many contracts.")
@click.option("--one-call", default=0, help="On how many of them the one call is made too.")
def contracts(
    folder: Path, results: Path, model: str, split: str, limit: int, one_call: int
) -> None:
    every = map(json.loads, (folder / "nda.jsonl").read_text("utf-8").splitlines())
    golds = [gold for gold in every if split_of(gold["file"]) == split][:limit]
    graph = build_graph(model, response_format=Contract)

    def row(method: Any, gold: Record) -> Record:
        def passages() -> list[Any]:
            return read_document(folder / "nda" / gold["file"]).passages

        return saved(results, [method.__name__, gold["file"]], graph, method, passages)

    ours = [row(by_graph, gold) for gold in golds]
    theirs = [row(by_one_call, gold) for gold in golds[:one_call]]
    print("| method | contracts | F1 | quoted | AUROC | tokens read | written | seconds |")
    print("| --- " * 8 + "|")
    describe("extract", ours, golds)
    if theirs:
        describe("extract, on the same", ours[:one_call], golds)
        describe("one call", theirs, golds)


FIRST = "Ama Bruno Carla Dev Elif Farid Greta Hugo Ines Jun Kofi Lena".split()  # noqa: SIM905
LAST = "Abara Berg Castillo Dunn Eze Fontaine Gill Hale Ito Joshi".split()  # noqa: SIM905
COMING = (
    "{} will be there.",
    "A card came from {}, who accepts.",
    "{} rang to say yes.",
    "We can count on {} for the dinner.",
    "Put {} at the long table.",
)
THINGS = "marquee", "cake", "band", "lighting", "car park", "menu", "stage", "heater"
CHORES = (
    "The {} still has to be paid for, and the quote was higher than last year's.",
    "Nobody has yet decided where the {} should go if it rains on the day.",
    "There was a long talk about the {}, which ended without a decision.",
    "The supplier of the {} wants an answer before the end of the month.",
)


def diary(items: int, pages: int) -> tuple[list[str], list[Record]]:
    """The guests, and pages of about 400 words through which they are spread."""
    pick = random.Random(items * 1000 + pages)
    guests = pick.sample([f"{first} {last}" for first in FIRST for last in LAST], items)
    lines = [pick.choice(CHORES).format(pick.choice(THINGS)) for _ in range(28 * pages)]
    for guest in guests:
        lines.insert(pick.randrange(len(lines)), pick.choice(COMING).format(guest))
    return guests, [
        {"text": " ".join(lines[n : n + 5]), "title": "notes"} for n in range(0, len(lines), 5)
    ]


@main.command()
@RESULTS
@MODEL
@click.option("--size", type=(int, int), multiple=True, default=[(10, 1), (30, 5), (100, 30)])
def lists(results: Path, model: str, size: list[tuple[int, int]]) -> None:
    graph = build_graph(model, response_format=Party)
    print("| items | pages | found | invented | tokens read | written | seconds |")
    print("| --- " * 7 + "|")
    for items, pages in size:
        guests, passages = diary(items, pages)
        row = saved(results, ["list", items, pages], graph, by_graph, passages.copy)
        given = (row["value"] or {}).get("guests", [])
        found = len({*given} & {*guests})
        print(f"| {items} | {pages} | {found} | {len(given) - found} | {cost([row])} |")


if __name__ == "__main__":
    main()
