"""A search of the sources: for the question, or for what a doubtful reply lacked. No model call."""

from aurora_cot.core.errors import AuroraError
from aurora_cot.core.state import Hop, Knowledge, Passage, Quote, Update
from aurora_cot.knowledge import Findings, editions
from aurora_cot.knowledge.conflicts import conflicts
from aurora_cot.knowledge.ranking import in_context
from aurora_cot.knowledge.selecting import holds, select, unmet_topics, widened
from aurora_cot.knowledge.source import document_of
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Run
from aurora_cot.planning import cues
from aurora_cot.runtime.concurrency import in_thread

SHORT_WORDS = 700
"""A question's own documents are read whole up to this length, unless `top_k` is set."""

PASSAGES_A_HOP = 2
_LONGEST_QUERY = 400


async def retrieve(state: Research, run: Run) -> Update:
    if "doubted" in state:
        return {"knowledge": await _look_further(state, run), "retrieved": True}
    knowledge = Knowledge(model=state.get("recalled", ""), passages=[], refined="", hops=[])
    if "translation" in state.get("knowledge", {}):
        knowledge["translation"] = state["knowledge"]["translation"]
    if run.plan.own_sources or run.plan.has_wiki:
        knowledge = await _first_search(knowledge, state, run)
    return {"knowledge": knowledge, "retrieved": True}


def _sought(state: Research) -> str:
    return state.get("knowledge", {}).get("translation") or state["question"]


async def _first_search(knowledge: Knowledge, state: Research, run: Run) -> Knowledge:
    plan, question = run.plan, _sought(state)
    if run.sources is run.deps.paper_sources:
        run.warn("Preset paper had no other source, so search terms were sent to Wikipedia.")
    found = await run.sources.gather(
        " ".join(filter(None, [question, state.get("to_check")])),
        state.get("terms", []),
        run.config,
        limit=plan.top_k,
        wikis=plan.has_wiki,
        documents=state["documents"],
        research=plan.hops > 0,
        short=0 if run.settings.top_k else SHORT_WORDS,
    )
    run.warn(*found.warnings, degraded=found.lost)
    knowledge = {**knowledge, "passages": found.passages, "hops": found.hops}
    if found.margin is not None:
        knowledge["margin"] = found.margin
    if unread := run.sources.unread:
        knowledge["unread"] = unread
    if plan.way == "cite" and plan.hops and not found.lost:
        for topic in unmet_topics(question, [in_context(each) for each in found.passages]):
            more = await _search(topic, 1, knowledge, state, run)
            if any(holds(in_context(passage), topic) for passage in more.passages):
                knowledge["passages"] += more.passages
                knowledge["hops"] += more.hops
    if plan.sources_only and knowledge["passages"]:
        try:
            return await in_thread(lambda: _sifted(knowledge, state, run))
        except AuroraError as error:
            run.warn(f"All the passages were read, as none could be selected. {error}")
    return knowledge


async def _look_further(state: Research, run: Run) -> Knowledge:
    """The reply may name the next link of a chain, even where it is wrong (Shao et al. 2023)."""
    knowledge = state["knowledge"]
    query = f"{_sought(state)} {state['doubted'][:_LONGEST_QUERY]}".strip()
    found = await _search(query, min(run.plan.top_k, PASSAGES_A_HOP), knowledge, state, run)
    hop = Hop(kind="missing", query=query, passages=[each["number"] for each in found.passages])
    outdated = {
        document_of(p): p["replaced_by"] for p in knowledge["passages"] if "replaced_by" in p
    }
    passages = _dated([*knowledge["passages"], *found.passages], outdated)
    excerpts: list[Quote] = []
    # Reading is slow for the embedded model. Any other now gets all that a plain call would.
    if run.is_weak_reader and (read := knowledge.get("excerpts")):
        excerpts = await in_thread(lambda: widened(query, passages, read))
    hops = [*knowledge["hops"], hop]
    return {**knowledge, "passages": passages, "excerpts": excerpts, "hops": hops}


async def _search(
    query: str, limit: int, knowledge: Knowledge, state: Research, run: Run
) -> Findings:
    found = await run.sources.gather(
        query,
        [],
        run.config,
        limit=limit,
        wikis=False,
        documents=state["documents"],
        known=knowledge["passages"],
    )
    run.warn(*found.warnings, degraded=found.lost)
    return found


def _sifted(knowledge: Knowledge, state: Research, run: Run) -> Knowledge:
    """With the sentences that matter, and with what is known of the documents that disagree."""
    question, passages, hops = _sought(state), knowledge["passages"], knowledge["hops"]
    excerpts, relevance = select(question, passages, hops)
    knowledge = {**knowledge, "relevance": relevance}
    # A few short documents are read whole, but not by a model that is slow to read.
    is_whole = any(hop["kind"] == "whole" for hop in hops)
    is_worth_it = not run.is_weak_reader or cues.asks_for_whole(question)
    is_read_whole = run.kind.format.whole_reply or (is_whole and is_worth_it)
    if run.plan.way == "cite" and excerpts and not is_read_whole:
        knowledge["excerpts"] = excerpts
    if differing := conflicts(question, passages):
        knowledge["conflicts"] = differing
    if pairs := editions.rivals(passages, differing):
        everything = [*state["documents"], *(run.sources.held() or ()), *passages]
        outdated = editions.outdated(question, pairs, everything)
        knowledge["passages"] = _dated(passages, outdated)
    return knowledge


def _dated(passages: list[Passage], outdated: dict[editions.Document, str]) -> list[Passage]:
    return [
        {**passage, "replaced_by": newer}
        if (newer := outdated.get(document_of(passage)))
        else passage
        for passage in passages
    ]
