"""The value of a written expression. Nothing is executed.

Arithmetic is in floating point, so a tower of powers overflows at once where a symbolic library
would never return, and no time-out is needed.
"""

import cmath
import math
import re
from collections.abc import Callable

LONGEST = 400

FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    **{"arcsin": cmath.asin, "arccos": cmath.acos, "arctan": cmath.atan},
    **{"sin": cmath.sin, "cos": cmath.cos, "tan": cmath.tan, "exp": cmath.exp, "abs": abs},
    **{"sqrt": cmath.sqrt, "√": cmath.sqrt, "ln": cmath.log, "log": cmath.log10},
    "cot": lambda angle: 1 / cmath.tan(angle),
    "sec": lambda angle: 1 / cmath.cos(angle),
    "csc": lambda angle: 1 / cmath.sin(angle),
}
# Infinity stands in as a large number that no answer will hit by chance.
_CONSTANTS = {"π": math.pi, "pi": math.pi, "e": math.e, "i": 1j, "∞": math.pi * 1e99}
_NUMBER = r"\d+(?:\.\d+)?|\.\d+"
_NAME = re.compile(r"[a-zA-Zα-ω](?:_\w+)?")
_TOKEN = re.compile(rf"{_NUMBER}|{'|'.join(FUNCTIONS)}|pi|{_NAME.pattern}|\S")
_SPELLINGS = str.maketrans({"×": "*", "·": "*", "÷": "/", "–": "-", "−": "-", "²": "^2", "³": "^3"})


def _no_variable(name: str) -> complex:
    raise ValueError(f"{name} has no value")


def evaluate(expression: str, variable: Callable[[str], complex] = _no_variable) -> complex:
    """Raises ValueError where the text is no expression, and ArithmeticError if it has no value."""
    if len(expression) > LONGEST:
        raise ValueError("the expression is too long")
    try:
        value = _Evaluation(expression.translate(_SPELLINGS).replace("**", "^"), variable).value()
    except RecursionError:
        raise ValueError("the expression is nested too deeply") from None
    if not cmath.isfinite(value):
        raise OverflowError
    return value


def value_of(expression: str) -> float | None:
    """None unless the expression is one real number."""
    try:
        value = evaluate(expression)
    except (ArithmeticError, ValueError):
        return None
    is_real = abs(value.imag) <= 1e-12 * abs(value) and "∞" not in expression
    return value.real if is_real else None


class _Evaluation:
    """Recursive descent."""

    def __init__(self, text: str, variable: Callable[[str], complex]) -> None:
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(text))]
        self._variable = variable
        self._in_modulus = False

    def value(self) -> complex:
        return self._closed_by("")

    def _closed_by(self, bracket: str) -> complex:
        total = self._product()
        while sign := self._take("+", "-"):
            total += self._product() * (1 if sign == "+" else -1)
        if self._tokens[-1] != bracket:
            raise ValueError
        self._take(bracket)
        return total

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens[-1] and self._tokens[-1] in wanted else ""

    def _product(self) -> complex:
        product = self._power()
        while True:
            if self._take("/"):
                product /= self._power()
            elif self._take("*") or self._factor_follows():
                product *= self._power()
            else:
                return product

    def _factor_follows(self) -> bool:
        token = self._tokens[-1]
        opens_a_modulus = token == "|" and not self._in_modulus
        return token[:1].isalnum() or token in ("(", "{", "√", "∞") or opens_a_modulus

    def _power(self) -> complex:
        if sign := self._take("+", "-"):
            # Not -x, whose imaginary part of -0.0 would put a root on the other branch.
            return self._power() if sign == "+" else 0 - self._power()
        base = self._atom()
        if self._take("!"):
            base = complex(math.gamma(base.real + 1))
        return base ** self._power() if self._take("^") else base

    def _atom(self) -> complex:
        token = self._take(self._tokens[-1])
        if token in ("(", "{"):
            return self._closed_by(")" if token == "(" else "}")
        if token == "|":
            self._in_modulus = True
            inside = self._closed_by("|")
            self._in_modulus = False
            return complex(abs(inside))
        if token in FUNCTIONS:
            return self._applied(token)
        if token in _CONSTANTS:
            return complex(_CONSTANTS[token])
        if _NAME.fullmatch(token):
            return complex(self._variable(token))
        return complex(float(token))

    def _applied(self, function: str) -> complex:
        exponent = self._atom() if self._take("^") else 1
        bracketed = self._tokens[-1] == "("
        argument = self._atom() if bracketed or function == "√" else self._power()
        while not bracketed and function != "√" and _NAME.fullmatch(self._tokens[-1]):
            argument *= self._power()  # sin 2x
        return complex(FUNCTIONS[function](argument)) ** exponent
