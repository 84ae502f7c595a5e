"""Works out a formula that a model wrote over figures from passages, and finds each figure.

The model chooses the figures and the formula, and does no arithmetic. Nothing is executed: the
formula is parsed, and only numbers, dates and the four operations are evaluated.
"""

import ast
import calendar
import operator
import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from fractions import Fraction
from typing import Any

from aurora_cot.core.state import Calculation, Figure, Passage
from aurora_cot.knowledge.citations import sentences
from aurora_cot.knowledge.scales import unit_of
from aurora_cot.verifiers.terms import terms

_LONGEST = 400
_CONSTANTS = {*map(str, range(13)), "24", "52", "60", "100", "365", "1000", "1000000"}
_OPERATIONS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", "[": "(", "]": ")"})
_LINE = re.compile(r"^[\s*`•-]*(?:\d\.\s)?([^=\n]{1,80}?)[\s*`]*=(.+)$", re.MULTILINE)
_COLON = re.compile(r"^([^=\n]+):(?=[ $€£¥(-]*[\d,.]+[ %)]*$)", re.MULTILINE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FIGURE = re.compile(rf"{_DATE.pattern}|\d+(?:\.\d+)?")
_LONE_FIGURE = re.compile(rf"([-(]*) *({_FIGURE.pattern})\)?(?: *[^\W\d][^\d+*=]*| +\([^()]*\))?")
_BRACKETED = re.compile(r"[:|] [$€£¥ ]*\([$€£¥]?([\d,.]+)%?\)")
_NEGATION = re.compile(r"(?:^|[-*/(]) ?-")
_PERCENTAGE = re.compile(r"\* ?100\)*$|^\(*100 ?\*")
_DECORATION = re.compile(r"#.*|[$€£¥%`\"']|(?<=\d),(?=\d{3})|\.\s*$")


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
        tree = ast.parse(_FIGURE.sub(r'"\g<0>"', formula), mode="eval").body
        value = _shown(_evaluate(tree))
    except ZeroDivisionError:
        raise BadFormula("its formula divides by zero") from None
    except (SyntaxError, TypeError, ValueError, OverflowError):
        raise BadFormula("its formula is not plain arithmetic") from None
    worked = Calculation(figures=located, formula=formula, value=value)
    return {**worked, "unit": unit} if (unit := _unit(worked, passages)) else worked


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
        if len(formula) > _LONGEST:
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


def _evaluate(node: ast.expr) -> Fraction | date:
    match node:
        case ast.Constant(str(text)):
            return date.fromisoformat(text) if _DATE.fullmatch(text) else Fraction(text)
        case ast.UnaryOp(ast.USub(), operand):
            return _negated(_evaluate(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATIONS:
            return _apply(_OPERATIONS[type(sign)], _evaluate(left), _evaluate(right))
        case ast.Attribute(value, "days"):
            return _evaluate(value)
        case ast.Call(ast.Name("abs"), [argument], []):
            return abs(_negated(_evaluate(argument)))
        case ast.Call(ast.Name("round"), [argument, *_], []):
            return _evaluate(argument)
    raise ValueError


def _negated(value: Fraction | date) -> Fraction:
    if isinstance(value, date):
        raise TypeError
    return -value


def _apply(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Fraction | date:
    """Beside a date, a number counts days."""
    if isinstance(left, date) and isinstance(right, Fraction):
        right = timedelta(days=float(right))
    result: Fraction | date | timedelta = operation(left, right)
    return Fraction(result.days) if isinstance(result, timedelta) else result


def _shown(value: Fraction | date) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return f"{float(value):.{2 if abs(value) >= 1 else 4}f}".rstrip("0").rstrip(".")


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
    wanted = {term.key for term in terms(name or question)}
    number, quote = max(
        holding,
        key=lambda place: (place[0] is not None, len(wanted & {t.key for t in terms(place[1])})),
    )
    return Figure(name=name, value=figure, passage=number, quote=quote)


def _holds(text: str, figure: str) -> bool:
    found = terms(text)
    numbers = {n for t in found if t.value is not None for n in (t.value, float(t.word))}
    if not _DATE.fullmatch(figure):
        return float(figure) in numbers
    year, month, day = map(int, figure.split("-"))
    named = 1 <= month <= 12 and calendar.month_name[month].lower() in {t.key for t in found}
    years = {term.value for term in found if term.unit == "date" and term.value}
    return day in numbers and (named or month in numbers) and (year in years or not years)
