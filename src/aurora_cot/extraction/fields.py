"""The schema of a row, from a user's own or from a line for each field."""

from collections.abc import Sequence
from typing import Any

from aurora_cot.core.errors import InputError
from aurora_cot.nodes.typed_output.schema import ResponseFormat, Schema, or_null

_KINDS: dict[str, dict[str, Any]] = {
    "": {"type": ["string", "number", "boolean", "null"]},
    "text": {"type": ["string", "null"]},
    "number": {"type": ["number", "null"]},
    "date": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
    "yes/no": {"type": ["boolean", "null"]},
    "list": {"type": "array", "items": {"type": "string"}},
}


def schema_of(fields: Sequence[str], response_format: ResponseFormat | None) -> dict[str, Any]:
    """Any field may be null, so that one which a file lacks does not cost its whole row."""
    if bool(fields) == (response_format is not None):
        raise InputError(
            'Say what to extract, with --field "rent: the monthly rent" or --response-format.'
        )
    if response_format is not None:
        schema = Schema(response_format)
        return schema.schema if "" in schema.fields else or_null(schema.schema, schema.fields)
    properties: dict[str, Any] = {}
    for line in [fields] if isinstance(fields, str) else fields:
        name, rules = _field(line)
        if name in properties:
            raise InputError(f"The field {name!r} is given twice.")
        properties[name] = rules
    return {"type": "object", "properties": properties}


def _field(line: str) -> tuple[str, dict[str, Any]]:
    head, _, description = (part.strip() for part in line.partition(":"))
    name, _, kind = (part.strip() for part in head.removesuffix(")").partition("("))
    labels = [label.strip() for label in kind.split("|") if label.strip()]
    rules = {"enum": [*labels, None]} if len(labels) > 1 else _KINDS.get(kind.lower())
    if not name or rules is None:
        raise InputError(
            f'Cannot use the field {line!r}: write "NAME: what it means" or "NAME (KIND): …", '
            f"where KIND is {', '.join(filter(None, _KINDS))}, or labels such as lease|sale."
        )
    return name, rules | ({"description": description} if description else {})
