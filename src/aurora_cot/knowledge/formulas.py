"""Works out a formula that a model wrote over figures from passages, and finds each figure.

The model chooses the figures and the formula, and does no arithmetic. Nothing is executed: the
formula is parsed, and only numbers, dates and the four operations are evaluated.
"""

import re
from collections.abc import Sequence
from datetime import date

from aurora_cot.core.state import Calculation, Figure, Passage
from aurora_cot.knowledge.scales import unit_of
from aurora_cot.text import arithmetic
from aurora_cot.text.dates import moments
from aurora_cot.text.quantities import quantities
from aurora_cot.text.sentences import sentences
from aurora_cot.text.words import terms

_CONSTANTS = {*map(str, range(13)), "24", "52", "60", "100", "365", "1000", "1000000"}
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", "[": "(", "]": ")"})
_LINE = re.compile(r"^[\s*`•-]*(?:\d\.\s)?([^=\n]{1,80}?)[\s*`]*=(.+)$", re.MULTILINE)
_COLON = re.compile(r"^([^=\n]+):(?=[ $€£¥(-]*[\d,.]+[ %)]*$)", re.MULTILINE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FIGURE = re.compile(rf"{_DATE.pattern}|\d+(?:\.\d+)?")
_LONE_FIGURE = re.compile(rf"([-(]*) *({_FIGURE.pattern})\)?(?: *[^\W\d][^\d+*=]*| +\([^()]*\))?")
_BRACKETED = re.compile(r"[:|] [$€£¥ ]*\([$€£¥]?([\d,.]+)%?\)")
_ROUNDING = re.compile(r"\bround(?=\()|, ?\d(?=\))|\.days\b")
_NEGATION = re.compile(r"(?:^|[-*/(]) ?-")
_PERCENTAGE = re.compile(r"\* ?100\)*$|^\(*100 ?\*")
_DECORATION = re.compile(r"#.*|[$€£¥%`\"']|(?<=\d),(?=\d{3})|\.\s*$")
_OPERATORS = "-−+*×/÷"
_OPERAND = r"\(*[$€£¥]?\d(?:[\d,]*\d)?(?:\.\d+)?\)*"
_SUM = re.compile(rf"{_OPERAND}(?: [{_OPERATORS}] {_OPERAND})+(?![%\w])")
_MORE = re.compile(rf"[\d%]\)* [{_OPERATORS}] | [{_OPERATORS}] [($€£¥]*\d")


class BadFormula(Exception):
    """Its message is the cause, as a clause."""


def calculate(written: str, question: str, passages: Sequence[Passage]) -> Calculation | None:
    """From lines of `name = figure` that end in `name = formula`. None if there is no formula."""
    formula, names = _expand(written)
    figures = list(dict.fromkeys(_FIGURE.findall(formula)))
    if len(_FIGURE.findall(formula)) < 2:
        return None
    located = [
        _locate(figure, names.get(figure, ""), question, passages)
        for figure in figures
        if figure in names or figure not in _CONSTANTS
    ]
    if all(figure["passage"] is None for figure in located):
        return None
    formula = _signed(formula, located)
    try:
        value = _value(_ROUNDING.sub("", formula))
    except ZeroDivisionError:
        raise BadFormula("its formula divides by zero") from None
    except (ValueError, OverflowError):
        raise BadFormula("its formula is not plain arithmetic") from None
    worked = Calculation(figures=located, formula=formula, value=value, question=question)
    return {**worked, "unit": unit} if (unit := _unit(worked, passages)) else worked


def shown_in(reply: str) -> str | None:
    """The one sum that a reply writes out in bare figures, as a line for `calculate`.

    A small model that gets a sum wrong has usually set it up rightly.
    """
    found = _SUM.search(reply)
    if not found or _MORE.search(reply.replace(found[0], "0")):
        return None
    is_a_span = all(len(each) == 4 and each.isdigit() for each in found[0].strip("()").split(" - "))
    return None if is_a_span else f"result = {found[0]}"


def _expand(written: str) -> tuple[str, dict[str, str]]:
    """The last formula with every name replaced by its figure, and the figures' names."""
    meanings: dict[str, str] = {}
    names: dict[str, str] = {}
    last = ""
    for name, stated in _LINE.findall(_COLON.sub(r"\1 =", written)):
        formula = stated.partition("=")[0].translate(_SIGNS)
        if meanings:
            known = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
            formula = re.sub(rf"(?<![\w.])(?:{known})(?!\w)", lambda m: meanings[m[0]], formula)
        formula = " ".join(_DECORATION.sub("", formula).split())
        if len(formula) > arithmetic.LONGEST:
            raise BadFormula("its formula is too long")
        if not (lone := _LONE_FIGURE.fullmatch(formula)):
            last, meanings[name] = formula, f"({formula})"
        elif name not in meanings:  # or else the model has done the arithmetic after all
            names.setdefault(lone[2], name.replace("_", " "))
            # Accounts write a negative amount in brackets.
            meanings[name] = f"(-{lone[2]})" if lone[1] else lone[2]
    return last, names


def _signed(formula: str, figures: Sequence[Figure]) -> str:
    """In a change from a loss to a profit, a small model forgets that (3.2) is negative."""
    if len({figure["quote"] for figure in figures}) > 1 or "+" in formula:
        return formula
    bracketed = {found.replace(",", "") for found in _BRACKETED.findall(figures[0]["quote"])}
    negative = {figure["value"] for figure in figures} & bracketed
    if len(negative) == len(figures) or _NEGATION.search(formula):
        return formula
    return _FIGURE.sub(
        lambda found: f"(-{found[0]})" if found[0] in negative else found[0], formula
    )


def _value(formula: str) -> str:
    """Dates count as days. The result is a date if it moves a day when they all do."""
    if not set(formula.replace("abs(", "(")) <= set("0123456789.+-*/() ") or "**" in formula:
        raise ValueError

    def with_dates_moved(days: int) -> float:
        counted = _DATE.sub(lambda day: str(date.fromisoformat(day[0]).toordinal() + days), formula)
        return arithmetic.evaluate(counted).real

    value = with_dates_moved(0)
    moved = with_dates_moved(1) - value
    if moved == 1:
        return date.fromordinal(int(value)).isoformat()
    if moved:
        raise ValueError
    return f"{value:.{2 if abs(value) >= 1 else 4}f}".rstrip("0").rstrip(".")


def _unit(worked: Calculation, passages: Sequence[Passage]) -> str:
    """A percentage, or the scale that the figures of a sum, difference or mean share."""
    formula, figures = worked["formula"], worked["figures"]
    if "/" in formula and _PERCENTAGE.search(formula):
        return "%"
    divisors = set(re.findall(r"/[ (-]*([\d.]+)", formula))
    if "*" in formula or _DATE.search(formula) or divisors & {f["value"] for f in figures}:
        return ""
    units = {unit_of(figure["value"], passages, figure["quote"]) for figure in figures}
    return units.pop() if len(units) == 1 else ""


def _locate(figure: str, name: str, question: str, passages: Sequence[Passage]) -> Figure:
    """Of the sentences that hold the figure, the one most like its name."""
    places = [(n, text) for n, p in enumerate(passages, start=1) for text in sentences(p["text"])]
    holding = [place for place in [*places, (None, question)] if _holds(place[1], figure)]
    if not holding:
        raise BadFormula(f"its figure {figure} is in no passage")
    wanted = set(terms(name or question))
    number, quote = max(
        holding,
        key=lambda place: (place[0] is not None, len(wanted & set(terms(place[1])))),
    )
    return Figure(name=name, value=figure, passage=number, quote=quote)


def _holds(text: str, figure: str) -> bool:
    if _DATE.fullmatch(figure):
        year, month, day = map(int, figure.split("-"))
        dates = [each for each in moments(text) if each.year in (year, None)]
        orders = [(each.day, each.month) for each in dates if each.either_order]
        return (month, day) in [*orders, *((each.month, each.day) for each in dates)]
    found = [part for each in quantities(text) for part in each.parts or [each]]
    return any(float(figure) == abs(float(n)) for each in found for n in (each.value, each.bare))
