"""The results of `paper_tables` as Markdown, beside the figures that the paper prints."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from aurora_cot.evaluation.measures import compare, measure
from aurora_cot.evaluation.methods import METHODS
from aurora_cot.evaluation.stats import Rate, difference, rate
from aurora_cot.storage.digest import digest
from benchmarks.paper_results import Results, Row


class Task(NamedTuple):
    title: str
    file: str
    printed: tuple[float, float, float]
    """The paper's zero-shot, Zero-shot-CoT and AuRoRA figures."""


TASKS = {
    "multiarith": Task("MultiArith", "multiarith.json", (24.7, 78.7, 91.7)),
    "singleeq": Task("SingleEq", "singleeq.json", (84.1, 78.7, 92.9)),
    "csqa": Task("CSQA", "commonsenseqa.jsonl", (72.7, 64.6, 75.4)),
    "strategyqa": Task("StrategyQA", "strategyqa.json", (47.4, 54.8, 66.0)),
    "letters": Task("Letters", "last_letters.json", (0.0, 57.6, 60.7)),
    "coin": Task("Coin", "coin_flip.json", (43.2, 91.4, 99.1)),
}
ARC = "arc"
# Forty questions for each system, of the kind that it was made for. GeM-CoT's is a mixture.
TABLE_2 = {
    "auto-cot": {"multiarith": 40},
    "self-prompting": {"csqa": 40},
    "gem-cot": dict(zip(TASKS, (7, 7, 7, 7, 6, 6), strict=True)),
    "critic": {"strategyqa": 40},
    "verify-and-edit": {"strategyqa": 40},
    "mcr": {"strategyqa": 40},
    "self-consistency": {ARC: 40},
}
TABLE_4 = {
    "zero-shot": ("zero-shot", 51.4),
    "maths-demonstrations": ("maths demonstrations, by self-consistency", 70.0),
    "self-consistency": ("identified type's demonstrations, by self-consistency", 77.6),
}
NONE = "–"

Rows = Mapping[tuple[str, int], Row]


def tables(results: Sequence[Results]) -> str:
    if not results:
        return "No results yet."
    order = list(METHODS)
    ordered = sorted(results, key=lambda each: order.index(each.method.partition(":")[0]))
    rows = {each.method: each.rows for each in ordered}
    six = {m: found for m in rows if m not in TABLE_2 and (found := _only(rows[m], *TASKS))}
    sections = {
        "Table 1: accuracy in % (95% interval), and n": _table_1(six),
        "What each step of `paper` adds": _steps(six),
        "Table 2: each system against one call": _table_2(rows),
        "Table 4: accuracy on ARC-c": _table_4(rows),
        "Two methods on the questions of Table 1 that both answered": _pairs(six),
        "Cost of a question, types and confidence": _details(rows),
        "What was measured": "\n".join(map(_provenance, ordered)),
    }
    return "\n\n".join(f"### {title}\n\n{body}" for title, body in sections.items())


def _table_1(six: Mapping[str, Rows]) -> str:
    def line(name: str, rows: Rows, field: str) -> list[str]:
        rates = [rate(getattr(e, field) for e in _only(rows, task).values()) for task in TASKS]
        mean = f"{100 * fmean(r.value for r in rates if r):.1f}" if all(rates) else NONE
        return [name, *map(_with_n, rates), mean]

    lines = []
    for method, rows in six.items():
        if method == "paper":
            lines.append(line("self-consistency (`paper` before revision)", rows, "first_right"))
        lines.append(line(f"`{method}`", rows, "right"))
    for place, name in enumerate(("zero-shot", "Zero-shot-CoT", "AuRoRA")):
        printed = [task.printed[place] for task in TASKS.values()]
        lines.append([f"the paper's {name}", *(f"{x:.1f}" for x in [*printed, fmean(printed)])])
    return _markdown(["method", *(task.title for task in TASKS.values()), "mean"], lines)


def _steps(six: Mapping[str, Rows]) -> str:
    """Each stage against the one before it, on the questions that have both."""
    paper, unaided = six.get("paper", {}), six.get("zero-shot-cot", {})
    sampled = {key: row for key, row in paper.items() if row.alone_right is not None}
    stages = {
        "demonstrations: one sample against Zero-shot-CoT": [
            (unaided[key].right, bool(sampled[key].alone_right))
            for key in sampled.keys() & unaided.keys()
        ],
        "the vote of five": [(bool(row.alone_right), row.first_right) for row in sampled.values()],
        "revision": [(row.first_right, row.right) for row in paper.values()],
    }
    lines = [[name, len(pairs), difference(pairs)] for name, pairs in stages.items() if pairs]
    return _markdown(["step", "n", "points more"], lines)


def _table_2(rows: Mapping[str, Rows]) -> str:
    lines = []
    for method, tasks in TABLE_2.items():
        against = "zero-shot" if ARC in tasks else "zero-shot-cot"
        ours, theirs = rows.get(method, {}), rows.get(against, {})
        if shared := ours.keys() & theirs.keys():
            before, after = ([each[key] for key in shared] for each in (theirs, ours))
            gap = difference([(a.right, b.right) for a, b in zip(before, after, strict=True)])
            tokens = _ratio(measure(after).cost.output_tokens, measure(before).cost.output_tokens)
            right = [sum(row.right for row in each) for each in (after, before)]
            lines.append([f"`{method}`", ", ".join(tasks), gap.n, *right, against, gap, tokens])
    header = ["system", "tasks", "n", "right", "one call", "which is", "points more"]
    return _markdown([*header, "generated tokens"], lines)


def _table_4(rows: Mapping[str, Rows]) -> str:
    lines = []
    for method in {**TABLE_4, **rows}:
        name, printed = TABLE_4.get(method, (f"`{method}`", NONE))
        measured = rate(each.right for each in _only(rows.get(method, {}), ARC).values())
        if measured or method in TABLE_4:
            lines.append([name, _with_n(measured), printed])
    return _markdown(["system", "measured", "the paper"], lines)


def _pairs(six: Mapping[str, Rows]) -> str:
    marks = {m: {str(key): each.right for key, each in rows.items()} for m, rows in six.items()}
    lines = []
    for pair in compare(marks):
        shared = six[pair.first].keys() & six[pair.second].keys()
        a, b = (measure([six[m][key] for key in shared]).cost for m in (pair.first, pair.second))
        gap = pair.difference
        ratios = _ratio(b.output_tokens, a.output_tokens), _ratio(b.seconds, a.seconds)
        name = f"`{pair.second}` against `{pair.first}`"
        lines.append([name, gap.n, gap, f"{gap.p_value:.3f}", *ratios])
    return _markdown(["", "n", "points more", "p", "generated tokens", "time"], lines)


def _details(rows: Mapping[str, Rows]) -> str:
    lines = []
    for method, found in rows.items():
        figures = measure(list(found.values()))
        commonsense = measure(list(_only(found, "csqa", "strategyqa").values())).reliability
        revision = figures.revision
        lines.append(
            [
                f"`{method}`",
                *(NONE if x is None else f"{x:.1f}" for x in figures.cost.model_dump().values()),
                _with_n(figures.identified),
                f"{revision.mended} / {revision.broke}" if revision.revised else NONE,
                f"{figures.reliability.error:.3f}" if figures.reliability else NONE,
                f"{100 * commonsense.surer_half:.1f}" if commonsense else NONE,
                f"{figures.no_answer} / {figures.degraded} / {figures.failed}",
            ]
        )
    header = ["method", "calls", "tokens read", "tokens generated", "seconds", "type identified"]
    header += ["mended / broke", "calibration error", "surer half of CSQA and StrategyQA"]
    return _markdown([*header, "no answer / degraded / failed"], lines)


def _provenance(results: Results) -> str:
    sittings = dict.fromkeys(
        f"{each['recipe'].get('weights', each['recipe']['model'])}, "
        f"recipe {digest(each['recipe'])[:8]}, "
        f"{each['concurrency']} at a time{each['note'] and ', '}{each['note']}"
        for each in results.sittings
    )
    mixed = len({digest(each["recipe"]) for each in results.sittings}) > 1
    return f"- `{results.method}`{' (MIXED RECIPES)' if mixed else ''}: {'; '.join(sittings)}"


def _only(rows: Rows, *datasets: str) -> Rows:
    return {key: each for key, each in rows.items() if key[0] in datasets}


def _with_n(measured: Rate | None) -> str:
    return f"{measured}, {measured.n}" if measured else NONE


def _ratio(part: float | None, whole: float | None) -> str:
    return f"×{part / whole:.2f}" if part is not None and whole else NONE


def _markdown(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    everything = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in everything)
