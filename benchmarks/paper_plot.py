"""Draws the manual's plot of accuracy against cost from the rows of `paper_tables`.

python -m benchmarks.paper_plot
"""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from aurora_cot.evaluation.measures import measure
from benchmarks.paper_results import FOLDER, Results

IMAGE = Path(__file__).parents[1] / "docs/images/accuracy-and-cost.png"
METHODS = ("zero-shot", "zero-shot-cot", "paper", "auto")


def main() -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlim=(8, 2000))
    for method in METHODS:
        rows = Results.of(FOLDER, "report", method).rows
        figures = measure([row for (dataset, _), row in rows.items() if dataset != "arc"])
        right, tokens = figures.accuracy, figures.cost.output_tokens
        reach = [[right.value - right.low], [right.high - right.value]]
        axes.errorbar(tokens, right.value, reach, fmt="o", capsize=3)
        label = f"{method}\nn = {right.n}"
        axes.annotate(label, (tokens, right.value), (8, 0), textcoords="offset points", va="center")
    axes.set(xlabel="tokens generated a question", ylabel="right, with its 95% interval")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(alpha=0.3)
    figure.savefig(IMAGE, dpi=130)


if __name__ == "__main__":
    main()
