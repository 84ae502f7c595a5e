"""A spreadsheet's value as its cell shows it: $1,250.00, 15%, (300) or 00742."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].|General|[#0?][#0?,.]*|\.[#0?]+|.', re.IGNORECASE)
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, pattern: str) -> str:
    """Dates are given year first, since 03/04 means different days in different countries."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, pattern)
        case date() if {"d", "h", "s"}.isdisjoint(_TOKEN.findall(pattern.lower())):
            return value.strftime("%B %Y" if "m" in pattern.lower() else "%Y")
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case datetime() | time():
            return str(value.replace(microsecond=0)).removesuffix(":00")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def exact(value: object, pattern: str) -> str:
    """Unrounded and with no currency or grouping, for a question's answer. A per cent stays one."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else shown(value, "d")
    tokens = _TOKEN.findall(pattern)
    if any("%" in _literal(token, "") for token in tokens):
        # A per cent sign that is mere text, as in 0"%", does not scale the number.
        return f"{value * (100 if '%' in tokens else 1):.15g}%"
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _number(value: float, pattern: str) -> str:
    general = f"{value:.15g}"
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # Conditions, powers and fractions
    if any(sign in pattern.upper() for sign in ("[<", "[>", "[=", "E+0", "E-0", "?/")):
        return general
    chosen = 1 if value < 0 and sections[1:] else 2 if value == 0 and sections[2:] else 0
    tokens = sections[chosen]
    places = [at for at, token in enumerate(tokens) if token.lstrip(".")[:1] in ("#", "0", "?")]
    pieces = [_literal(token, general.lstrip("-")) for token in tokens]
    number = Decimal(general).copy_abs() * 100 ** tokens.count("%")
    if len(places) == 1:
        pieces[places[0]] = _digits(number, tokens[places[0]])
    elif places:  # a code, such as 000-0000
        digits = f"{number:.0f}".zfill(sum(len(tokens[at]) for at in places))
        for at in reversed(places):
            cut = 0 if at == places[0] else len(digits) - len(tokens[at])
            digits, pieces[at] = digits[:cut], digits[cut:]
    text = "".join(pieces).strip()
    # A colour alone may be what tells a negative number.
    return "-" + text if value < 0 and text and not (chosen and set(text) & set("-(−")) else text


def _digits(number: Decimal, mask: str) -> str:
    number /= 1000 ** (len(mask) - len(mask.rstrip(",")))
    whole, _, fraction = mask.rstrip(",").partition(".")
    if not number and not set(mask) & set("0#"):
        return ""
    rounded = _EXACT.quantize(number, Decimal(1).scaleb(-len(fraction)))
    before, _, after = format(rounded, ",f" if "," in whole else "f").partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + "." * bool(after) + after


def _literal(token: str, general: str) -> str:
    if token.lower() in ("general", "@"):
        return general
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return "" if token[0] in "_*" else token.strip('"').removeprefix("\\")
