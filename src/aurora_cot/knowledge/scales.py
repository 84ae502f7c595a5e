"""Accounts say once, above a table, that its amounts are in thousands or millions.

A small model copies $1,234 from such a table as it stands, and when it is told of the scale it puts
that on other figures too. So a program adds it.
"""

import re
from collections.abc import Sequence

from aurora_cot.core.state import Passage
from aurora_cot.text.equations import Equation, equations
from aurora_cot.text.numerals import SCALES
from aurora_cot.text.sentences import sentences
from aurora_cot.text.units import stated_scale
from aurora_cot.verifiers.evidence import scales_by_source

_AMOUNT = re.compile(
    r"(?P<cell>[:|] [-−$€£¥( ]*)?(?<![\w.,])(?P<digits>\d(?:[\d,]*\d)?(?:\.\d+)?)\)?"
    r"(?P<unit> ?(?:%|(?:thousand|million|billion)\b))?"
    r"(?P<ends>(?=[;,.]?(?:$|\n)|[;,] | \|| (?:and|in|for|to|from|at|as) | ?[(\[]\d))?"
)
_UNSCALED = re.compile(
    r"\bper\b|%|\b(?:percent\w*|rates?|ratios?|price|days|number of|headcount|EPS)\b", re.IGNORECASE
)
# A value under its column's name, or under none, as the share that follows an amount.
_OTHER_CELL = re.compile(r": [-−$€£¥( ]*\d|^ [-−$€£¥( ]*\d[\d.,]*[ )%]*$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CONCLUSION = re.compile(r"(?is)(.*\banswer is\b)(.*)")


def unit_of(figure: str, passages: Sequence[Passage], quote: str = "") -> str:
    """A scale or "%", if the figure has that one wherever the passages, or their quote, hold it."""
    units = {
        (found["unit"] or "").strip() or _implied(found, passage, passages)
        for passage in passages
        for sentence in sentences(passage["text"])
        if quote in sentence
        for found in _AMOUNT.finditer(sentence)
        if _value(found["digits"]) == _value(figure)
    }
    return units.pop() if len(units) == 1 else ""


def with_scales(reply: str, passages: Sequence[Passage]) -> str:
    """The reply, with its scale after each bare amount, or each that follows "The answer is"."""

    derived = {
        float(abs(each.result.value)): _shared_unit(each, reply, passages)
        for each in equations(reply)
    }

    def scaled(found: re.Match[str]) -> str:
        if found["unit"] or found["ends"] is None or _YEAR.fullmatch(found["digits"]):
            return found[0]
        unit = derived.get(_value(found["digits"])) or unit_of(found["digits"], passages)
        # A small whole number is as likely a count, which is in the table by chance.
        counts = len(found["digits"]) == 1
        return f"{found[0]} {unit}" if unit in SCALES and not counts else found[0]

    parts = _CONCLUSION.match(reply)
    return parts[1] + _AMOUNT.sub(scaled, parts[2]) if parts else _AMOUNT.sub(scaled, reply)


def _shared_unit(equation: Equation, text: str, passages: Sequence[Passage]) -> str:
    """That of all the amounts of a sum, a difference or a mean."""
    *amounts, last = equation.operands
    signs = set(text[equation.start : equation.end]) & set("*×x/÷")
    is_a_mean = signs in ({"/"}, {"÷"}) and last.value == len(amounts)
    if signs and not is_a_mean:
        return ""
    operands = amounts if is_a_mean else equation.operands
    units = {unit_of(str(abs(each.value)), passages) for each in operands}
    return units.pop() if len(units) == 1 else ""


def _implied(found: re.Match[str], own: Passage, passages: Sequence[Passage]) -> str:
    """The scale of a table's cell, unless its row or column names something else."""
    *row, column = found.string[: found.start("digits")].split(";")
    names = [name for name in row if not _OTHER_CELL.search(name)] + [column]
    names = [name for name in names if "except" not in name]
    if not found["cell"] or found["ends"] is None or any(map(_UNSCALED.search, names)):
        return ""
    nearby = stated_scale([column]) or stated_scale([own["text"]])
    return nearby or scales_by_source(passages)[own["source"]]


def _value(digits: str) -> float:
    return float(digits.replace(",", ""))
