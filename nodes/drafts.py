"""The samples and revisions in the state, as the steps after them read them."""

import math
from collections.abc import Sequence

from aurora_cot.core.state import Draft, Passage, Rationale, State
from aurora_cot.nodes.research import evidence
from aurora_cot.nodes.run import Inquiry
from aurora_cot.planning.plan import Plan

SURE = -0.15
"""To stand alone, a plain call needs this log-probability: on average, and for its answer."""


def in_order(drafts: Sequence[Draft]) -> list[Draft]:
    return sorted(drafts, key=lambda draft: draft["index"])


def standing(drafts: Sequence[Draft]) -> list[Draft]:
    """In order, and without those that were refuted, once there is another in their place."""
    kept = [draft for draft in drafts if not draft.get("refuted")]
    return in_order(kept if any(not draft["lost"] for draft in kept) else drafts)


def may_stand_alone(plan: Plan) -> bool:
    """Not where the second sample is a program: a model miscounts with every sign of certainty."""
    return plan.alone_if_sure and plan.style == "general" and 1 not in plan.program_samples


def stands_alone(samples: Sequence[Draft], plan: Plan) -> bool:
    """Whether the one sample so far is the plain call, and sure enough to need no second."""
    if not may_stand_alone(plan) or len(samples) != 1:
        return False
    [only] = samples
    whole = only.get("plain") and only.get("finished") and only["answer"] is not None
    return bool(whole) and min(only.get("scores", {}).values(), default=-math.inf) >= SURE


def shown(drafts: Sequence[Draft]) -> list[Rationale]:
    return [{"text": d["text"], "answer": d["answer"]} for d in in_order(drafts) if not d["lost"]]


def passages_read(state: State, inquiry: Inquiry) -> list[Passage]:
    """Those that reached the rationales, directly or through their revision."""
    were_read = state["revised"] or inquiry.plan.evidence == "first"
    return evidence(state["knowledge"]) if were_read else []
