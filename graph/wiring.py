"""The paper's Figure 2 as a LangGraph state machine."""

from dataclasses import replace

from langgraph.graph import END, START
from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from aurora_cot.graph import routing
from aurora_cot.graph.step_graph import Graph, StepGraph
from aurora_cot.nodes.arbitrate import arbitrate
from aurora_cot.nodes.baseline import baseline
from aurora_cot.nodes.begin import begin, clean_slate
from aurora_cot.nodes.check import check_graph
from aurora_cot.nodes.confirm import confirm
from aurora_cot.nodes.construct import construct
from aurora_cot.nodes.escalate import escalate
from aurora_cot.nodes.extract import extract_graph
from aurora_cot.nodes.identify import identify
from aurora_cot.nodes.program import repair
from aurora_cot.nodes.refine import refine
from aurora_cot.nodes.research import research_graph
from aurora_cot.nodes.respond import respond
from aurora_cot.nodes.restate import restate
from aurora_cot.nodes.review import review
from aurora_cot.nodes.revise import revise
from aurora_cot.nodes.run import Dependencies
from aurora_cot.nodes.sample import sample
from aurora_cot.nodes.score import score
from aurora_cot.nodes.tally import tally
from aurora_cot.nodes.typed_output.schema import Schema
from aurora_cot.nodes.vote import vote
from aurora_cot.storage.migrations.checkpoints import opening_old_threads


def wire(
    deps: Dependencies, checkpointer: Checkpointer = None, store: BaseStore | None = None
) -> Graph:
    if not isinstance(deps.response_format, Schema | None):
        deps = replace(deps, response_format=Schema(deps.response_format))
    graph = StepGraph(deps)
    graph.add_conditional_edges(START, routing.at_start, ["begin"])
    graph.branch(begin, routing.after_begin, "restate", "identify")
    graph.step(restate, then="identify")

    # 1. Self-identification
    graph.branch(identify, routing.after_identify, "confirm", "construct")
    graph.step(confirm, then="construct")

    # 2. Self-construction, and the samples, a wave at a time
    graph.branch(construct, routing.after_construct, "sample", "retrieve", "baseline", "extract")
    for step in (sample, repair, baseline):
        graph.step(step, then="tally")
    onward = "sample", "repair", "baseline", "retrieve", "refine", "vote"
    graph.branch(tally, routing.after_tally, *onward)
    graph.add_node("extract", extract_graph(deps)).add_edge("extract", "score")

    # 3. Self-retrieval, 4. self-refinement and 5. self-revision
    graph.add_node("retrieve", research_graph(deps)).add_edge("retrieve", "tally")
    graph.branch(refine, routing.after_refine, "revise", "vote")
    graph.step(revise, then="vote")

    # 6. Self-consistency, and how far to trust its winner
    graph.branch(vote, routing.after_vote, "arbitrate", "check", "score")
    graph.branch(arbitrate, routing.after_arbitrate, "check", "score")
    graph.add_node("check", check_graph(deps)).add_edge("check", "score")
    graph.branch(score, routing.after_score, "retrieve", "escalate", "review", "respond")
    graph.branch(escalate, routing.after_escalate, "check", "score", "review", "respond")
    graph.step(review, then="respond")
    graph.step(respond, then=END)

    compiled = graph.compile(checkpointer, store=store, name="aurora")
    return opening_old_threads(compiled, clean_slate).with_config(
        # Left alone, `invoke` runs only cores + 4 nodes at once, which would split a wave.
        max_concurrency=deps.max_samples + 2,
        recursion_limit=4 * deps.max_samples + 4 * len(graph.nodes),
    )
