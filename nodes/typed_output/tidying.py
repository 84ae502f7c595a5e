"""Mends the slips in a model's JSON that need no further call, field by field."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import JsonValue

from aurora_cot.text.dates import moments

Rules = Mapping[str, Any]

_DEEPEST = 5  # alternatives may refer to themselves
_NOTHING = re.compile(
    r"(?i)\W*(?:null|n/a|yyyy-mm-dd|not (?:given|provided|specified|stated|mentioned))\W*"
)


def conformed(value: JsonValue, schema: Rules) -> JsonValue:
    """The same facts, spelt as the schema wants: 12 as "12", or "9 May 2032" as a date."""
    return _walk(value, schema, schema)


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
    if any(each.get("format") == "date" for each in allowed):
        days = [each for each in moments(leaf) if each.year and each.day]
        if len(days) == 1 and not days[0].either_order:
            return days[0].iso[:10]
    return leaf


def _walk(value: JsonValue, rules: object, root: Rules) -> JsonValue:
    allowed = list(alternatives(rules, root))
    if not isinstance(value, dict | list):
        return _respelt(value, allowed)
    key = "properties" if isinstance(value, dict) else "items"
    inner = [each[key] for each in allowed if isinstance(each.get(key), dict)]
    if len(inner) != 1:  # which of several shapes was meant is not ours to guess
        return value
    if isinstance(value, list):
        return [_walk(item, inner[0], root) for item in value]
    spelt = {_bare(name): name for name in inner[0] if name not in value}
    required = {name for each in allowed for name in each.get("required", ())}
    mended = {}
    for written, each in value.items():
        name = written if written in inner[0] else spelt.get(_bare(written), written)
        mended[name] = _walk(each, inner[0].get(name), root)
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


def labels(allowed: list[Rules]) -> list[JsonValue]:
    return [label for each in allowed for label in each.get("enum", ())]
