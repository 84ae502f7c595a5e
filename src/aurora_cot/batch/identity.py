"""Whether a half-done batch may go on: what its user chose must be the same, the rest may differ.

An identity is the JSON description of what answers a batch, as its journal records it.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from aurora_cot.storage.migrations.choices import upgraded_identity

Identity = Mapping[str, Any]

SOURCES = "the sources"

# What an upgrade or an edited document changes. The user's own share of the prompts, types and
# pools is recorded again under "own", where it may not change.
_MAY_CHANGE = {
    "prompts": "the prompts",
    "plans": "the presets",
    "types": "the question types",
    "pools": "the pools",
    "weights": "the embedded model's engine",
    "documents": SOURCES,
}


def conflicts(earlier: Identity, now: Identity) -> list[str]:
    """Each difference that bars going on, in words."""
    both = upgraded_identity(earlier, now), now
    before, after = ({k: v for k, v in it.items() if k not in _MAY_CHANGE} for it in both)
    return list(_differences(before, after))


def changes(earlier: Identity, now: Identity) -> list[str]:
    """The names of what has changed besides, as far as both identities tell."""
    earlier = upgraded_identity(earlier, now)
    return [
        name
        for key, name in _MAY_CHANGE.items()
        if key in earlier and key in now and earlier[key] != now[key]
    ]


def _differences(before: Any, now: Any, name: str = "") -> Iterator[str]:
    if isinstance(before, dict) and isinstance(now, dict):
        for key in {**before, **now}:
            yield from _differences(before.get(key), now.get(key), f"{name}.{key}".lstrip("."))
    elif before != now:
        yield f"{name} was {json.dumps(before)[:80]} and is now {json.dumps(now)[:80]}"
