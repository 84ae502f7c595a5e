"""The join after each wave of samples. It calls no model; its router chooses what comes next."""

from langgraph.types import Overwrite

from aurora_cot.answers import count_votes
from aurora_cot.core.state import State, Update
from aurora_cot.knowledge.selecting import RELATED
from aurora_cot.nodes.drafts import shown, standing
from aurora_cot.nodes.fall_back import fall_back
from aurora_cot.nodes.run import Run


def tally(state: State, run: Run) -> Update:
    update = _after_outage(state) or _without_sources(state, run) or fall_back(state, run)
    samples = update["sampled"].value if "sampled" in update else state["sampled"]
    kind = run.deps.types[update["kind"]] if "kind" in update else run.kind
    answers = [draft["answer"] for draft in standing(samples)]
    votes = count_votes(answers, kind, question=state["question"]).votes
    return update | {"rationales": shown(samples), "initial_votes": votes}


def _after_outage(state: State) -> Update:
    """The sample of last resort got through, so the calls that were lost are owed again."""
    if not (survivor := next((d for d in state["sampled"] if d.get("last_resort")), None)):
        return {}
    ledger = state["ledger"]
    start = max(n for n, entry in enumerate(ledger) if entry["step"] == "construct") + 1
    lost = {entry["step"] for entry in ledger[start:] if entry["degraded"]}
    # What they cost stays. Their warnings go, and come back if they are lost again.
    forgiven = [
        {**entry, "warnings": [], "degraded": False}
        if entry["degraded"] and entry["step"] != "retrieve"
        else entry
        for entry in ledger[start:]
    ]
    return {
        "sampled": Overwrite([{**survivor, "index": 0, "last_resort": False}]),
        "retrieved": state["retrieved"] and not lost & {"recall", "name_terms"},
        "ledger": Overwrite([*ledger[:start], *forgiven]),
    }


def _without_sources(state: State, run: Run) -> Update:
    """A puzzle or a poem is the model's own work: it is marked as that, and not withheld.

    A short answer must keep to the sources all the same, if they have anything on its subject.
    """
    if not (run.plan.sources_only and state["retrieved"] and run.may_need_no_source):
        return {}
    knowledge, cites = state["knowledge"], run.plan.way == "cite"
    related = knowledge["passages"] and knowledge.get("relevance", RELATED) >= RELATED
    if cites and related and not run.kind.format.whole_reply:
        return {}
    plan = run.plan_under(run.settings.model_copy(update={"guess": True}))
    worth_reading = related or not cites or any(hop["kind"] == "whole" for hop in knowledge["hops"])
    passages = knowledge["passages"] if worth_reading else []
    return {"plan": vars(plan), "knowledge": {**knowledge, "passages": passages, "excerpts": []}}
