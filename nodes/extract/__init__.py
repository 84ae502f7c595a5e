"""Typed output: fills a schema from the text that bears on each field, and checks each value."""

from collections.abc import Callable

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aurora_cot.nodes.extract import routing
from aurora_cot.nodes.extract.conclude import conclude
from aurora_cot.nodes.extract.sample import EXTRACT, FILL, TYPED, escalate, fill, sample
from aurora_cot.nodes.extract.select import select
from aurora_cot.nodes.extract.state import Extraction, Outcome, Request
from aurora_cot.nodes.extract.verify import verify
from aurora_cot.nodes.node import as_node
from aurora_cot.nodes.run import Dependencies, Inquiry

__all__ = ["PROMPTS", "extract_graph"]

PROMPTS = (EXTRACT, TYPED, FILL)

Router = Callable[[Extraction, Inquiry], routing.Route]


def extract_graph(deps: Dependencies) -> CompiledStateGraph[Extraction, None, Request, Outcome]:
    graph = StateGraph(Extraction, input_schema=Request, output_schema=Outcome)
    for step in (select, sample, fill, escalate, verify, conclude):
        graph.add_node(step.__name__, as_node(step, deps))

    def branch(source: str, router: Router, *targets: str) -> None:
        graph.add_conditional_edges(source, lambda s: router(s, Inquiry(deps, s)), [*targets])

    # A router on a mapped node would see only that one task's result, so they meet here first.
    graph.add_node("gather", lambda state: {})
    graph.add_edge(START, "select")
    branch("select", routing.after_select, "sample", "conclude")
    for name in ("sample", "fill", "escalate"):
        graph.add_edge(name, "gather")
    branch("gather", routing.after_gather, "fill", "verify")
    branch("verify", routing.after_verify, "sample", "escalate", "conclude")
    graph.add_edge("conclude", END)
    return graph.compile(name="extract")
