"""Fits a cited reply's raw confidence, which is also the gate for a second look.

    python -m benchmarks.fit_cited DATA RESULTS.jsonl...

The results are those of `from_documents --split tune --only auto`. It prints the weights for
`confidence/signals.py`, and how well they do on each answer when that one is left out.
"""

import json
from pathlib import Path
from typing import TextIO

import click
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from aurora_cot.confidence.signals import OF_A_CITED_REPLY, SIGNALS, features
from aurora_cot.evaluation.grading import is_right
from benchmarks.from_documents import everyday, reading


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("results", nargs=-1, required=True, type=click.File(encoding="utf-8"))
def main(data: Path, results: list[TextIO]) -> None:
    examples = {a.example.question: a.example for a in everyday("tune") + reading(data, "tune")}
    saved = [json.loads(line) for file in results for line in file]
    given = [each for each in saved if "first_look" in each["confidence_signals"]]
    given = [each for each in given if "wholly_supported" not in each["confidence_signals"]]
    right = [is_right(examples[each["asked"]], each) for each in given]
    rows = [features(each["confidence_signals"]) for each in given]
    inputs = np.array(
        [
            [
                (row.get(n, usual) - usual) / SIGNALS[n].spread
                for n, (_, usual) in OF_A_CITED_REPLY.items()
            ]
            for row in rows
        ]
    )
    model = LogisticRegression()
    held_out = cross_val_predict(model, inputs, right, cv=LeaveOneOut(), method="predict_proba")
    ranking = roc_auc_score(right, held_out[:, 1])
    click.echo(f"{sum(right)} of {len(right)} right; AUROC {ranking:.2f}, each left out in turn")
    model.fit(inputs, right)
    click.echo(f"usual odds: {model.intercept_[0]:.2f}")
    for name, weight in zip(OF_A_CITED_REPLY, model.coef_[0], strict=True):
        click.echo(f"{name}: {weight / SIGNALS[name].spread:.2f}")


if __name__ == "__main__":
    main()
