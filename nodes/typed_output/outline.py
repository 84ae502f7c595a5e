"""A JSON schema in the words of a prompt. A small model reads a list of fields more easily."""

import json
from collections.abc import Mapping
from typing import Any

_NOTES = {"title", "description", "default", "$schema"}
_OF_A_RECORD = _NOTES | {"type", "properties", "required", "additionalProperties", "$defs"}
_KINDS = {"string": "text", "boolean": "true or false", "integer": "a whole number"}


def outline(schema: Mapping[str, Any]) -> str:
    """Completes "the answer is". What a list of fields cannot say is left as JSON schema."""
    fields = schema.get("properties")
    if not fields or schema.keys() - _OF_A_RECORD or schema.get("additionalProperties"):
        return f"JSON that fits this JSON schema: {_compact(schema)}"
    lines = [_line(name, field) for name, field in fields.items()]
    if definitions := schema.get("$defs"):
        lines.append(f"$defs: {_compact(definitions)}")
    return "\n".join(["one JSON object with these keys:", *lines])


def _line(name: str, field: Any) -> str:
    meaning = field.get("description", "") if isinstance(field, dict) else ""
    return f"- {name} ({_kind(field)}){': ' if meaning else ''}{meaning}"


def _kind(field: Any) -> str:
    if not isinstance(field, dict):
        return _compact(field)
    rules = {key: value for key, value in field.items() if key not in _NOTES}
    if rules.keys() == {"anyOf"}:
        return " or ".join(map(_kind, rules["anyOf"]))
    if rules.keys() - {"type"} == {"enum"}:
        return " or ".join(map(_compact, rules["enum"]))
    if rules == {"type": "string", "format": "date"}:
        return "a date as YYYY-MM-DD"
    if rules.keys() == {"type"}:
        names = rules["type"] if isinstance(rules["type"], list) else [rules["type"]]
        return " or ".join(_KINDS.get(name) or name for name in names)
    return _compact(rules)


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
