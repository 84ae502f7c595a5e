"""JSON values field by field: voting on them, joining them, and reaching into them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from aurora_cot.answers.formats.long import Long
from aurora_cot.answers.values import wording

Path = list[str | int]

_MAX_NAME_WORDS = 3  # a longer string is prose, which no two samples word alike
_PROSE = Long()


@dataclass(frozen=True)
class FieldVote:
    votes: int
    """How many of the values back the one that won."""
    tie: bool
    is_prose: bool


def same(a: JsonValue, b: JsonValue) -> bool:
    """Whether they agree in everything but their prose, and the order of a list."""
    if isinstance(a, dict) and isinstance(b, dict):
        return all(same(a.get(key), b.get(key)) for key in a.keys() | b.keys())
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and _within(a, b) and _within(b, a)
    if isinstance(a, str) and isinstance(b, str):
        return (is_prose(a) and is_prose(b)) or wording.key(a) == wording.key(b)
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def merge(values: Sequence[JsonValue]) -> JsonValue:
    """Each field's commonest value. A list is one field, and of prose the medoid wins."""
    ranked = by_typicality(values)
    objects = [value for value in ranked if isinstance(value, dict)]
    if 2 * len(objects) <= len(values):
        return max(ranked, key=lambda value: _rank(value, values))
    keys = dict.fromkeys(key for value in objects for key in value)
    held = {key: [value[key] for value in objects if key in value] for key in keys}
    return {key: merge(found) for key, found in held.items() if 2 * len(found) >= len(objects)}


def by_typicality(values: Sequence[JsonValue]) -> list[JsonValue]:
    """The value whose fields have most backing first. Their order does not count."""

    def backing(value: JsonValue) -> int:
        return sum(field.votes for field in votes_for(value, values).values())

    return sorted(values, key=lambda value: (-backing(value), json.dumps(value, sort_keys=True)))


def votes_for(
    winner: JsonValue, values: Sequence[JsonValue], path: str = ""
) -> dict[str, FieldVote]:
    """Each field's vote, by a path such as "customer.name". A value with no fields has path ""."""
    if isinstance(winner, dict) and winner:
        objects = [value for value in values if isinstance(value, dict)]
        return {
            place: vote
            for key, field in winner.items()
            for place, vote in votes_for(
                field, [value.get(key) for value in objects], f"{path}.{key}" if path else key
            ).items()
        }
    others = [value for value in values if not _backs(value, winner)]
    votes = len(values) - len(others)
    rival = max((sum(_backs(other, each) for other in others) for each in others), default=0)
    return {path: FieldVote(votes, rival >= votes, is_prose(winner))}


def is_prose(value: JsonValue) -> bool:
    return isinstance(value, str) and len(value.split()) > _MAX_NAME_WORDS


def joined(first: Any, second: Any) -> Any:
    """What two pieces of a text give together. An item that both give is kept once."""
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: joined(first.get(key), second.get(key)) for key in first | second}
    if not (isinstance(first, list) and isinstance(second, list)):
        return second if first is None else first
    items, known = [*first], [_stated(item) for item in first]
    for item in second:
        stated = _stated(item)
        twins = (n for n, other in enumerate(known) if stated <= other or other <= stated)
        if (twin := next(twins, None)) is None:
            items.append(item)
        else:
            items[twin] = joined(items[twin], item)
    return items


def without_repeats(value: Any) -> Any:
    """A name that a text gives twice is listed once. One word may be an answer, and may recur."""
    if isinstance(value, dict):
        return {key: without_repeats(inner) for key, inner in value.items()}
    if isinstance(value, list) and all(isinstance(item, str) and " " in item for item in value):
        return [*dict.fromkeys(value)]
    return value


def leaves(value: Any, path: Sequence[str | int] = ()) -> Iterator[tuple[Path, Any]]:
    """Each value that holds no others, with the way to it."""
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, [*path, step])
    else:
        yield [*path], value


def named(path: Path) -> str:
    """Such as "parties[0].name"."""
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in path if s != "").lstrip(".")


def replaced(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


def removed(value: Any, path: Path) -> Any:
    holder = _at(value, path[:-1]).copy()
    del holder[path[-1]]
    return replaced(value, path[:-1], holder)


def item_of(path: Path) -> Path:
    """The path of the innermost list's item that this one lies in, or nothing."""
    return path[: max((n + 1 for n, step in enumerate(path) if isinstance(step, int)), default=0)]


def name_of_item(value: Any, path: Path) -> tuple[Path, str] | None:
    """The first string of the item that this path lies in, which says what the item is."""
    inside = leaves(_at(value, item), item) if (item := item_of(path)) else iter(())
    return next(((where, leaf) for where, leaf in inside if isinstance(leaf, str)), None)


def _at(value: Any, path: Path) -> Any:
    return _at(value[path[0]], path[1:]) if path else value


def _stated(item: Any) -> set[tuple[str, str]]:
    given = ((path, str(leaf).casefold()) for path, leaf in leaves(item) if leaf is not None)
    return {(named(path), " ".join(leaf.split()).rstrip(".")) for path, leaf in given}


def _rank(value: JsonValue, values: Sequence[JsonValue]) -> tuple[int, float, int]:
    texts = [each for each in values if isinstance(each, str)]
    centrality = _PROSE.centrality(str(value), texts) if is_prose(value) else 0
    return sum(same(value, other) for other in values), centrality, values.count(value)


def _backs(a: JsonValue, b: JsonValue) -> bool:
    return _PROSE.same(str(a), str(b)) if is_prose(a) and is_prose(b) else same(a, b)


def _within(items: list[JsonValue], others: list[JsonValue]) -> bool:
    return all(item in others or any(same(item, other) for other in others) for item in items)
