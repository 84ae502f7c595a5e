"""The page's result of a run, from as much of the graph's state as there is."""

from collections.abc import Mapping
from typing import Any

from aurora_cot.core.state import Result
from aurora_cot.core.usage import usage
from aurora_cot.web.page.asked import Asked

DRAFTS = {"sampled": "rationales", "revised": "revisions"}
"""The state's key for each kind of draft, and the result's."""


def result_so_far(
    state: Mapping[str, Any], pause: Mapping[str, Any], asked: Asked
) -> dict[str, Any]:
    result = {key: state[key] for key in Result.__annotations__ if key in state}
    # A result leaves out lost calls, so the page adds the numbers that its warnings use.
    lost = {}
    for source, key in DRAFTS.items():
        drafts = sorted({d["index"] + 1: d for d in state.get(source, ())}.items())
        lost[key] = [number for number, draft in drafts if draft["lost"]]
        result[key] = [
            {"text": draft["text"], "answer": draft["answer"], "number": number}
            for number, draft in drafts
            if not draft["lost"]
        ]
    ledger = state.get("ledger", ())
    if not any(entry["step"] == "respond" for entry in ledger):
        warnings = (text for entry in ledger for text in entry["warnings"])
        result |= {"warnings": list(dict.fromkeys(warnings)), "usage": usage(ledger)}
    if "verdicts" in pause:
        result |= {key: pause[key] for key in ("answer", "reply")}
    return result | {
        "lost": lost,
        "engine": asked.engine,
        "preset": asked.preset,
        "asked": asked.record(),
    }
