"""Mends the slips in a model's JSON that need no further call, field by field."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import JsonValue

from aurora_cot.answers import in_digits
from aurora_cot.answers.values import dates

Rules = Mapping[str, Any]
Mend = Callable[[JsonValue, list[Rules]], JsonValue]
"""Takes a value that is no list or object, and the alternatives that the schema allows there."""

_DEEPEST = 5  # alternatives may refer to themselves
_NOTHING = re.compile(
    r"(?i)\W*(?:null|n/a|yyyy-mm-dd|not (?:given|provided|specified|stated|mentioned))\W*"
)
_ISO_DATE = re.compile(r"(\d{4})-\d\d-(\d\d)")
_EITHER_WAY = re.compile(r"(?:0?\d|1[0-2])[-/](?:0?\d|1[0-2])[-/]\d{4}")
_SPAN = re.compile(r"(?i)year|month|annu|anniv|decade|jahr|monat|año|\bmeses\b|\d ?个月|周年")
_NOBODY = re.compile(
    r"(?i)(?:the |an? )?(?:user|customer|client|guest|sender|author|me|i|you|unknown|anonymous)"
    r"|[\w ]+'s name"
)
_STOCK = re.compile(
    r"(?i)(?<![\d.,])123(?:45?6?7?8?9?0?)?(?![\d.,])|\bJ(?:ohn|ane) Doe\b|\bexample\.com\b"
)


def conformed(value: JsonValue, schema: Rules) -> JsonValue:
    """The same facts, spelt as the schema wants: 12 as "12", or "9 May 2032" as a date."""
    return _walk(value, schema, schema, _respelt)


def without_inventions(value: JsonValue, schema: Rules, text: str) -> JsonValue:
    """Null, where that is allowed, for a date or a stock value of which `text` shows no sign.

    A date whose year was miscopied gets the text's, unless it may lie some years from that one.
    """
    numbers = {number.lstrip("0") for number in re.findall(r"\d+", in_digits(text))}
    stated = set() if _SPAN.search(text) else set(filter(_ISO_DATE.match, dates.stated_in(text)))

    def mend(leaf: JsonValue, allowed: list[Rules]) -> JsonValue:
        if not isinstance(leaf, str) or leaf in labels(allowed):
            return leaf
        if (day := _ISO_DATE.fullmatch(leaf)) and day[1] not in numbers:
            same_day = [each for each in stated if each[4:] == leaf[4:]]
            if len(same_day) == 1:
                return same_day[0]
        if "null" not in types(allowed):
            return leaf
        if day:
            return leaf if numbers & {day[1], day[1][2:], day[2].lstrip("0")} else None
        if _NOBODY.fullmatch(leaf) and _is_a_name(allowed):
            return None
        stock = _STOCK.search(leaf) if len(leaf.split()) <= 3 else None
        return None if stock and stock[0].casefold() not in text.casefold() else leaf

    return _walk(value, schema, schema, mend)


def _respelt(leaf: JsonValue, allowed: list[Rules]) -> JsonValue:
    kinds, options = types(allowed), labels(allowed)
    if type(leaf) is int and "string" in kinds and not kinds & {"integer", "number"}:
        return str(leaf)
    if not isinstance(leaf, str) or leaf in options:
        return leaf
    if same := [label for label in options if str(label).casefold() == leaf.casefold()]:
        return same[0]
    if "null" in kinds and _NOTHING.fullmatch(leaf):
        return None
    if kinds and "string" not in kinds and re.fullmatch(r"true|false|-?[\d.]{1,30}", leaf):
        with suppress(ValueError):
            return json.loads(leaf)  # type: ignore[no-any-return]
    if any(each.get("format") == "date" for each in allowed) and not _EITHER_WAY.fullmatch(leaf):
        return day if _ISO_DATE.fullmatch(day := dates.parse(leaf) or "") else leaf
    return leaf


def _walk(value: JsonValue, rules: object, root: Rules, mend: Mend) -> JsonValue:
    allowed = list(alternatives(rules, root))
    if not isinstance(value, dict | list):
        return mend(value, allowed)
    key = "properties" if isinstance(value, dict) else "items"
    inner = [each[key] for each in allowed if isinstance(each.get(key), dict)]
    if len(inner) != 1:  # which of several shapes was meant is not ours to guess
        return value
    if isinstance(value, list):
        return [_walk(item, inner[0], root, mend) for item in value]
    spelt = {_bare(name): name for name in inner[0] if name not in value}
    required = {name for each in allowed for name in each.get("required", ())}
    mended = {}
    for written, each in value.items():
        name = written if written in inner[0] else spelt.get(_bare(written), written)
        mended[name] = _walk(each, inner[0].get(name), root, mend)
        kinds = types(alternatives(inner[0].get(name), root))
        if mended[name] is None and kinds and "null" not in kinds and name not in required:
            del mended[name]
    return mended


def _bare(key: str) -> str:
    return "".join(filter(str.isalnum, key.casefold()))


def alternatives(rules: object, root: Rules, depth: int = _DEEPEST) -> Iterator[Rules]:
    if not isinstance(rules, dict) or not depth:
        return
    yield rules
    defined = root.get("$defs") or root.get("definitions") or {}
    target = defined.get(str(rules.get("$ref")).rpartition("/")[2])
    for each in (target, *rules.get("anyOf", ()), *rules.get("oneOf", ())):
        yield from alternatives(each, root, depth - 1)


def types(allowed: Iterable[Rules]) -> set[str]:
    named = (each.get("type", []) for each in allowed)
    return {name for names in named for name in ([names] if isinstance(names, str) else names)}


def _is_a_name(allowed: list[Rules]) -> bool:
    notes = (str(each.get(key)) for each in allowed for key in ("title", "description"))
    return any(re.search(r"(?i)\bname\b", note) for note in notes)


def labels(allowed: list[Rules]) -> list[JsonValue]:
    return [label for each in allowed for label in each.get("enum", ())]
