"""Why a run gives no answer: a status for programs, and words for the person who asked."""

from aurora_cot.core.state import Entry, Refusal, State
from aurora_cot.nodes.run import Inquiry


def no_winner(state: State, inquiry: Inquiry) -> Refusal:
    if fault := next((draft["fault"] for draft in state["sampled"] if "fault" in draft), None):
        return Refusal(status="invalid_output", reason=f"No reply fitted the schema ({fault}).")
    if inquiry.plan.sources_only:
        return not_in_sources(state, inquiry)
    if any(draft["declined"] for draft in state["revised"] or state["sampled"]):
        return Refusal(status="declined", reason="The model says that the answer cannot be told.")
    return Refusal(status="unreadable", reason="No sample gave an answer that could be read.")


def not_in_sources(state: State, inquiry: Inquiry) -> Refusal:
    refusal = Refusal(status="not_in_sources", reason="Your sources do not answer this question")
    if state["knowledge"].get("conflicts"):
        refusal["reason"] = "Your sources give more than one answer to this question"
    if any(map(lost_in_retrieval, state["ledger"])):
        refusal = Refusal(status="source_failed", reason="A source could not be read")
    elif inquiry.over_budget and not state["revised"] and inquiry.plan.evidence != "first":
        reason = "The token budget ran out before your sources were read"
        refusal = Refusal(status="budget_spent", reason=reason)
    return {**refusal, "reason": f"{refusal['reason']}, and guessing is off."}


def lost_in_retrieval(entry: Entry) -> bool:
    return entry["degraded"] and entry["step"] in ("retrieve", "search")
