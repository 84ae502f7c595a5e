"""The sums that a text writes out, such as "(150 - 120) / 120 = 25%", and whether they hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from aurora_cot.text import arithmetic, units
from aurora_cot.text.quantities import Quantity, quantities

_MOST_OPERANDS = 13

# What may follow a number in a sum: "3 nights", "$40 per night", "$2/km".
_LABEL = r"(?:÷[a-z]+)?(?: (?!x\b)[^\W\d]+(?:÷[a-z]+)?){0,3}"
_OPERATOR = re.compile(rf"{_LABEL}(?P<sign>[ )]*(?:[-–−+*×·÷^]|(?<![a-z])x)[ (]*)")
_EQUALS = re.compile(rf"{_LABEL}(?P<closing>[ )]*)[=≈] ?(?:about |approximately |~)?\**")
_DIGITS = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_TIMES = re.compile(r"(?<=\d)x(?=\d)")


@dataclass(frozen=True)
class Equation:
    start: int
    end: int
    operands: tuple[Quantity, ...]
    result: Quantity
    holds: bool
    value: float
    """What it really comes to, under the reading that is nearest to its result."""


def equations(text: str) -> Iterator[Equation]:
    """A sum that does not hold is given only if it is plainly wrong.

    It is left out if it may be algebra, the end of a longer sum, or a change of unit.
    """
    text = _TIMES.sub("×", text).replace("/", "÷")  # so that 30/120 is two numbers
    found = quantities(text)
    gaps = [text[a.end : b.start] for a, b in pairwise(found)]
    signs = [_OPERATOR.fullmatch(gap) for gap in gaps] + [None]
    for last, gap in enumerate(gaps):
        equals = _EQUALS.fullmatch(gap)
        first = last
        while first and signs[first - 1] and last - first < _MOST_OPERANDS:
            first -= 1
        if not equals or first == last or signs[last + 1]:
            continue
        operands, result = found[first : last + 1], found[last + 1]
        between = [sign["sign"].replace("x", "×") for sign in signs[first:last] if sign]
        shape = "{}".join(["", *between, equals["closing"]])
        opened = max(shape.count(")") - shape.count("("), 0)
        values = [*_values("(" * opened + shape, operands, result)]
        holds = any(_rounds_to(value, result) for value in values)
        before = text[: operands[0].start].rstrip("( ")
        if holds or (values and _is_plain(before, [*operands, result])):
            start = operands[0].start
            start -= opened * text.endswith("(" * opened, 0, start)
            value = min(values, key=lambda each: abs(abs(each) - abs(float(result.value))))
            yield Equation(start, result.end, operands, result, holds, value)


def with_sums_mended(text: str) -> str:
    """Each wrong result gives way to the right one wherever it stands, and so in later sums too."""
    for _ in range(_MOST_OPERANDS):
        if not (wrong := next((each for each in equations(text) if not each.holds), None)):
            break
        stated = wrong.result
        is_an_operand = abs(stated.value) in {abs(each.value) for each in wrong.operands}
        if is_an_operand or wrong.value * float(stated.value) < 0:
            break  # the reply may mean another sum than it shows
        grouping = "," * ("," in text[wrong.start : wrong.end])
        places = max(2, 2 - stated.bare.adjusted())
        right = f"{abs(wrong.value) / stated.scale:{grouping}.{places}f}"
        right = right.removesuffix("." + "0" * places)
        for each in reversed(quantities(text)):
            if (abs(each.value), each.unit) == (abs(stated.value), stated.unit):
                mended = _DIGITS.sub(right, text[each.start : each.end], count=1)
                text = text[: each.start] + mended + text[each.end :]
    return text


def _values(shape: str, operands: Sequence[Quantity], result: Quantity) -> Iterator[float]:
    """The sum's value under each fair reading of its percentages, scales and units."""

    def converted(each: Quantity) -> Decimal:
        return units.convert(each.value, each.unit, result.unit) or each.value

    readings = (
        ([each.value / 100 if each.unit == "%" else each.value for each in operands], 1),
        ([each.value for each in operands], 1),
        ([each.bare for each in operands], result.scale),  # "(3 + 5) / 2 = 4 million"
        ([converted(each) for each in operands], 1),
    )
    has_share = any(each.unit == "%" for each in (*operands, result))
    for reading, scale in readings:
        value = arithmetic.value_of(shape.format(*(f"({number:f})" for number in reading)))
        if value is not None:
            # "30 / 120 = 25%" and "30 / 120 * 100% = 25" are both fair ways to write it.
            yield from (value, value * 100) if has_share else (value * scale,)
    if len(operands) == 2 and operands[1].unit == "%" and shape.strip("{}() ") in ("+", "-"):
        change = operands[1].value / 100 * (1 if "+" in shape else -1)
        yield float(operands[0].value * (1 + change))  # "$200 + 10% = $220"


def _rounds_to(value: float, stated: Quantity) -> bool:
    """To the places that were written, so 25 stands for 25.3 but 30 does not stand for 27."""
    step = min(stated.step, Decimal(stated.scale))
    # A fall is often given without its sign.
    return abs(abs(value) - abs(float(stated.value))) <= 0.51 * float(step) + 1e-12 * abs(value)


def _is_plain(before: str, numbers: Sequence[Quantity]) -> bool:
    goes_on = before[-1:].isdigit() or before.endswith(tuple("+*×·÷^√"))
    goes_on |= before.endswith(("-", "−")) and bool(before[:-1].rpartition("\n")[2].strip())
    goes_on &= not before.endswith("**")
    measures = [units.measure(unit) for unit in {each.unit for each in numbers} - {"", "%"}]
    mixed = len(set(measures)) < len(measures) or {"time", "months"} <= set(measures)
    return not goes_on and not mixed
