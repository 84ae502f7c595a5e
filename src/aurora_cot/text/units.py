"""The units and currencies that are known here, their spellings, and how they convert."""

import re
from collections.abc import Sequence
from decimal import Decimal

# A unit's symbol: what it measures, its size in that measure, and its other spellings.
_UNITS: dict[str, tuple[str, str, str]] = {
    "$": ("$", "100", r"us\$|usd|(?:us[ -])?dollars?|dólar(?:es)?|美元"),
    "¢": ("$", "1", "cents?"),
    "€": ("€", "100", "eur|euros?|欧元"),
    "£": ("£", "100", "gbp|pounds? sterling|英镑"),
    "p": ("£", "1", "pence|penny"),
    "¥": ("¥", "1", "jpy|cny|rmb|yen|yuan|日元|元|円"),
    "₹": ("₹", "1", r"inr|rupees?|rs\.?|रुपये"),
    **{code: (code, "100", code) for code in ("CHF", "CAD", "AUD", "MXN")},
    "%": ("%", "1", "per ?cent|pct|prozent|por ciento"),
    "°C": ("°C", "1", "° c|℃|(?:degrees? |grad |grados )?celsius|degrees? c|grados centígrados"),
    "°F": ("°F", "1", "° f|℉|(?:degrees? )?fahrenheit|degrees? f"),
    "°": ("°", "1", "degrees?|grad|grados?|度"),
    "km/h": ("speed", "1", "kph|kilomet(?:er|re)s? (?:per|an) hour"),
    "mph": ("speed", "1.609344", "miles? (?:per|an) hour"),
    "mm": ("length", "1", "millimet(?:er|re)s?|milímetros?|毫米"),
    "cm": ("length", "10", "[cz]entimet(?:er|re)s?|centímetros?|厘米"),
    "m": ("length", "1000", "metern|met(?:er|re|ro)s?|米"),
    "km": ("length", "1000000", "kilomet(?:er|re)s?|kilómetros?|公里|千米"),
    "in": ("length", "25.4", "inch(?:es)?|zoll|pulgadas?|英寸"),
    "ft": ("length", "304.8", "feet|foot|英尺"),
    "yd": ("length", "914.4", "yards?"),
    "mi": ("length", "1609344", "miles?|meilen?|millas?|英里"),
    "mg": ("mass", "0.001", "milligrams?|毫克"),
    "g": ("mass", "1", "gram(?:m|s|os?)?|克"),
    "kg": ("mass", "1000", "kilogram(?:m|s|os?)?|kilos?|公斤|千克"),
    "tonne": ("mass", "1000000", "tonnes|tons?"),
    "oz": ("mass", "28.349523125", "ounces?"),
    "lb": ("mass", "453.59237", "lbs|pounds?"),
    "ml": ("volume", "1", "millilit(?:er|re)s?|毫升"),
    "l": ("volume", "1000", "(?-i:L)|lit(?:er|re|ro)s?|升"),
    "gallon": ("volume", "3785.411784", "gallons"),
    "tsp": ("spoons", "1", "teaspoons?"),
    "tbsp": ("spoons", "3", "tablespoons?"),
    "cup": ("spoons", "48", "cups"),
    "kB": ("data", "1", "kilobytes?"),
    "MB": ("data", "1000", "megabytes?"),
    "GB": ("data", "1000000", "gigabytes?"),
    "TB": ("data", "1000000000", "terabytes?"),
    "ms": ("time", "0.001", "milliseconds?"),
    "s": ("time", "1", "secs?|seconds?|sekunden?|segundos?|秒"),
    "min": ("time", "60", "mins|minut(?:e[ns]?|os?)|分钟"),
    "h": ("time", "3600", "hrs?|hours?|stunden?|horas?|个?小时"),
    "day": ("time", "86400", "days|tag(?:en?)?|días?|天"),
    "week": ("time", "604800", "weeks|wks?|wochen?|semanas?|周|个?星期"),
    "fortnight": ("time", "1209600", "fortnights"),
    # Months differ in length, so they do not convert to days.
    "month": ("months", "1", "months|monat(?:en?)?|mes(?:es)?|个月"),
    "year": ("months", "12", "years|yrs?|jahr(?:en?)?|años?|年"),
    "decade": ("months", "120", "decades"),
}
CURRENCIES = frozenset({"$", "€", "£", "¥", "₹", "CHF", "CAD", "AUD", "MXN"})
# What else a spelling may mean: pounds are money too, and cents a part of any dollar or euro.
_ALSO = {"lb": {"£": 100}, "¢": {"€": 1, "CAD": 1, "AUD": 1}, "°": {"°C": 1, "°F": 1}}

# One letter is a unit only in its own case, and "in" only where no word follows.
_OWN_SPELLING = {unit: re.escape(unit) for unit in _UNITS} | {"in": r"in(?! ?\w)"}
_OWN_SPELLING |= {unit: f"(?-i:{unit})" for unit in "pmglsh"}
_SPELT = {
    unit: re.compile(rf"(?:{spellings}|{_OWN_SPELLING[unit]})(?![a-zà-ÿ])", re.IGNORECASE)
    for unit, (_, _, spellings) in _UNITS.items()
}
_POWER_BEFORE = re.compile(r"(?i)(square|sq\.?|cubic) ")
_POWER_AFTER = re.compile(r"(?:(²|\^2| squared)|³|\^3| cubed)(?![\w^(])")

_CURRENCY = r"(?:[$€£¥]|\b(?:USD|EUR|GBP|RMB|CHF))"
_HEADINGS = {
    scale: re.compile(
        rf"(?:\bin (?:[^\s\d]+ )?|\(){scale}s?\b|{_CURRENCY} ?['‘’]?(?:{scale}s?|{short})\b",
        re.IGNORECASE,
    )
    for scale, short in {"thousand": "000s?|k", "million": "mn?", "billion": "bn"}.items()
}


def unit_at(text: str, start: int = 0) -> tuple[str, int]:
    """The symbol of the unit that is spelt at this place, and where it ends. Or "" and `start`."""
    before = _POWER_BEFORE.match(text, start)
    at = before.end() if before else start
    found = [(spelt.end(), unit) for unit, it in _SPELT.items() if (spelt := it.match(text, at))]
    if not found:
        return "", start
    end, unit = max(found)
    if before:
        return unit + "²³"[before[1].lower() == "cubic"], end
    if after := _POWER_AFTER.match(text, end):
        return unit + "³²"[bool(after[1])], after.end()
    return unit, end


def measure(unit: str) -> str:
    """What a unit measures, such as "time"."""
    return _UNITS[unit][0] if unit in _UNITS else unit


def convert(value: Decimal, unit: str, wanted: str) -> Decimal | None:
    """None if the two units do not measure the same thing."""
    if unit == wanted:
        return value
    if {unit, wanted} == {"°C", "°F"}:
        return value * 9 / 5 + 32 if unit == "°C" else (value - 32) * 5 / 9
    ours, theirs = _sizes(unit), _sizes(wanted)
    return next((value * ours[each] / theirs[each] for each in ours if each in theirs), None)


def stated_scale(texts: Sequence[str]) -> str:
    """The scale that a table states once for all of its amounts, as "in thousands" or "£m".

    Empty if the texts state none, or several.
    """
    found = [scale for scale, heading in _HEADINGS.items() if any(map(heading.search, texts))]
    return found[0] if len(found) == 1 else ""


def _sizes(unit: str) -> dict[str, Decimal]:
    if unit.endswith(("²", "³")):
        power = 2 + unit.endswith("³")
        return {name + unit[-1]: size**power for name, size in _sizes(unit[:-1]).items()}
    name, size, _ = _UNITS.get(unit, (unit, "1", ""))
    return {name: Decimal(size)} | {each: Decimal(n) for each, n in _ALSO.get(unit, {}).items()}
