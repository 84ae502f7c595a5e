"""A search of the sources, for the question and then for what is missing. It calls no model."""

from aurora_cot.core.state import Hop, Knowledge, Update
from aurora_cot.knowledge.conflicts import conflicts
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Run
from aurora_cot.runtime.concurrency import in_thread

SHORT_WORDS = 700
"""A question's own documents are read whole up to this length, unless `top_k` is set."""

PASSAGES_A_HOP = 2


async def retrieve(state: Research, run: Run) -> Update:
    knowledge = state.get("knowledge") or Knowledge(
        model=state.get("recalled", ""), passages=[], refined="", hops=[]
    )
    plan, missing = run.plan, state.get("missing")
    if not (plan.own_sources or plan.has_wiki):
        return {"knowledge": knowledge, "retrieved": True, "done": True}

    if run.sources is run.deps.paper_sources:
        run.warn("Preset paper had no other source, so search terms were sent to Wikipedia.")
    subject = " ".join(filter(None, [state["question"], state.get("to_check")]))
    found = await run.sources.gather(
        missing or subject,
        [] if missing else state.get("terms", []),
        run.config,
        limit=min(plan.top_k, PASSAGES_A_HOP) if missing else plan.top_k,
        wikis=plan.has_wiki,
        documents=state.get("documents", []),
        known=knowledge["passages"],
        research=plan.hops > 0 and not missing,
        short=0 if missing or run.settings.top_k else SHORT_WORDS,
    )
    run.warn(*found.warnings, degraded=found.lost)
    hops = found.hops
    if missing:
        added = [number for hop in hops for number in hop["passages"]]
        hops = [Hop(kind="missing", query=missing, passages=added)]
    passages = knowledge["passages"] + found.passages
    knowledge = {**knowledge, "passages": passages, "hops": knowledge["hops"] + hops}
    if found.margin is not None and not missing:
        knowledge["margin"] = found.margin
    if differing := await in_thread(lambda: conflicts(state["question"], passages)):
        knowledge["conflicts"] = differing
    done = found.sufficient or found.lost or not found.passages
    return {"knowledge": knowledge, "retrieved": True, "done": done}
