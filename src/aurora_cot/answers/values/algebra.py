"""Mathematical expressions, compared by their values at a few fixed points."""

import cmath
import math
import random
import re
from dataclasses import dataclass

from aurora_cot.text import arithmetic

_POINTS = (1, 2, 3)
_NEGATIVE_POINT = -1

_FUNCTION = re.compile("|".join([*arithmetic.FUNCTIONS, "pi"]))
_MIXED_NUMBER = re.compile(r"(?<![\d.^/])(\d+) (\d+/\d+)")
_RELATION = re.compile(r"(<=|>=|[=<>≤≥≠])")
_MIRRORED = {">": "<", "≥": "≤"}
_NO_MATHEMATICS = re.compile(
    r"""
      ^[\d.]+(?:\ ?-\ ?[\d.]+)+$ | ^\d+(?:/\d+){2}$ | ^0\d+$ | \d\ \d   # 4-6, 1/2/2030, 007
    | [a-zA-Z]\d | ^\d+[a-z]{2}$ | ^\(\w\)$                             # H2O, 9th, (B)
    | [a-zA-Z]{4} | [a-zA-Z]{2}\ [a-zA-Z\d] | \d\ [a-zA-Z]{2}           # words
    | ^[a-zA-Z\s]*$ | ^[a-zA-Z\s/-]*[a-zA-Z]{2}[a-zA-Z\s/-]*$           # X-ray, AC/DC
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Expression:
    """An expression, or several with a relation between each two."""

    sides: tuple[str, ...]
    relations: tuple[str, ...]

    def at(self, point: int) -> list[complex]:
        def variable(name: str) -> complex:
            return math.copysign(random.Random(f"{name} {point}").uniform(0.3, 1.7), point)

        return [arithmetic.evaluate(side, variable) for side in self.sides]


def mixed(text: str) -> str:
    """With "1 1/2" as the sum that it is."""
    return _MIXED_NUMBER.sub(r"(\1+\2)", text)


def parse(text: str) -> Expression | None:
    text = mixed(text.replace("–", "-").strip())
    if len(text) > arithmetic.LONGEST or _NO_MATHEMATICS.search(_FUNCTION.sub("√", text)):
        return None
    pieces = _RELATION.split(text)
    sides = pieces[::2]
    relations = [{"<=": "≤", ">=": "≥"}.get(sign, sign) for sign in pieces[1::2]]
    if relations and all(sign in _MIRRORED for sign in relations):
        sides, relations = sides[::-1], [_MIRRORED[sign] for sign in reversed(relations)]
    expression = Expression(tuple(sides), tuple(relations))
    try:
        for point in _POINTS:
            expression.at(point)
    except (ArithmeticError, ValueError):
        return None
    return expression


def same(a: Expression, b: Expression) -> bool:
    if a.relations != b.relations:
        return False
    has_modulus = any("|" in side or "abs" in side for side in a.sides + b.sides)
    try:
        pairs = [(a.at(n), b.at(n)) for n in _POINTS + (_NEGATIVE_POINT,) * has_modulus]
        if all(all(map(_close, ours, theirs)) for ours, theirs in pairs):
            return True
        if len(a.relations) != 1:
            return False
        # Two equations are one if a constant factor turns the one into the other.
        gaps = [(ours[0] - ours[1], theirs[0] - theirs[1]) for ours, theirs in pairs]
        factors = [ours / theirs for ours, theirs in gaps]
    except (ArithmeticError, ValueError):
        return False
    keeps_direction = factors[0].real > 0 or (a.relations[0] in "=≠" and factors[0] != 0)
    varies = gaps[0] != gaps[1]
    return varies and keeps_direction and all(_close(factors[0], each) for each in factors)


def _close(a: complex, b: complex) -> bool:
    return cmath.isclose(a, b, rel_tol=1e-11)
