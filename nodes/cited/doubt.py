"""Pay only for doubt: when a cited reply earns a second look."""

from aurora_cot.confidence.signals import raw_confidence
from aurora_cot.core.state import Draft, State
from aurora_cot.nodes.research import looks
from aurora_cot.nodes.run import Inquiry
from aurora_cot.verifiers.marks import plain

SURE = 0.3
"""A reply whose raw confidence reaches this goes out as it is. Above it, a second look at a
supported reply broke more than it mended."""

_MAY_BE_MENDED = ("not_in_sources", "contradicted", "low_confidence")


def latest(state: State) -> list[Draft]:
    """The replies that were written since the last search."""
    look = looks(state["knowledge"])
    return [draft for draft in state["sampled"] if draft.get("look", 0) == look]


def needs_another_look(state: State, inquiry: Inquiry) -> bool:
    plan = inquiry.plan
    allowed = plan.way == "cite" and looks(state["knowledge"]) < plan.hops
    if not allowed or inquiry.over_budget or state["answered_by"] != "model" or not latest(state):
        return False
    if refusal := state["refusal"]:
        return refusal["status"] in _MAY_BE_MENDED
    if not state["candidate"]:
        return True
    # A long reply has its failed claims marked, which costs less than writing it again.
    return (
        not inquiry.kind.format.whole_reply and raw_confidence(state["confidence_signals"]) < SURE
    )


def doubted(state: State) -> str:
    """What the second look searches for, beside the question."""
    replies = [draft["text"] for draft in latest(state) if draft["answer"]]
    return plain(replies[0]) if replies else ""
