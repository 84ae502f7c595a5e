"""The graphs that `langgraph.json` serves. Importing them downloads nothing."""

import os
from dataclasses import replace
from pathlib import Path

from aurora_cot.core.settings import Settings
from aurora_cot.graph.hosting import as_chat
from aurora_cot.graph.setup import Setup, named_in_environment
from aurora_cot.graph.wiring import wire


def _setup() -> Setup:
    types = os.environ.get("AURORA_TYPES")
    return Setup(
        model=os.environ.get("AURORA_MODEL") or None,
        base_url=os.environ.get("AURORA_BASE_URL") or None,
        escalate_to=os.environ.get("AURORA_ESCALATE_TO") or None,
        sources=named_in_environment(),
        wikipedia_for_paper=True,
        types_file=Path(types) if types else None,
    )


_deps = _setup().deps()
graph = wire(replace(_deps, settings=Settings(confirm=True)))
chat = as_chat(wire(_deps))
