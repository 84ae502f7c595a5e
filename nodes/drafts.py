"""The samples and revisions in the state, as the steps after them read them."""

from collections.abc import Sequence

from aurora_cot.core.state import Draft, Passage, Rationale, State
from aurora_cot.nodes.research import evidence
from aurora_cot.nodes.run import Inquiry


def in_order(drafts: Sequence[Draft]) -> list[Draft]:
    return sorted(drafts, key=lambda draft: draft["index"])


def standing(drafts: Sequence[Draft]) -> list[Draft]:
    """In order, and without those that were refuted, once there is another in their place."""
    kept = [draft for draft in drafts if not draft.get("refuted")]
    return in_order(kept if any(not draft["lost"] for draft in kept) else drafts)


def shown(drafts: Sequence[Draft]) -> list[Rationale]:
    return [{"text": d["text"], "answer": d["answer"]} for d in in_order(drafts) if not d["lost"]]


def passages_read(state: State, inquiry: Inquiry) -> list[Passage]:
    """Those that reached the rationales, directly or through their revision."""
    were_read = state["revised"] or inquiry.plan.evidence == "first"
    return evidence(state["knowledge"]) if were_read else []
