"""JSON and JSON Lines. Each object is a record, which says what it belongs to."""

import json
from collections.abc import Iterator
from typing import Any

from aurora_cot.documents.blocks import Block, Contents
from aurora_cot.documents.decoding import decode, without_debris
from aurora_cot.documents.limits import Unreadable, check_blocks, check_text
from aurora_cot.documents.tables import row_blocks

_DEEPEST_CONTEXT = 6
_LONGEST_NAME = 60
# Numbers stay as they were written: 1.10 may be a version.
_AS_WRITTEN = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read_json(content: bytes) -> Contents:
    values = list(json_values(without_debris(decode(content)), _AS_WRITTEN))
    blocks, size = [], 0
    for block in _records(values[0] if len(values) == 1 else values, []):
        blocks.append(block)
        check_blocks(len(blocks))
        check_text(size := size + len(block.text))
    return Contents(blocks)


def json_values(text: str, decoder: json.JSONDecoder) -> Iterator[Any]:
    """Each top-level value, since JSON and JSON Lines often go by one another's name."""
    at = 0
    while at < len(text):
        if text[at].isspace():
            at += 1
            continue
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cause = f"line {error.lineno} is not valid JSON ({error.msg}); mend it"
            raise Unreadable(cause) from error
        yield value


def _records(value: Any, context: list[str]) -> Iterator[Block]:
    """`context` has the keys that lead here, and the first values of each record on the way."""
    if isinstance(value, list) and not _is_plain(value):
        for item in value:
            yield from _records(item, context)
        return
    fields = value if isinstance(value, dict) else {"": value}
    cells = [(key, _shown(inner)) for key, inner in fields.items() if _is_plain(inner)]
    if cells:
        for block in row_blocks(cells, "; ".join(context[-_DEEPEST_CONTEXT:])):
            yield block._replace(kind="record")
    texts = [f"{key}: {text}" for key, text in cells if fields[key] and type(fields[key]) is str]
    name = [text for text in texts if len(text) <= _LONGEST_NAME][:2]
    for key, inner in fields.items():
        if not _is_plain(inner):
            yield from _records(inner, [*context, *name, key])


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return not any(isinstance(item, dict | list) for item in value)
    return not (isinstance(value, dict) and value)


def _shown(value: Any) -> str:
    if value in ([], {}, ""):
        return "none (empty)"
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
