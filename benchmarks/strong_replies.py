"""Replays right replies, worded as a strong model words them, and counts those that arrive whole.

    python -m benchmarks.strong_replies FOLDER CASES.jsonl

A line of the cases has a `question`, its `reply` and any `answer_instructions`. No chat model is
used: the reply is given to every call that writes, and a word counts as a token. The second opinion
says "unknown", so that nothing passes on its word, unless --judge says otherwise.
"""

import json
from pathlib import Path

import click

from aurora_cot import build_graph
from aurora_cot.evaluation.methods import parse_method
from aurora_cot.testing import ScriptedModel


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cases", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--judge", type=click.Choice(["unknown", "true"]), default="unknown")
def main(folder: Path, cases: Path, judge: str) -> None:
    model, plain = ScriptedModel(default=judge), parse_method("plain")
    graph = build_graph(model, [folder])
    rows = [json.loads(line) for line in cases.read_text(encoding="utf-8").splitlines()]
    whole = calls = tokens = plain_tokens = 0
    for row in rows:
        model.script(sample=(reply := row.pop("reply")))
        ours = graph.invoke(row)
        theirs = graph.invoke(row | {"question_type": plain.question_type}, context=plain.settings)
        whole += (is_whole := f"{ours['reply']}\n\n".startswith(f"{reply}\n\n"))
        if ours["usage"]["calls"] > 1 or not is_whole:
            steps = [
                step
                for step, cost in ours["usage"]["by_step"].items()
                for _ in range(cost["calls"])
            ]
            click.echo(f"{row['question']} {ours['answer_status']} {ours['confidence']} {steps}")
            for claim in (c for c in ours["answer_claims"] if c["verdict"] != "supported"):
                click.echo(f"  {claim['verdict']}: {claim['text']}")
        calls += ours["usage"]["calls"]
        tokens += ours["usage"]["total_tokens"]
        plain_tokens += theirs["usage"]["total_tokens"]
    click.echo(
        f"{whole} of {len(rows)} whole, in {calls / len(rows):.2f} calls a question "
        f"and {tokens / plain_tokens:.2f} times the plain call's tokens"
    )


if __name__ == "__main__":
    main()
