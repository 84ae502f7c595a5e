"""How the graph's nodes and state map onto the paper's six steps."""

from collections.abc import Collection, Mapping
from typing import Any

from aurora_cot.presenter.steps import STEPS

DOING = {
    "identify": "Reading the question",
    "sample": "Writing",
    "retrieve": "Gathering evidence",
    "refine": "Weighing the evidence",
    "revise": "Revising the reasoning",
    "vote": "Settling and checking the answer",
}
TASKS = {
    "construct": "Picking worked examples",
    "translate": "Translating the question",
    "calculate": "Working out the figures",
    "extract": "Reading out the fields",
    "arbitrate": "Settling a tie",
    "verify": "Checking each claim",
    "escalate": "Asking a stronger model",
}
"""The nodes whose work is worth naming apart from their step's."""

_NAMES = [step.name for step in STEPS]
_BEFORE_THE_TYPE = ("__start__", "begin", "restate")
_OUTPUTS = {"identify": "kind", "sample": "sampled", "retrieve": "retrieved", "revise": "revised"}


def under_way(state: Mapping[str, Any], due: Collection[str]) -> list[str]:
    """The steps that these nodes work on. Other nodes serve the samples, or else the vote."""
    otherwise = "vote" if _ran("vote", state) else "sample"
    found = {n if n in _NAMES else "identify" if n in _BEFORE_THE_TYPE else otherwise for n in due}
    return [name for name in _NAMES if name in found]


def finished(state: Mapping[str, Any], due: Collection[str]) -> list[bool]:
    """For each step, whether it has all of its output or was skipped."""
    if not due:
        return [True] * len(STEPS)
    busy, skipped = under_way(state, due), state.get("skipped", ())
    done = {name for name, key in _OUTPUTS.items() if state.get(key)}
    done |= {"refine"} if _ran("refine", state) else set()
    return [name not in busy and (name in done or name in skipped) for name in _NAMES]


def _ran(node: str, state: Mapping[str, Any]) -> bool:
    return any(entry["step"] == node for entry in state.get("ledger", ()))
