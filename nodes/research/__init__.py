"""Step 3, self-retrieval: what the model knows, and what the sources say, found in steps."""

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aurora_cot.nodes.node import as_node
from aurora_cot.nodes.research.calculate import calculate, calls_for_calculation
from aurora_cot.nodes.research.recall import RECALL, SEARCH, name_terms, recall
from aurora_cot.nodes.research.report import evidence, looks, to_read, with_sources
from aurora_cot.nodes.research.retrieve import retrieve
from aurora_cot.nodes.research.state import Outcome, Request, Research
from aurora_cot.nodes.research.translate import TRANSLATE, calls_for_translation, translate
from aurora_cot.nodes.run import Dependencies, Inquiry

__all__ = ["PROMPTS", "Request", "evidence", "looks", "research_graph", "to_read", "with_sources"]

PROMPTS = (RECALL, SEARCH, TRANSLATE)


def research_graph(deps: Dependencies) -> CompiledStateGraph[Research, None, Request, Outcome]:
    def at_start(state: Research) -> list[str]:
        inquiry = Inquiry(deps, state)
        plan = inquiry.plan
        if "doubted" in state and calls_for_translation(state, inquiry):
            return ["translate"]
        # Only refinement reads the model's knowledge, and not when the user's passages must decide.
        recalls = plan.evidence != "first" and (not plan.sources_only or inquiry.may_need_no_source)
        return ["recall"] * recalls + ["name_terms"] * plan.has_wiki or ["retrieve"]

    def after_retrieve(state: Research) -> str:
        if calls_for_translation(state, Inquiry(deps, state)):
            return "translate"
        allowed = state["settings"]["programs"] is not False
        return "calculate" if allowed and calls_for_calculation(state) else END

    graph = StateGraph(Research, input_schema=Request, output_schema=Outcome)
    for step in (recall, name_terms, translate, retrieve, calculate):
        graph.add_node(step.__name__, as_node(step, deps))
    preparing = "recall", "name_terms", "translate"
    graph.add_conditional_edges(START, at_start, [*preparing, "retrieve"])
    for name in preparing:
        graph.add_edge(name, "retrieve")
    graph.add_conditional_edges("retrieve", after_retrieve, ["translate", "calculate", END])
    graph.add_edge("calculate", END)
    return graph.compile(name="research")
