"""The numbers in a text, each with its place, its exact value and its unit."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from functools import lru_cache

from aurora_cot.text import units
from aurora_cot.text.languages import Language
from aurora_cot.text.numerals import SCALES, rewritten
from aurora_cot.text.words import STOP_WORDS

EXACT = Context(prec=3000, rounding=ROUND_HALF_UP)
_SIGNIFICANT_DIGITS = 12  # enough for any answer, and few enough to hide a float's noise
_ROUGHEST = Decimal("0.03")

_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_NUMBER = re.compile(
    rf"""
    (?P<sign>(?<![\w)%])[-–]|^-\ |\b(?:minus|negative)\ )?
    (?: (?P<currency>(?:US)?[$€£¥₹]|\b(?-i:USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|MXN|Rs\.?))
        \ ?(?P<inner_sign>-)?
      | (?<=\dh)(?=\d\d?m)                     # 1h15min
      | (?<![a-z\d_])(?<!\d\.)(?<!(?-i:[A-Z])-) )  # not G4, 1.2.3 or XK-204
    (?: (?(currency)(?!))(?:(?P<whole>\d{{1,9}})(?:\ and\ |[ -]))?
        (?P<above>\d{{1,300}}(?:\.\d{{1,30}})?)\ ?/\ ?(?!0+(?!\.?\d))
        (?P<below>\d{{1,300}}(?:\.\d{{0,30}}[1-9])?)(?![,/]\d)
      | (?P<digits>
          (?:\d{{1,3}}(?:(?:,\d\d){{0,9}}(?:,\d{{3}}){{1,99}}|(?:\ \d{{3}}){{1,9}})(?!\d)
            | \d{{1,300}})
          (?:\.\d{{1,300}})? | (?<![\w.])\.\d{{1,300}})
        (?:(?:e|\ ?[x×]\ ?10\^)(?P<exponent>[-+]?\d{{1,3}}))?
    )(?!\.?\d)
    (?: (?P<ordinal>st|nd|rd|th)\b
      | (?P<scales>(?:[ -]?(?:{"|".join(SCALES)})\b){{1,2}}
          | (?(currency)\ ?(?:{"|".join(_SHORT_SCALES)})|(?:(?-i:k)(?=\ [a-z]{{3}})|bn))\b) )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ONE_OF_A_UNIT = re.compile(r"(?i)\ban?(?= (?:minute|hour|day|week|fortnight|month|year|decade)\b)")
_RESTATED = re.compile(r"(?<![\d.,])(\d{1,12}) \(\1\)")  # a contract's "two (2) years"
_ADJECTIVE = re.compile(r"([a-z]+) ")
# As in "Lead time (days): 14", "total_cents": 48800 and weightKg = 3.
_LABEL = re.compile(
    r"""(?<![Pp]er)(?:\((?:in\ )?|_|\ in\ |(?<=[a-z])(?=[A-Z]))
    (?P<unit>[A-Za-z][a-z]*|[A-Z]{2,3}|[$€£¥₹%]|°[CF])\)?["'*]*\ ?[:=|]\ ?["']?\Z""",
    re.VERBOSE,
)
_RANGE = ("-", "–", " - ", " – ", " to ", " and ", " or ")
_COMPOUND = ("", " ", ", ", " and ", ", and ", " und ", " y ")


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    value: Decimal
    unit: str = ""
    """A symbol of `units`, such as "$" or "day"."""
    scale: int = 1
    """What "million" or the like multiplied the written number by."""
    step: Decimal = Decimal(0)
    """The last place that it was written to: 0.1 for 2.5, 100 for 1,200. A fraction's is 0."""
    qualifier: str = ""
    """The "working" of "5 working days"."""
    ordinal: bool = False
    vague: bool = False
    """Its words are as often no number: "one", "first", "a day"."""
    parts: tuple["Quantity", ...] = ()
    """Of "2 h 30 min", whose own value is 150 min."""

    @property
    def bare(self) -> Decimal:
        """The number without its scale."""
        return self.value / self.scale

    def scaled(self, scale: str) -> "Quantity":
        """As it stands under a heading such as "in millions", unless it has its own scale."""
        factor = SCALES.get(scale, 1) if self.scale == 1 and self.unit != "%" else 1
        value, step = self.value * factor, self.step * factor
        return replace(self, value=value, step=step, scale=self.scale * factor)

    def negated(self) -> "Quantity":
        return replace(self, value=-self.value)

    def comparable(self, other: "Quantity") -> bool:
        """Whether the two measure the same thing. A number with no unit may measure anything."""
        if not (self.unit and other.unit):
            return True
        return units.convert(self.value, self.unit, other.unit) is not None

    def follows_from(self, given: "Quantity") -> bool:
        """Whether this is the given quantity: as it stands, in another unit, or fairly rounded."""
        value = units.convert(given.value, given.unit or self.unit, self.unit or given.unit)
        if value is None:
            return any(map(self.follows_from, given.parts))
        if normal(value) == normal(self.value) or any(map(self.follows_from, given.parts)):
            return True
        if not self.unit and self.scale == 1 and self.value == given.bare:
            return True  # a bare 150 stands for "$150 million" in a sum or a field
        # "$1,200" may be exact, but "$84 million" and "6.7%" are plainly rounded.
        may_round = self.scale > 1 or abs(value) >= 10**4
        step = self.step if may_round else min(self.step, Decimal(1))
        return abs(self.value - value) <= min(step / 2, _ROUGHEST * abs(value))


@lru_cache(maxsize=4096)
def quantities(text: str, language: Language | None = None) -> tuple[Quantity, ...]:
    """Every number, in figures or in words, in order. Those of dates and times are among them."""
    work = rewritten(text, language)
    work.sub(_ONE_OF_A_UNIT, "1")
    work.sub(_RESTATED, lambda number: number[1])
    with localcontext(EXACT):
        found = list(_joined([_read(number) for number in _NUMBER.finditer(work.text)], work.text))

    def placed(quantity: Quantity) -> Quantity:
        start, end = work.origin(quantity.start, quantity.end)
        in_words = not any(map(str.isnumeric, text[start:end])) or text[start] == "一"
        is_small = quantity.value <= 2 if quantity.ordinal else quantity.value == 1
        is_plain = quantity.unit and not text[start:end].lower().startswith(("a ", "an "))
        vague = in_words and is_small and not is_plain
        parts = tuple(map(placed, quantity.parts))
        return replace(quantity, start=start, end=end, vague=vague, parts=parts)

    return tuple(map(placed, found))


def normal(value: Decimal) -> str:
    """Plain decimal notation, with no needless zero."""
    with localcontext(EXACT):
        places = max(2, _SIGNIFICANT_DIGITS - 1 - value.adjusted())
        return f"{round(value, places).normalize() + 0:f}"


def _read(number: re.Match[str]) -> Quantity:
    if number["digits"]:
        digits = number["digits"].replace(",", "").replace(" ", "")
        value = Decimal(digits).scaleb(int(number["exponent"] or 0))
        last_place = (value if "." in digits else value.normalize()).as_tuple().exponent
        step = Decimal(1).scaleb(int(last_place))
    else:
        value = Decimal(number["above"]) / (Decimal(number["below"]) or 1)
        value, step = value + Decimal(number["whole"] or 0), Decimal(0)
    names = (number["scales"] or "").casefold().replace("-", " ").split()
    scale = math.prod((SCALES | _SHORT_SCALES).get(name, 1) for name in names)
    sign = -1 if number["sign"] or number["inner_sign"] else 1
    found = Quantity(*number.span(), sign * value * scale, scale=scale, step=step * scale)
    if number["ordinal"]:
        return replace(found, ordinal=True)
    return _with_unit(found, number.string, units.unit_at(number["currency"] or "")[0])


def _with_unit(number: Quantity, text: str, currency: str) -> Quantity:
    at = number.end + text.startswith((" ", "-"), number.end)
    unit, end = units.unit_at(text, at)
    if currency:
        is_repeated = unit in units.CURRENCIES  # "$40 USD", "$40 CAD"
        return replace(number, unit=currency, end=end if is_repeated else number.end)
    if unit and not (unit == "s" and at == number.end and number.step >= 10 <= number.value / 99):
        return replace(number, unit=unit, end=end)  # but the 1990s are no seconds
    if (word := _ADJECTIVE.match(text, at)) and word[1] not in {*STOP_WORDS, "per"}:
        unit, end = units.unit_at(text, word.end())
        agrees_in_number = text[end - 1] == "s" or number.value == 1
        if units.measure(unit) in ("time", "months") and agrees_in_number:
            return replace(number, unit=unit, end=end, qualifier=word[1])
    if label := _LABEL.search(text, max(number.start - 30, 0), number.start):
        unit, end = units.unit_at(label["unit"].lower())
        is_a_date = label["unit"].lower() in ("day", "week", "month", "year")  # "start_year"
        if end == len(label["unit"]) and not is_a_date and label["unit"].lower() != "min":
            return replace(number, unit=unit)
    return number


def _joined(found: list[Quantity], text: str) -> Iterator[Quantity]:
    """The ends of a range share their unit and scale, and "2 h 30 min" is one quantity."""
    if not found:
        return
    last = found[0]
    for this in found[1:]:
        gap = text[last.end : this.start]
        if gap in _COMPOUND and (whole := _compound(last, this)):
            last = whole
            continue
        if gap in _RANGE and 0 <= last.bare < this.bare and not last.ordinal:
            if last.scale == 1 and (not last.unit or not this.unit):
                value, step = last.value * this.scale, last.step * this.scale
                last = replace(last, value=value, step=step, scale=this.scale)
            if not last.unit and text[this.start].isdigit():
                last = replace(last, unit=this.unit)
            elif last.unit in units.CURRENCIES and not this.unit and gap in _RANGE[:2]:
                this = replace(this, unit=last.unit)
        yield last
        last = this
    yield last


def _compound(large: Quantity, small: Quantity) -> Quantity | None:
    if not (large.unit and small.unit) or large.value % 1 or large.qualifier or small.value < 0:
        return None
    size = units.convert(Decimal(1), large.unit, small.unit)
    if size is None or size % 1 or not small.value < size > 1:
        return None
    parts = (*(large.parts or [large]), small)
    return replace(small, start=large.start, value=large.value * size + small.value, parts=parts)
