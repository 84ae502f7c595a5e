"""A row as a reviewer meets it: a cell a field, and the checked values behind each."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from aurora_cot.core.state import CheckedField

Extracted = Mapping[str, Any]

_WORST_FIRST = ("contradicted", "unsupported", "supported", "not given")


class Cell(NamedTuple):
    value: Any
    checked: dict[str, CheckedField]
    """By path. A list has one for each of its values."""

    @property
    def verdict(self) -> str:
        return min(map(verdict_of, self.checked.values()), key=rank, default="not given")

    @property
    def text(self) -> str:
        return "\n".join(map(_text, self.value)) if type(self.value) is list else _text(self.value)


def verdict_of(field: CheckedField) -> str:
    blank = field["value"] is None and field["verdict"] != "contradicted"
    return "not given" if blank else field["verdict"]


def rank(verdict: str) -> int:
    return _WORST_FIRST.index(verdict)


def is_doubtful(verdict: str) -> bool:
    return rank(verdict) < rank("supported")


def location_of(field: CheckedField) -> str:
    return field["passage"].get("location", "") if field["passage"] else ""


def cells_of(row: Extracted) -> dict[str, Cell]:
    """A withheld answer has no cells, unless only a contradicted field withholds it."""
    checked, value = row["answer_fields"], row["answer_value"]
    if value is None:
        shown = checked if row["answer_status"] in ("contradicted", "not_in_sources") else {}
        return {path or "value": Cell(each["value"], {path: each}) for path, each in shown.items()}
    return {
        name or "value": Cell(part, {p: each for p, each in checked.items() if _is_in(p, name)})
        for name, part in _flattened(value, "")
    }


def columns_of(rows: Sequence[Extracted], fields: Sequence[str]) -> list[str]:
    """The schema's fields in order, with a nested object spread over several."""
    found = [*dict.fromkeys(name for row in rows for name in cells_of(row))]
    within = ([each for each in found if _is_in(each, name)] or [name] for name in fields)
    return [*dict.fromkeys([*(name for names in within for name in names), *found])]


def note_of(row: Extracted) -> str:
    return row.get("error") or " ".join(row.get("warnings", ()))


def _flattened(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _flattened(part, f"{path}.{key}" if path else key)
    else:
        yield path, value


def _is_in(path: str, name: str) -> bool:
    return path == name or path.startswith((f"{name}.", f"{name}["))


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(part)}" for key, part in value.items() if part is not None)
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")
