"""Why a run gives no answer: a status for programs, and words that an app can show its customer."""

from aurora_cot.core.state import Entry, Refusal, State
from aurora_cot.nodes.run import Inquiry

NOT_COVERED = "I could not find the answer to that in the documents."

_MOST_NAMED = 5


def no_winner(state: State, inquiry: Inquiry) -> Refusal:
    if inquiry.plan.sources_only:
        return not_in_sources(state, inquiry)
    if any(draft["declined"] for draft in state["revised"] or state["sampled"]):
        return Refusal(status="declined", reason="The answer cannot be told.")
    return Refusal(status="unreadable", reason="No sample gave an answer that could be read.")


def not_in_sources(state: State, inquiry: Inquiry) -> Refusal:
    if any(map(lost_in_retrieval, state["ledger"])):
        reason = "I cannot answer that now, because a source could not be read."
        return Refusal(status="source_failed", reason=reason)
    if inquiry.over_budget and not state["revised"] and inquiry.plan.evidence != "first":
        reason = "The token budget ran out before the documents were read."
        return Refusal(status="budget_spent", reason=reason)
    return Refusal(status="not_in_sources", reason=NOT_COVERED)


def unread_files(state: State) -> str:
    """Any of them might have held the answer."""
    unread = state["knowledge"].get("unread", {})
    named = [f"{name} ({cause.rstrip('.')})" for name, cause in unread.items()][:_MOST_NAMED]
    if len(unread) > len(named):
        named.append(f"{len(unread) - len(named):,} more")
    return f"These files could not be read: {'; '.join(named)}." if named else ""


def lost_in_retrieval(entry: Entry) -> bool:
    return entry["degraded"] and entry["step"] in ("retrieve", "translate", "search")
