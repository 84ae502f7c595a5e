"""After an outage that took every sample, has the calls that it took made again."""

from langgraph.types import Overwrite

from aurora_cot.core.state import State, Update
from aurora_cot.nodes.run import Run


def retry(state: State, run: Run) -> Update:
    """The sample of last resort got through, so the server is back. The router sends the rest."""
    ledger = state["ledger"]
    start = max(n for n, entry in enumerate(ledger) if entry["step"] == "construct") + 1
    lost = {entry["step"] for entry in ledger[start:] if entry["degraded"]}
    # What they cost stays. Their warnings go, and come back if they are lost again.
    forgiven = [
        {**entry, "warnings": [], "degraded": False} if entry["degraded"] else entry
        for entry in ledger[start:]
    ]
    survivor = next(draft for draft in state["sampled"] if draft.get("last_resort"))
    return {
        "sampled": Overwrite([{**survivor, "index": 0, "last_resort": False}]),
        "retrieved": state["retrieved"] and lost <= {"sample", "baseline", "repair"},
        "ledger": Overwrite([*ledger[:start], *forgiven]),
    }
