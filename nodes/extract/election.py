"""What the readings add up to, field by field, and how well the samples agree on it."""

from collections import defaultdict
from functools import reduce
from typing import Any, get_args, get_type_hints

from aurora_cot.answers import fields
from aurora_cot.nodes.extract.state import Extraction, Filling, Reading
from aurora_cot.nodes.typed_output.schema import Schema

_PURPOSES = get_args(get_type_hints(Reading)["purpose"])


def in_order(state: Extraction) -> list[Filling]:
    return sorted(state["fillings"], key=lambda filling: filling["index"])


def deciding(state: Extraction, name: str) -> list[Filling]:
    """A field's latest readings, of which one at least fitted."""
    asked = [filling for filling in in_order(state) if name in filling["fields"]]
    fitted = {filling["purpose"] for filling in asked if filling["values"] is not None}
    latest = max(fitted, key=_PURPOSES.index, default=None)
    return [filling for filling in asked if filling["purpose"] == latest]


def elect(state: Extraction, schema: Schema) -> dict[str, Any]:
    """Samples of the same passages vote. What different passages give is put together."""
    values: dict[str, Any] = {}
    for name in schema.fields:
        winners = [fields.merge(cast) for cast in _ballots(state, name).values()]
        values |= reduce(fields.joined, winners, {})
    whole = [
        f["values"] for f in in_order(state) if f["values"] and f["fields"] == [*schema.fields]
    ]
    if whole and schema.fault(schema.join(values)):  # a rule that spans fields
        return fields.by_typicality(whole)[0]  # type: ignore[return-value]
    return values


def support(state: Extraction, values: dict[str, Any]) -> dict[str, tuple[fields.FieldVote, int]]:
    """By path, the vote for each value, and how many samples were asked for it."""
    found: dict[str, tuple[fields.FieldVote, int]] = {}
    for name, value in values.items():
        ballots, asked = _ballots(state, name), deciding(state, name)
        cast = [ballot.get(name) for each in ballots.values() for ballot in each]
        voices = len(asked)
        if len(ballots) != 1:  # pieces of a text are no rivals
            cast, voices = [value], 1
        elif asked[0]["purpose"] == "escalate":
            # The first model's value is one more voice if it is the same, and else none.
            before = [f["values"] for f in state["fillings"] if f["values"] and f not in asked]
            if before and fields.same(fields.merge([each.get(name) for each in before]), value):
                cast, voices = [*cast, value], voices + 1
        found |= {path: (v, voices) for path, v in fields.votes_for(value, cast, name).items()}
    return found


def _ballots(state: Extraction, name: str) -> dict[tuple[int, ...], list[dict[str, Any]]]:
    ballots = defaultdict(list)
    for filling in deciding(state, name):
        if (values := filling["values"]) is not None:
            ballots[tuple(filling["passages"])].append(
                {name: values[name]} if name in values else {}
            )
    return ballots
