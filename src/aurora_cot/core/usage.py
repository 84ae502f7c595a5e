"""Adds a run's ledger up into its cost."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aurora_cot.core.state import Entry, Spend, Usage


class Cost(NamedTuple):
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None = None


def add_tokens(counts: Iterable[int | None]) -> int | None:
    """The sum, or None if any part is unknown: an unreported cost is not a cost of zero."""
    parts = list(counts)
    return None if None in parts else sum(filter(None, parts))


def known_tokens(ledger: Sequence[Entry]) -> int:
    return sum((entry["input_tokens"] or 0) + (entry["output_tokens"] or 0) for entry in ledger)


def usage(ledger: Sequence[Entry]) -> Usage:
    steps = dict.fromkeys(entry["step"] for entry in ledger)
    by_step = {step: _spend([e for e in ledger if e["step"] == step]) for step in steps}
    return {**_spend(ledger), "by_step": by_step}


def _spend(entries: Sequence[Entry]) -> Spend:
    read = add_tokens(entry["input_tokens"] for entry in entries)
    written = add_tokens(entry["output_tokens"] for entry in entries)
    return {
        "calls": sum(entry["calls"] for entry in entries),
        "input_tokens": read,
        "output_tokens": written,
        "total_tokens": add_tokens([read, written]),
        "cached_tokens": add_tokens(e.get("cached_tokens") for e in entries if e["calls"]),
        "seconds": round(_busy_seconds(entries), 3),
    }


def _busy_seconds(entries: Sequence[Entry]) -> float:
    """Time with any node at work, so that parallel nodes count once and a pause not at all."""
    total, reached = 0.0, 0.0
    for started, ended in sorted((entry["started"], entry["ended"]) for entry in entries):
        total += max(0.0, ended - max(started, reached))
        reached = max(reached, ended)
    return total
