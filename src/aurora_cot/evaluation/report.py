"""A scorecard in words and tables, for the terminal and for one HTML file that runs no script."""

import json
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment

from aurora_cot.evaluation.measures import Comparison, Cost
from aurora_cot.evaluation.scorecard import MethodCard, Scorecard
from aurora_cot.evaluation.stats import Rate
from aurora_cot.storage.home import write_whole

Cells = Mapping[str, object]
"""A table's row, by heading. None leaves a cell empty."""


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def write_report(card: Scorecard, *paths: Path) -> None:
    if not paths:
        return
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["pretty"] = lambda value: json.dumps(value, indent=2, ensure_ascii=False)
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    shown = {"headline": headline(card), "by_type": _by_type(card), **tables(card)}
    page = environment.from_string(template).render(shown, card=card)
    for path in paths:  # a reply can hold half a surrogate pair, which UTF-8 cannot
        write_whole(path, page.encode("utf-8", "backslashreplace").decode())


def headline(card: Scorecard) -> str:
    """Which method did best, by how much, whether that is beyond chance, and at what cost."""
    ranked = sorted(card.methods, key=lambda label: -_value(card.methods[label].accuracy))
    pair = next((c for c in card.comparisons if {c.first, c.second} == set(ranked[:2])), None)
    if pair is None:
        best = card.methods[ranked[0]]
        return (
            f"{ranked[0]} got {_count(best.accuracy)} right ({_value(best.accuracy):.0%}), "
            f"at {_spending(best.cost)} a question."
        )
    gap = pair.difference
    better, worse = (pair.second, pair.first) if gap.value >= 0 else (pair.first, pair.second)
    cost = _relative(card.methods[better].cost, card.methods[worse].cost)
    if not gap.value:
        return f"{better} and {worse} did equally well on {gap.n} questions, the first {cost}."
    low, high = (gap.low, gap.high) if gap.value > 0 else (0 - gap.high, 0 - gap.low)
    chance = "is beyond chance" if gap.beyond_chance else "may be chance"
    rival = f"the next best, {worse}," if len(ranked) > 2 else worse
    return (
        f"{better} was better than {rival} by {100 * abs(gap.value):.1f} points on {gap.n} "
        f"questions (95% interval {100 * low:.1f} to {100 * high:.1f}), which {chance}, {cost}."
    )


def _relative(ours: Cost, theirs: Cost) -> str:
    pairs = {"tokens": (ours.tokens, theirs.tokens), "time": (ours.seconds, theirs.seconds)}
    ratios = [f"{a / b:.1f} times the {name}" for name, (a, b) in pairs.items() if a and b]
    return f"at {' and '.join(ratios) or 'an unknown cost'}"


def _spending(cost: Cost) -> str:
    tokens = "unknown tokens" if cost.tokens is None else f"{cost.tokens:,.0f} tokens"
    return tokens if cost.seconds is None else f"{tokens} and {cost.seconds:.1f} seconds"


def _value(rate: Rate | None) -> float:
    return rate.value if rate else 0


def tables(card: Scorecard) -> dict[str, Table]:
    def by_method(title: str, cells: Callable[[MethodCard], Cells]) -> Table:
        return _table(title, [{"method": label, **cells(m)} for label, m in card.methods.items()])

    return {
        "accuracy": by_method("Accuracy", _accuracy),
        "comparisons": _table("Paired comparison", list(map(_comparison, card.comparisons))),
        "cost": by_method("Cost of a question", _cost),
        "steps": by_method("Identification and revision", _steps),
        "confidence": by_method("Confidence", _confidence),
    }


def _accuracy(method: MethodCard) -> Cells:
    return {
        "right": _count(method.accuracy),
        "% (95% interval)": method.accuracy,
        "answered right": method.declined and _count(method.answered_right),
        "rightly declined": _count(method.declined),
        "F1": None if method.f1 is None else f"{100 * method.f1:.1f}",
        "evidence found": _count(method.found_evidence),
        "no answer": method.no_answer or None,
        "degraded": method.degraded or None,
        "failed": method.failed or None,
        "not asked": method.left or None,
    }


def _comparison(pair: Comparison) -> Cells:
    gap = pair.difference
    return {
        "method": pair.second,
        "against": pair.first,
        "won / lost": f"{gap.only_second} / {gap.only_first} of {gap.n}",
        "points (95% interval)": gap,
        "p": f"{gap.p_value:.3f}" if gap.p_value >= 0.001 else "<0.001",
    }


def _cost(method: MethodCard) -> Cells:
    def known(value: float | None, decimals: int = 0) -> str:
        return "unknown" if value is None else f"{value:,.{decimals}f}"

    cost = method.cost
    return {
        "calls": known(cost.calls, 1),
        "tokens read": known(cost.input_tokens),
        "tokens generated": known(cost.output_tokens),
        "escalated": method.escalated or None,
        "stronger model's tokens": known(cost.escalated_tokens) if method.escalated else None,
        "seconds": known(cost.seconds, 2),
    }


def _steps(method: MethodCard) -> Cells:
    revision = {name: n if method.revision.revised else None for name, n in method.revision}
    identified = None if method.setup.get("type") else _count(method.identified)
    return {"type identified": identified, **revision}


def _confidence(method: MethodCard) -> Cells:
    found = method.reliability
    return {
        "calibration error": found and f"{found.error:.3f}",
        "% right in the surer half": found and f"{100 * found.surer_half:.1f}",
        "calibrated answers": found and method.calibrated,
    }


def _by_type(card: Scorecard) -> Table:
    names = sorted({name for method in card.methods.values() for name in method.by_type})
    rows = [
        {"type": name} | {label: _count(m.by_type.get(name)) for label, m in card.methods.items()}
        for name in names
    ]
    return _table("Right answers by type", rows if len(rows) > 1 else [])


def _table(title: str, rows: Sequence[Cells]) -> Table:
    """A column with no value is left out, and a table with only its first has no rows."""
    header = [key for key in rows[0] if any(row[key] is not None for row in rows)] if rows else []
    cells = [["" if row[key] is None else str(row[key]) for key in header] for row in rows]
    return Table(title, header, cells if len(header) > 1 else [])


def _count(rate: Rate | None) -> str | None:
    return f"{rate.right}/{rate.n}" if rate else None
