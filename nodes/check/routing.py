"""What the check is asked, and which claims go on to each of its steps."""

from collections.abc import Sequence

from langgraph.types import Send

from aurora_cot.core.state import Passage, State
from aurora_cot.nodes.check.state import (
    CheckState,
    Item,
    Request,
    Task,
    claim_of,
    rests_on_passages,
    verdict,
)
from aurora_cot.nodes.refusals import not_in_sources
from aurora_cot.nodes.run import Inquiry
from aurora_cot.nodes.tally import in_order, passages_read
from aurora_cot.verifiers.claims import asserted, yes_or_no
from aurora_cot.verifiers.evidence import evidence_in
from aurora_cot.verifiers.local import DISAGREES

MOST_TASKS = 8
"""Each task carries the passages, so the claims of a long reply share tasks."""
MOST_CALLS = 4
"""Of each kind, for one reply."""

_DOUBTFUL = (0.3, 0.55)
# A short answer may be withheld, and words alone say less about it.
_DOUBTFUL_ANSWER = (0.05, 0.8)


def request_check(state: State, inquiry: Inquiry) -> list[Send]:
    assert state["candidate"]
    request = Request(
        **inquiry.context,
        candidate=state["candidate"],
        passages=_evidence(state, inquiry),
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


def next_step(state: CheckState, inquiry: Inquiry) -> str | list[Send]:
    def send(step: str, groups: Sequence[list[Item]]) -> list[Send]:
        context, passages = inquiry.context, state["passages"]
        return [Send(step, Task(**context, items=items, passages=passages)) for items in groups]

    items = state["items"]
    if new := [item for item in items if not item["finding"]]:
        return send("verify", [new[n::MOST_TASKS] for n in range(min(len(new), MOST_TASKS))])
    done = {item["step"] for item in items}
    if not done & {"judge", "correct"} and (doubtful := _doubtful(state, inquiry)):
        return send("judge", [[item] for item in doubtful[:MOST_CALLS]])
    if "correct" not in done and (failed := _correctable(state, inquiry)):
        return send("correct", [[item] for item in failed[:MOST_CALLS]])
    return "conclude"


def _doubtful(state: CheckState, inquiry: Inquiry) -> list[Item]:
    """A user's own verifier has the last word; the default one leaves these to the chat model."""
    if inquiry.deps.verifier:
        return []
    plan = inquiry.plan
    spend = plan.judge and state["may_spend"] and rests_on_passages(state, plan.sources_only)

    def in_doubt(item: Item) -> bool:
        finding = item["finding"]
        decides = item["is_answer"] and plan.sources_only and inquiry.settings.judge is not False
        if not finding or not (spend or decides):
            return False
        if item["unchecked"]:  # the local verifier could not run
            return True
        if item["step"] != "verify":
            return False
        claim = claim_of(item)
        low, high = _DOUBTFUL_ANSWER if claim.short else _DOUBTFUL
        if not low <= finding["score"] < high:
            return False
        if finding["verdict"] == "supported":
            return True
        # A question and its answer can make so odd a statement that it only seems contradicted.
        odd = claim.short and not yes_or_no(claim.text) and finding["score"] >= DISAGREES
        if finding["verdict"] == "contradicted" and not odd:
            return False
        # A model's say-so cannot supply a figure from nowhere.
        return evidence_in(state["passages"]).mentions(asserted(claim.text), names=claim.short)

    return sorted(filter(in_doubt, state["items"]), key=lambda item: not item["is_answer"])


def _correctable(state: CheckState, inquiry: Inquiry) -> list[Item]:
    """Failed claims that a passage speaks to, in a reply that will be given."""
    items, sources_only = state["items"], inquiry.plan.sources_only
    allowed = inquiry.plan.correct and state["may_spend"] and not state["given"]
    if not allowed or not rests_on_passages(state, sources_only):
        return []
    if any(item["is_answer"] and verdict(item) != "supported" for item in items):
        return []
    return [
        item
        for item in items
        if verdict(item) != "supported" and item["finding"] and item["finding"]["quote"]
    ]
