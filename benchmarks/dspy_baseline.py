"""DSPy's ChainOfThought, five samples and their majority, beside `against_plain questions`.

    pip install "dspy[litellm]"
    python -m benchmarks.dspy_baseline --data FOLDER    # stop at any time

It asks the embedded server the first questions of each set, and pairs them with the committed rows.
DSPy is told the form of the answer, which the graph must find for itself, and its votes are read
and graded as ours are.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import click
import dspy

from aurora_cot.answers import read_answer, read_value
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.grading import is_right
from aurora_cot.evaluation.stats import difference
from aurora_cot.models import embedded
from aurora_cot.nodes.prompts import answer_form
from benchmarks.against_plain import first_questions
from benchmarks.paper_results import FOLDER, Results, Row

SAMPLES = 5
SAMPLING = {"temperature": 0.7, "max_tokens": 1024}


def answer(example: Example, model: dspy.LM) -> Row:
    def read(text: str) -> str | None:
        given = text, example.kind, example.question
        return read_value(*given) or read_answer(*given)

    signature = dspy.Signature("question -> answer").with_updated_fields(
        "answer", desc=answer_form(example.kind)
    )

    def draw(_: int) -> tuple[str | None, dict[str, int]]:
        with dspy.context(lm=model), dspy.track_usage() as usage:
            try:
                given = dspy.ChainOfThought(signature)(question=example.question).answer
            except dspy.AdapterParseError:
                given = None
        [spent] = usage.get_total_tokens().values()
        return given, spent

    # With `n`, DSPy would wait for each sample in turn.
    with ThreadPoolExecutor(SAMPLES) as lanes:
        drawn = list(lanes.map(draw, range(SAMPLES)))
    ballots = [{"answer": given} for given, _ in drawn if given]
    voted = dspy.majority(ballots, normalize=read, field="answer").answer if ballots else None
    return Row(
        row=example.number,
        right=is_right(example, {"answer": voted and (read(voted) or voted)}),
        input_tokens=sum(spent["prompt_tokens"] for _, spent in drawn),
        output_tokens=sum(spent["completion_tokens"] for _, spent in drawn),
    )


def table(theirs: Results, others: list[Results]) -> Iterator[str]:
    yield "| method | questions | right | points above DSPy (95% interval) | tokens generated |"
    yield "| --- " * 5 + "|"
    for each in others:
        pairs = [(row, each.rows[key]) for key, row in theirs.rows.items() if key in each.rows]
        gap = difference([(a.right, b.right) for a, b in pairs])
        right = sum(row.right for _, row in pairs)
        tokens = sum(row.output_tokens or 0 for _, row in pairs) / len(pairs)
        yield f"| {each.method} | {gap.n} | {right} | {gap} | {tokens:.0f} |"


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--limit", default=15, help="Questions a set.")
@click.option("--concurrency", default=1)
@click.option("--note", default="", help="The hardware and server, recorded beside the rows.")
@click.option("--results", "folder", type=click.Path(path_type=Path), default=FOLDER / "questions")
def main(data: Path, limit: int, folder: Path, **circumstances: Any) -> None:
    server = embedded.serve("local")
    model = dspy.LM(
        f"openai/{server.model}",
        model_type="chat",
        api_base=server.base_url,
        api_key=server.api_key,
        cache=False,
        timeout=7200,
        extra_body={"chat_template_kwargs": {"enable_thinking": False}},
        **SAMPLING,
    )
    results = Results.of(folder, "report", "dspy")
    recipe = {"model": "local", "weights": server.weights, "dspy": dspy.__version__, **SAMPLING}
    results.begin(recipe | {"samples": SAMPLES}, circumstances, "stop")
    with ThreadPoolExecutor(circumstances["concurrency"]) as lanes:
        asked = {
            lanes.submit(answer, example, model): dataset
            for dataset, example in first_questions(data, limit)
            if not results.has(dataset, example.number, redo_degraded=False)
        }
        for call in as_completed(asked):
            results.add(asked[call], row := call.result())
            click.echo(f"{asked[call]} {row.row}: {'right' if row.right else 'wrong'}", err=True)
    click.echo("\n".join(table(results, Results.all_in(folder, "report"))))


if __name__ == "__main__":
    main()
