"""JSON and JSON Lines, told apart by their content, since either goes by the other's name."""

import json
import math
from collections.abc import Iterator
from typing import Any

from aurora_cot.documents.limits import Unreadable
from aurora_cot.documents.readers.records import json_values
from aurora_cot.tables.headings import QUESTION, Tiers, best_matches, listed, tiers
from aurora_cot.tables.row import TableOptions

MAX_NESTING = 50


def read_json(text: str, options: TableOptions) -> Iterator[dict[str, Any]]:
    question = tiers(QUESTION, options.question_column)
    items = (item for value in _values(text) for item in _items(value, question))
    for position, item in enumerate(items, 1):
        if isinstance(item, str):
            item = {options.question_column or "question": item} if item.strip() else None
        if isinstance(item, dict):
            if any(value not in (None, "") for value in item.values()):
                yield item
        elif item is not None:
            raise Unreadable(f"record {position} is neither an object nor a question in quotes")


def _values(text: str) -> Iterator[Any]:
    try:
        for value in json_values(text, _DECODER):
            _check_nesting(value, MAX_NESTING)
            yield value
    except RecursionError:
        raise Unreadable(f"it is nested more than {MAX_NESTING} deep; flatten it") from None
    except ValueError as error:
        raise Unreadable("a number has thousands of digits; put it in quotes") from error


def _check_nesting(value: Any, allowed: int) -> None:
    if isinstance(value, dict | list):
        if not allowed:
            raise RecursionError
        for child in value.values() if isinstance(value, dict) else value:
            _check_nesting(child, allowed - 1)


def _items(value: Any, question: Tiers) -> list[Any]:
    """The records in one value, which may be a list, a wrapper, a set of columns or a record."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return [value]
    if found := best_matches(value, question)[1]:
        column = value[found[0]]
        if isinstance(column, list):
            alike = all(isinstance(v, list) and len(v) == len(column) for v in value.values())
            if alike and len(value) > 1:
                rows = zip(*value.values(), strict=True)
                return [dict(zip(value, row, strict=True)) for row in rows]
            return column
        # pandas writes {column: {index: value}} unless told otherwise.
        if all(isinstance(v, dict) and v.keys() == column.keys() for v in value.values()):
            return [{name: cells[index] for name, cells in value.items()} for index in column]
        return [value]
    lists = [name for name, inner in value.items() if _holds_questions(inner, question)]
    if len(lists) > 1:
        raise Unreadable(f"several lists hold questions ({listed(lists)}); keep only one")
    return list(value[lists[0]]) if lists else [value]


def _holds_questions(value: Any, question: Tiers) -> bool:
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    # Choices and chat messages are lists of {"text": ...} too.
    return best_matches(value[0], question)[1] not in ([], ["text"])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if record.setdefault(key, value) != value:
            raise Unreadable(f"an object gives {listed([key])} two values; remove one")
    return record


def _finite(number: str) -> float | None:
    """pandas writes NaN for an empty cell, and our output must be valid JSON."""
    return float(number) if math.isfinite(float(number)) else None


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
)
