"""DSPy's ChainOfThought, five samples and their majority, on the questions that `paper` answers.

    pip install "dspy[litellm]"
    python -m benchmarks.dspy_baseline --data FOLDER

It asks the embedded server, and its rows join those of `paper_tables`. DSPy is given what the graph
must find for itself, the form of the answer, and its votes are read by the graph's answer reader.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import click
import dspy

from aurora_cot.answers import read_answer, read_value
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.measures import Outcome
from aurora_cot.evaluation.scoring import matches
from aurora_cot.graph.setup import Setup
from aurora_cot.models import embedded
from aurora_cot.nodes.prompts import answer_form
from benchmarks.paper_layout import DSPY, TASKS
from benchmarks.paper_results import FOLDER, Results
from benchmarks.paper_tables import questions_of

SAMPLING = {"n": 5, "temperature": 0.7, "max_tokens": 512}
WORKED = "Work it out step by step, giving the result of each step."


def answer(example: Example, worked: bool) -> Outcome:
    def read(text: str) -> str | None:
        given = text, example.kind, example.question
        return read_value(*given) or read_answer(*given)

    signature = dspy.Signature("question -> answer").with_updated_fields(
        "answer", desc=answer_form(example.kind)
    )
    module = dspy.ChainOfThought(signature, dspy.OutputField(desc=WORKED) if worked else None)
    begun = time.perf_counter()
    try:
        samples = module(question=example.question)
        voted = read(dspy.majority(samples, normalize=read).answer)
    except dspy.AdapterParseError:
        voted = None
    seconds = round(time.perf_counter() - begun, 3)
    return Outcome(row=example.number, answer=voted, right=matches(example, voted), seconds=seconds)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--limit", default=10, help="Questions a task.")
@click.option("--worked", is_flag=True, help="Ask for worked steps; DSPy's own prompt asks a plan.")
@click.option("--concurrency", default=1)
@click.option("--note", default="", help="The hardware and server, recorded beside the rows.")
@click.option("--results", "folder", type=click.Path(path_type=Path), default=FOLDER)
def main(data: Path, limit: int, worked: bool, folder: Path, **circumstances: Any) -> None:
    server = embedded.serve("local")
    model = dspy.LM(
        f"openai/{server.model}",
        api_base=server.base_url,
        api_key=server.api_key,
        cache=False,
        timeout=1800,
        extra_body={"chat_template_kwargs": {"enable_thinking": False}},
        **SAMPLING,
    )
    dspy.configure(lm=model)
    results = Results.of(folder, "report", f"{DSPY}:worked" if worked else DSPY)
    recipe = {"model": "local", "weights": server.weights, "dspy": dspy.__version__, **SAMPLING}
    results.begin(recipe, circumstances, "stop")
    pool = Setup().deps().demos.pool_questions()
    jobs = [
        (task, example)
        for task, examples in questions_of(data, TASKS, "report", limit, pool).items()
        for example in examples
        if not results.has(task, example.number, redo_degraded=False)
    ]
    with ThreadPoolExecutor(circumstances["concurrency"]) as lanes:
        scored = lanes.map(partial(answer, worked=worked), [example for _, example in jobs])
        for (task, _), row in zip(jobs, scored, strict=True):
            results.add(task, row)
            click.echo(f"{task} {row.row}: {'right' if row.right else 'wrong'}", err=True)


if __name__ == "__main__":
    main()
