"""A number with its unit or currency."""

import re
from dataclasses import dataclass
from decimal import Decimal

from aurora_cot.answers import languages, numerals
from aurora_cot.answers.values import algebra, wording

# A unit's symbol: its other spellings, what it measures, and its size in that measure.
_UNITS: dict[str, tuple[str, str, str]] = {
    "$": (r"us\$|usd|(?:us[ -])?dollars?|dólar(?:es)?|美元", "$", "100"),
    "¢": ("cents?", "$", "1"),
    "€": ("eur|euros?|欧元", "€", "1"),
    "£": ("gbp|pounds? sterling|英镑", "£", "1"),
    "¥": ("jpy|cny|rmb|yen|yuan|日元|元", "¥", "1"),
    "₹": (r"inr|rupees?|rs\.?", "₹", "1"),
    "%": ("per ?cent|prozent|por ciento", "%", "1"),
    "°C": ("° c|℃|degrees? c(?:elsius)?|grad celsius|grados (?:celsius|centígrados)", "°C", "1"),
    "°F": ("° f|℉|degrees? f(?:ahrenheit)?", "°F", "1"),
    "°": ("degrees?|grad|grados?|度", "°", "1"),
    "km/h": ("kph|kilomet(?:er|re)s? (?:per|an) hour", "km/h", "1"),
    "mph": ("miles? (?:per|an) hour", "mph", "1"),
    "mm": ("millimet(?:er|re)s?|milímetros?|毫米", "length", "1"),
    "cm": ("[cz]entimet(?:er|re)s?|centímetros?|厘米", "length", "10"),
    "m": ("met(?:er|re|ro)s?|metern|米", "length", "1000"),
    "km": ("kilomet(?:er|re)s?|kilómetros?|公里|千米", "length", "1000000"),
    "in": ("inch(?:es)?|zoll|pulgadas?|英寸", "length", "25.4"),
    "ft": ("feet|foot|英尺", "length", "304.8"),
    "yd": ("yards?", "length", "914.4"),
    "mi": ("miles?|meilen?|millas?|英里", "length", "1609344"),
    "mg": ("milligrams?|毫克", "mass", "0.001"),
    "g": ("gram(?:m|s|os?)?|克", "mass", "1"),
    "kg": ("kilogram(?:m|s|os?)?|kilos?|公斤|千克", "mass", "1000"),
    "oz": ("ounces?", "mass", "28.349523125"),
    "lb": ("lbs|pounds?", "mass", "453.59237"),
    "ml": ("millilit(?:er|re)s?|毫升", "volume", "1"),
    "l": ("lit(?:er|re|ro)s?|升", "volume", "1000"),
    "s": ("secs?|seconds?|sekunden?|segundos?|秒", "time", "1"),
    "min": ("mins|minut(?:e[ns]?|os?)|分钟", "time", "60"),
    "h": ("hrs?|hours?|stunden?|horas?|个?小时", "time", "3600"),
    "day": ("days|tag(?:en?)?|días?|天", "time", "86400"),
    "week": ("weeks|wochen?|semanas?|周|个?星期", "time", "604800"),
    "month": ("months|monat(?:en?)?|mes(?:es)?|个月", "months", "1"),
    "year": ("years|yrs?|jahr(?:en?)?|años?|年", "months", "12"),
}
_SPELT = {
    unit: re.compile(rf"(?:{re.escape(unit)}|{spellings})(?![a-zà-ÿ])", re.IGNORECASE)
    for unit, (spellings, _, _) in _UNITS.items()
}
_ABOUT = re.compile(
    r"(?i)(?:(?:it is|it's|about|around|approximately|roughly|exactly|within|in|etwa|ca\.|ungefähr"
    r"|aproximadamente|unos|unas|大?约) |[~≈] ?)+"
)
_CURRENCY_FIRST = re.compile(r"(-?)(US\$|[$€£¥₹]|[A-Z]{3}(?= )|Rs\.?) ?(?=[-\d])")
_NUMBER = re.compile(numerals.NUMBER, re.VERBOSE | re.IGNORECASE)
_CURRENCY_CODES = {"USD", "EUR", "GBP", "JPY", "CNY", "RMB", "INR", "CHF", "CAD", "AUD", "MXN"}
_POWER = re.compile(r"(?i)(square|sq\.?|cubic) (\w+)")
_CODE = re.compile(r"0\d+|\d{3}0s")


@dataclass(frozen=True)
class Quantity:
    number: str
    """In the normal form of `numerals`."""
    unit: str = ""
    """A known unit's symbol."""
    rest: str = ""
    """What is counted, or what follows the unit: "eggs", "per day"."""
    exact: bool = False
    """Written as a fraction or a formula, and so no rounding of another number."""

    @property
    def full_unit(self) -> str:
        return f"{self.unit} {self.rest}".strip().replace(" /", "/")


def parse(text: str, question: str = "") -> Quantity | None:
    language = languages.language_of(question, text)
    text = numerals.in_digits(languages.in_english_notation(text, language)).strip()
    text = text[about.end() :] if (about := _ABOUT.match(text)) else text
    currency = ""
    if sign := _CURRENCY_FIRST.match(text):
        if sign[2].isupper() and sign[2].isalpha() and sign[2] not in _CURRENCY_CODES:
            return None
        currency, text = _unit(sign[2])[0] or sign[2], sign[1] + text[sign.end() :]
        text = re.sub(r"(?<=\d)(k|M|bn|B)\b", lambda scale: numerals.SHORT_SCALES[scale[0]], text)
    if _CODE.fullmatch(text):
        return None
    for number, exact, after in _amounts(text):
        unit, rest = (currency, after.strip()) if currency else _unit(after.strip())
        if after in ("st", "nd", "rd", "th") or (unit and _unit(rest) == (unit, "")):
            rest = ""
        if _is_a_variable(after, unit, question) or not _is_what_is_counted(rest, language):
            continue
        return Quantity(number, unit, rest, exact) if number else None
    return _compound(text)


def same(a: Quantity, b: Quantity) -> bool:
    """A bare number is the same as that number in any unit, but two units must agree."""
    if a.rest and b.rest and wording.key(a.rest) != wording.key(b.rest):
        return False
    if a.unit == b.unit:
        return _same_number(a, b)
    if not (a.unit and b.unit):
        bare, other = (a, b) if b.unit else (b, a)
        as_share = other.unit == "%" and _same_number(bare, _scaled(other, Decimal("0.01")))
        return not bare.rest and (as_share or _same_number(a, b))
    if {a.unit, b.unit} in ({"£", "lb"}, {"°", "°C"}, {"°", "°F"}):  # "pounds", "degrees"
        return _same_number(a, b)
    if a.unit not in _UNITS or b.unit not in _UNITS or _UNITS[a.unit][1] != _UNITS[b.unit][1]:
        return False
    ratio = Decimal(_UNITS[a.unit][2]) / Decimal(_UNITS[b.unit][2])
    return _same_number(_scaled(a, ratio), b) or _same_number(a, _scaled(b, 1 / ratio))


def _same_number(a: Quantity, b: Quantity) -> bool:
    shorter = min(a, b, key=lambda quantity: len(quantity.number))
    return a.number == b.number if shorter.exact else numerals.same_number(a.number, b.number)


def _scaled(quantity: Quantity, factor: Decimal) -> Quantity:
    return Quantity(numerals.normal(Decimal(quantity.number) * factor), exact=True)


def _amounts(text: str) -> list[tuple[str | None, bool, str]]:
    """Each way to read the text's opening as a number: its value, its exactness, what follows."""
    found: list[tuple[str | None, bool, str]] = []
    if number := _NUMBER.match(text):
        found.append((numerals.value_of(number), bool(number["below"]), text[number.end() :]))
    formula = re.split(r"(?=°| (?!pi\b|sqrt)[a-z]{2})", text, maxsplit=1)[0]
    expression = algebra.parse(formula)
    if expression and (value := expression.constant) is not None:
        found.append((numerals.normal(Decimal(f"{value:.15g}")), True, text[len(formula) :]))
    return found


def _unit(words: str) -> tuple[str, str]:
    """The known unit that the words open with, if any, and the rest of them."""
    words = _POWER.sub(lambda power: power[2] + "²³"[power[1].lower() == "cubic"], words)
    words = re.sub(r"\^2| squared", "²", re.sub(r"\^3| cubed", "³", words))
    matches = [(match.end(), unit) for unit, it in _SPELT.items() if (match := it.match(words))]
    if not matches or re.match(r"in \w", words) or words in ("M", "G", "S"):
        return "", words
    end, unit = max(matches)
    power = words[end : end + 1] if words.startswith(("²", "³"), end) else ""
    return unit + power, words[end + len(power) :].strip()


def _is_a_variable(after: str, unit: str, question: str) -> bool:
    """The k of 2k, the i of 3 i, and the m of 3m where the question has an m of its own."""
    if not re.match(r" ?[a-zA-Zα-ω](?![a-zA-Zà-ÿ/-]| [a-z]{2})|pi\b| pi\b|[a-z]{2}$", after):
        return False
    if after in ("st", "nd", "rd", "th"):
        return False
    if after[0] == " " and after[1].isupper():  # 12 V, 300 K
        return False
    return not unit or bool(re.search(rf"(?<![\w'])(?<!\d ){re.escape(after)}\b", question))


def _is_what_is_counted(rest: str, language: languages.Language) -> bool:
    is_a_name = language != "de" and rest[:1].isupper() and rest[1:3].islower() and len(rest) > 3
    if (
        len(rest) > 60
        or "π" in rest
        or rest.startswith(("is ", "are ", "was "))
        or is_a_name
        or wording.is_qualified(rest)
    ):
        return False
    return all(re.fullmatch(r"[^\W\d_]*[²³]?", word) for word in re.split("[ /-]", rest))


def _compound(text: str) -> Quantity | None:
    """Such as "2 h 30 min", as a number of its smallest unit."""
    pieces = re.findall(r"(\d{1,9}) ?([^\W\d]+)(?:,? (?:and |und |y )?|(?=\d)|$)", text)
    units = [unit if not rest else "" for unit, rest in (_unit(name) for _, name in pieces)]
    whole = re.fullmatch(r"(?:\d+ ?[^\W\d]+(?:,? (?:and |und |y )?)?){2,4}", text)
    if not whole or not all(unit in _UNITS for unit in units):
        return None
    sizes = [Decimal(_UNITS[unit][2]) for unit in units]
    if len({_UNITS[unit][1] for unit in units}) != 1 or sizes != sorted(set(sizes), reverse=True):
        return None
    total = sum(Decimal(amount) * size for (amount, _), size in zip(pieces, sizes, strict=True))
    return Quantity(numerals.normal(total / sizes[-1]), units[-1])
