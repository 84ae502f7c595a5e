"""The graphs that `langgraph.json` serves. Importing them downloads nothing."""

import os
from dataclasses import replace
from pathlib import Path

from aurora_cot.core.settings import Settings
from aurora_cot.graph.hosting import as_chat
from aurora_cot.graph.setup import Setup
from aurora_cot.graph.wiring import wire
from aurora_cot.runtime import progress


def _setup() -> Setup:
    sources = [name.strip() for name in os.environ.get("AURORA_SOURCE", "").split(",")]
    if not any(sources):
        progress.notice("Search terms go to Wikipedia; set AURORA_SOURCE=none to stop that.")
    types = os.environ.get("AURORA_TYPES")
    return Setup(
        model=os.environ.get("AURORA_MODEL") or None,
        base_url=os.environ.get("AURORA_BASE_URL") or None,
        escalate_to=os.environ.get("AURORA_ESCALATE_TO") or None,
        sources=tuple(filter(None, sources)) or ("wikipedia",),
        types_file=Path(types) if types else None,
    )


_deps = _setup().deps()
graph = wire(replace(_deps, settings=Settings(confirm=True)))
chat = as_chat(wire(_deps))
