"""Typed output beside one call in JSON mode, on 40 model-written and model-labelled messages.

python -m benchmarks.typed_output RESULTS.jsonl [--model NAME] [--first N] [--limit N] [--one-call]

Each result is appended as it arrives, so a run that was stopped goes on where it left off.
"""

import asyncio
import datetime
import json
from itertools import product
from pathlib import Path
from typing import Any, Literal

import click
from langchain_core.messages import HumanMessage
from pydantic import BaseModel, Field

from aurora_cot import build_graph
from aurora_cot.answers import fields
from aurora_cot.graph.builder import Graph, dependencies_of
from aurora_cot.models.messages import Request
from benchmarks.answer_reader import read_rows

MESSAGES = Path(__file__).parent / "tickets.jsonl"
AT_ONCE = 16


class Ticket(BaseModel):
    team: Literal["billing", "bug", "delivery", "account", "other"]
    urgent: bool = Field(description="The sender asks for action at once.")
    order: str | None = Field(description="The order's number.")
    amount: float | None = Field(description="The sum of money at issue.")
    deadline: datetime.date | None
    sender: str | None = Field(description="The sender's name.")


async def by_graph(graph: Graph, question: str) -> tuple[Any, int | None]:
    result = await graph.ainvoke({"question": question})
    return result["answer_value"], result["usage"]["output_tokens"]


async def by_one_call(graph: Graph, question: str) -> tuple[Any, int | None]:
    request = Request("json", [HumanMessage(question)], schema=Ticket.model_json_schema())
    reply = await dependencies_of(graph).model.ask(request, {})
    return reply.value, reply.output_tokens


METHODS = {"typed output": by_graph, "one call in JSON mode": by_one_call}


async def answer(
    graph: Graph, methods: list[str], messages: dict[int, dict[str, Any]], results: Path
) -> None:
    done = {(row["method"], row["row"]) for row in read_rows(results)}
    turns = asyncio.Semaphore(AT_ONCE)

    async def record(method: str, number: int) -> None:
        question = f"Fill in a support ticket for this message.\n\n{messages[number]['text']}"
        async with turns:
            value, tokens = await METHODS[method](graph, question)
        row = {"method": method, "row": number, "value": value, "tokens": tokens}
        with results.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")

    jobs = product(methods, messages)
    await asyncio.gather(*(record(*job) for job in jobs if job not in done))


@click.command(help=__doc__)
@click.argument("results", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--model", default="local", show_default=True)
@click.option("--first", type=click.IntRange(1, 40), default=1, help="The message to start at.")
@click.option("--limit", type=click.IntRange(1), help="Only so many messages.")
@click.option("--one-call", is_flag=True, help="Make the one call too.")
def main(results: Path, model: str, first: int, limit: int | None, one_call: bool) -> None:
    methods = [*METHODS][: 1 + one_call]
    messages = dict(list(enumerate(read_rows(MESSAGES)))[first - 1 :][:limit])
    results.touch()
    asyncio.run(answer(build_graph(model, response_format=Ticket), methods, messages, results))
    print("| method | messages | valid | fields right | tokens written |\n" + "| --- " * 5 + "|")
    for method in methods:
        rows = [r for r in read_rows(results) if r["method"] == method and r["row"] in messages]
        right = [
            row["value"] is not None and fields.same(row["value"].get(name), gold)
            for row in rows
            for name, gold in messages[row["row"]]["fields"].items()
        ]
        valid = sum(row["value"] is not None for row in rows)
        tokens = sum(row["tokens"] or 0 for row in rows)
        print(f"| {method} | {len(rows)} | {valid} | {sum(right) / len(right):.1%} | {tokens} |")


if __name__ == "__main__":
    main()
