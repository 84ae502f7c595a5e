"""An answer that is a number, with any unit or currency, and when two are the same."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from aurora_cot.answers.values import algebra, wording
from aurora_cot.text import arithmetic, units
from aurora_cot.text.languages import language_of
from aurora_cot.text.numerals import in_digits
from aurora_cot.text.quantities import EXACT, Quantity, normal, quantities

_ABOUT = re.compile(
    r"(?i)^(?:(?:it is|it's|about|around|approximately|roughly|exactly|within|in|etwa|ca\.|ungefähr"
    r"|aproximadamente|unos|unas|大?约) |[~≈] ?)+"
)
_CODE = re.compile(r"0\d+|\d{3}0s")
_FORMULA = re.compile(r".*?(?=°| (?!pi\b|sqrt)[a-z]{2}|$)")
# Letters that go on from a number as an expression's do: the k of 2k, the i of 3 i, 2m^3k.
_VARIABLE = re.compile(r"[a-zA-Zα-ω]| (?:[a-zα-ω](?![a-zA-Zà-ÿ/-]| [a-z]{2})|pi\b)")
_COUNTED = re.compile(r"(?!(?:is|are|was) )(?:(?:[^\W\d_π]|[ /-])[²³]?){0,60}")
_NORMAL = re.compile(r"-?\d{1,1500}(?:\.\d{1,1500})?")


@dataclass(frozen=True)
class Amount:
    quantity: Quantity
    rest: str
    """What is counted, or what follows the unit: "eggs", "per day"."""

    def to_json(self) -> dict[str, int | float | str | None]:
        """A number too large for a float stays text."""
        number = normal(self.quantity.value)
        kind = str if len(number.partition(".")[0]) > 300 else float if "." in number else int
        unit = f"{self.quantity.unit} {self.rest}".strip().replace(" /", "/")
        return {"value": kind(number), "unit": unit or None}


def parse(text: str, question: str = "") -> Amount | None:
    language = language_of(question, text)
    text = _ABOUT.sub("", in_digits(text, language).strip())
    if _CODE.fullmatch(text):
        return None
    readings = [each for each in quantities(text, "en")[:1] if each.start == 0]
    formula = _FORMULA.findall(text)[0]
    if (
        algebra.parse(formula)
        and (value := arithmetic.value_of(algebra.mixed(formula))) is not None
    ):
        unit, end = units.unit_at(text, len(formula) + text.startswith(" ", len(formula)))
        readings.append(Quantity(0, end, Decimal(f"{value:.15g}"), unit))
    for quantity in readings:
        rest = text[quantity.end :].strip()
        is_a_name = (
            language != "de" and rest[:1].isupper() and rest[1:3].islower() and len(rest) > 3
        )
        if not _COUNTED.fullmatch(rest) or is_a_name or wording.is_qualified(rest):
            continue
        if quantity.qualifier:  # five working days are not five days
            return Amount(replace(quantity, unit=""), text[text.index(quantity.qualifier) :])
        if not is_algebra(quantity, text, question):
            return Amount(quantity, rest)
    return None


def is_algebra(quantity: Quantity, text: str, question: str) -> bool:
    """Whether letters after the number are variables, though they may be spelt like a unit."""
    written = text[quantity.start : quantity.end]
    letter = written.lstrip("-0123456789./")[:1] if len(quantity.unit.rstrip("²³")) == 1 else ""
    if not letter.isalpha():
        return not quantity.unit and bool(_VARIABLE.match(text, quantity.end))
    if quantity.unit[1:] and letter != "m":  # there are no square seconds
        return True
    # The m of 3m is no metre where the question has an m of its own.
    is_asked_about = re.search(rf"(?<![\w'])(?<!\d ){letter}\b", question)
    return bool(is_asked_about or _VARIABLE.match(text, quantity.end))


def same(a: Amount, b: Amount) -> bool:
    if a.rest and b.rest and wording.key(a.rest) != wording.key(b.rest):
        return False
    if bool(a.quantity.unit) != bool(b.quantity.unit) and (b if a.quantity.unit else a).rest:
        return False  # 5 cats are not 5 kg
    return same_amount(a.quantity, b.quantity)


def same_amount(a: Quantity, b: Quantity) -> bool:
    """A bare number is the same as that number in any unit, but two units must agree."""
    for ours, theirs in ((a, b), (b, a)):
        value = units.convert(ours.value, ours.unit or theirs.unit, theirs.unit or ours.unit)
        shares = [ours.value / 100] * (ours.unit == "%" and not theirs.unit)
        for each in [] if value is None else [value, *shares]:
            ours_, theirs_ = normal(each), normal(theirs.value)
            # Only what is written as a decimal can be a rounding.
            rounds = theirs.step and len(theirs_) < len(ours_)
            if same_number(ours_, theirs_) if rounds else ours_ == theirs_:
                return True
    return False


def same_number(a: str, b: str) -> bool:
    """Equal, or one is a fair rounding of the other's long tail: 0.67 or 33.3, but not 0.7 or 2."""
    if not (_NORMAL.fullmatch(a) and _NORMAL.fullmatch(b)):
        return a == b
    short, long = sorted((a, b), key=_places)
    if Decimal(short) == Decimal(long):
        return True
    digits = short.lstrip("-").replace(".", "")
    if not _places(short) or _places(long) < 3 or len(digits) < 3 or len(digits.lstrip("0")) < 2:
        return False
    return Decimal(long).quantize(Decimal(short), context=EXACT) == Decimal(short)


def _places(number: str) -> int:
    return len(number.partition(".")[2])
