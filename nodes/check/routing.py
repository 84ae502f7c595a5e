"""What the check is asked."""

from langgraph.types import Send

from aurora_cot.core.state import Passage, State
from aurora_cot.nodes.check.state import Request
from aurora_cot.nodes.drafts import in_order, passages_read
from aurora_cot.nodes.refusals import not_in_sources
from aurora_cot.nodes.run import Inquiry


def request_check(state: State, inquiry: Inquiry) -> list[Send]:
    assert state["candidate"]
    passages = _evidence(state, inquiry)
    read = {passage["text"] for passage in passages}
    context = inquiry.context.copy()
    context["question"] = state["knowledge"].get("translation") or state["question"]
    request = Request(
        **context,
        candidate=state["candidate"],
        passages=passages,
        unread=[each for each in state["documents"] if each["text"] not in read],
        given=bool(state["to_check"]),
        votes=state["votes"],
        may_spend=inquiry.plan.check and not inquiry.over_budget,
        silence=not_in_sources(state, inquiry),
    )
    return [Send("check", request)]


def _evidence(state: State, inquiry: Inquiry) -> list[Passage]:
    read = passages_read(state, inquiry)
    own = [passage for passage in read if passage.get("own")]
    if not state["to_check"]:
        return own
    if inquiry.plan.own_sources:
        # Whoever wrote the answer may have read all of the question's documents.
        retrieved = {passage["text"] for passage in own}
        return own + [each for each in state["documents"] if each["text"] not in retrieved]
    drafts, votes = in_order(state["revised"] or state["sampled"]), state["votes"]
    leading = max(votes, key=votes.__getitem__, default=None)
    majority = [draft for draft in drafts if draft["answer"] == leading] or drafts
    return read + [
        Passage(text=draft["text"], title="", source=f"sample {draft['index'] + 1}")
        for draft in majority
    ]
