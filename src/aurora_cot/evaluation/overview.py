"""A scorecard in words and tables of text, which the terminal and the report both lay out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from aurora_cot.evaluation.measures import Cost
from aurora_cot.evaluation.saved import Sample
from aurora_cot.evaluation.scorecard import MethodCard, Scorecard
from aurora_cot.evaluation.stats import Rate

Cell = Callable[[MethodCard], object]


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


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


def describe(sample: Sample) -> str:
    parts = [sample.dataset]
    if sample.split != "all":
        parts.append(f"{sample.split} split")
    if sample.limit:
        parts.append(f"a subset of up to {sample.limit:,} with seed {sample.seed}")
    if sample.in_pool:
        parts.append(f"{sample.in_pool:,} left out for being in a pool")
    return ", ".join(parts)


def accuracy(card: Scorecard) -> Table:
    return _by_method(
        "Accuracy",
        card,
        {
            "right": lambda m: _count(m.accuracy),
            "% (95% interval)": lambda m: m.accuracy,
            "answered right": lambda m: m.declined and _count(m.answered_right),
            "rightly declined": lambda m: _count(m.declined),
            "F1": lambda m: None if m.f1 is None else f"{100 * m.f1:.1f}",
            "evidence found": lambda m: _count(m.found_evidence),
            "no answer": lambda m: m.no_answer or None,
            "degraded": lambda m: m.degraded or None,
            "failed": lambda m: m.failed or None,
            "not asked": lambda m: m.left or None,
        },
    )


def comparisons(card: Scorecard) -> Table:
    rows = [
        [
            each.second,
            each.first,
            f"{gap.only_second} / {gap.only_first} of {gap.n}",
            str(gap),
            f"{gap.p_value:.3f}" if gap.p_value >= 0.001 else "<0.001",
        ]
        for each in card.comparisons
        for gap in [each.difference]
    ]
    header = ["method", "against", "won / lost", "points (95% interval)", "p"]
    return Table("Paired comparison", header, rows)


def cost(card: Scorecard) -> Table:
    def mean(field: str, form: str) -> Cell:
        return lambda m: "unknown" if (x := getattr(m.cost, field)) is None else format(x, form)

    return _by_method(
        "Cost of a question",
        card,
        {
            "calls": mean("calls", ".1f"),
            "tokens read": mean("input_tokens", ",.0f"),
            "tokens generated": mean("output_tokens", ",.0f"),
            "escalated": lambda m: m.escalated or None,
            "stronger model's tokens": lambda m: (
                mean("escalated_tokens", ",.0f")(m) if m.escalated else None
            ),
            "seconds": mean("seconds", ",.2f"),
        },
    )


def steps(card: Scorecard) -> Table:
    return _by_method(
        "Identification and revision",
        card,
        {
            "type identified": lambda m: None if m.setup.get("type") else _count(m.identified),
            "revised": lambda m: m.revision.revised or None,
            "mended": lambda m: m.revision.mended if m.revision.revised else None,
            "broke": lambda m: m.revision.broke if m.revision.revised else None,
        },
    )


def confidence(card: Scorecard) -> Table:
    return _by_method(
        "Confidence",
        card,
        {
            "calibration error": lambda m: m.reliability and f"{m.reliability.error:.3f}",
            "% right in the surer half": lambda m: (
                m.reliability and f"{100 * m.reliability.surer_half:.1f}"
            ),
            "calibrated answers": lambda m: m.reliability and m.calibrated,
        },
    )


def by_type(card: Scorecard) -> Table:
    names = sorted({name for method in card.methods.values() for name in method.by_type})
    rows = [
        [name, *(_count(method.by_type.get(name)) or "" for method in card.methods.values())]
        for name in names
    ]
    return Table("Right answers by type", ["type", *card.methods], rows if len(rows) > 1 else [])


def _by_method(title: str, card: Scorecard, columns: Mapping[str, Cell]) -> Table:
    """A column that no method has a value for is left out."""
    values = {name: list(map(cell, card.methods.values())) for name, cell in columns.items()}
    kept = {name: cells for name, cells in values.items() if any(c is not None for c in cells)}
    rows = [
        ["" if cell is None else str(cell) for cell in row]
        for row in zip(card.methods, *kept.values(), strict=True)
    ]
    return Table(title, ["method", *kept], rows if kept else [])


def _count(rate: Rate | None) -> str | None:
    return f"{rate.right}/{rate.n}" if rate else None
