"""Step 3, self-retrieval: what the model knows, and what the sources say, found in steps."""

from collections.abc import Callable

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aurora_cot.core.state import filled
from aurora_cot.nodes.node import as_node
from aurora_cot.nodes.research.ask_missing import ask_missing
from aurora_cot.nodes.research.calculate import calculate, calls_for_calculation
from aurora_cot.nodes.research.prompts import ASK_MISSING, CALCULATE, GROUNDED, GROUNDED_LONG
from aurora_cot.nodes.research.recall import RECALL, SEARCH, name_terms, recall
from aurora_cot.nodes.research.report import evidence, looked_for, with_sources
from aurora_cot.nodes.research.retrieve import retrieve
from aurora_cot.nodes.research.state import Outcome, Request, Research
from aurora_cot.nodes.run import Dependencies, Inquiry

__all__ = ["PROMPTS", "evidence", "looked_for", "research_graph", "with_sources"]

PROMPTS = (RECALL, SEARCH, ASK_MISSING, CALCULATE, GROUNDED, GROUNDED_LONG)

Router = Callable[[Research, Inquiry], list[str]]


def research_graph(deps: Dependencies) -> CompiledStateGraph[Research, None, Request, Outcome]:
    graph = StateGraph(Research, input_schema=Request, output_schema=Outcome)
    for step in (recall, name_terms, retrieve, ask_missing, calculate):
        graph.add_node(step.__name__, as_node(step, deps))

    def branch(source: str, router: Router, *targets: str) -> None:
        graph.add_conditional_edges(
            source, lambda s: router(s, Inquiry(deps, filled(s))), [*targets]
        )

    branch(START, _at_start, "recall", "name_terms", "retrieve")
    graph.add_edge("recall", "retrieve")
    graph.add_edge("name_terms", "retrieve")
    branch("retrieve", _after_retrieve, "ask_missing", "calculate", END)
    branch("ask_missing", _after_ask_missing, "retrieve", "calculate", END)
    graph.add_edge("calculate", END)
    return graph.compile(name="research")


def _at_start(state: Research, inquiry: Inquiry) -> list[str]:
    plan = inquiry.plan
    # Only refinement reads the model's knowledge, and not when the user's passages must decide.
    recalls = plan.evidence != "first" and not plan.sources_only
    return ["recall"] * recalls + ["name_terms"] * plan.has_wiki or ["retrieve"]


def _after_retrieve(state: Research, inquiry: Inquiry) -> list[str]:
    plan = inquiry.plan
    made = sum(hop["kind"] == "missing" for hop in state["knowledge"]["hops"])
    # Wikis ration requests.
    allowed = min(plan.hops, 1) if plan.has_wiki and not inquiry.settings.hops else plan.hops
    if state["done"] or made >= allowed or not _may_call(state, inquiry):
        return _last_step(state, inquiry)
    return ["ask_missing"]


def _after_ask_missing(state: Research, inquiry: Inquiry) -> list[str]:
    return ["retrieve"] if state["missing"] else _last_step(state, inquiry)


def _last_step(state: Research, inquiry: Inquiry) -> list[str]:
    allowed = inquiry.plan.calculate and _may_call(state, inquiry)
    return ["calculate" if allowed and calls_for_calculation(state) else END]


def _may_call(state: Research, inquiry: Inquiry) -> bool:
    return not (inquiry.over_budget or inquiry.plan.whole_reply or state.get("to_check"))
