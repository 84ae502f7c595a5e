"""Checks what the user will read against the passages, claim by claim."""

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aurora_cot.nodes.check.conclude import conclude
from aurora_cot.nodes.check.judge import JUDGE, VERIFY, doubtful, judge
from aurora_cot.nodes.check.routing import request_check
from aurora_cot.nodes.check.search import search, sought
from aurora_cot.nodes.check.state import CheckState, Outcome, Request
from aurora_cot.nodes.check.verify import verify
from aurora_cot.nodes.node import as_node
from aurora_cot.nodes.run import Dependencies, Inquiry

__all__ = ["PROMPTS", "check_graph", "request_check"]

PROMPTS = (VERIFY, JUDGE)


def check_graph(deps: Dependencies) -> CompiledStateGraph[CheckState, None, Request, Outcome]:
    def after_verify(state: CheckState) -> str:
        return "search" if sought(state, Inquiry(deps, state)) else after_search(state)

    def after_search(state: CheckState) -> str:
        return "judge" if doubtful(state, Inquiry(deps, state)) else "conclude"

    graph = StateGraph(CheckState, input_schema=Request, output_schema=Outcome)
    for step in (verify, search, judge, conclude):
        graph.add_node(step.__name__, as_node(step, deps))
    graph.add_edge(START, "verify")
    graph.add_conditional_edges("verify", after_verify, ["search", "judge", "conclude"])
    graph.add_conditional_edges("search", after_search, ["judge", "conclude"])
    graph.add_edge("judge", "conclude")
    graph.add_edge("conclude", END)
    return graph.compile(name="check")
