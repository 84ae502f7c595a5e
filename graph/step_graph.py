"""A `StateGraph` that takes steps and routers as they are written."""

from copy import copy
from typing import Any

from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Overwrite
from pydantic import create_model

from aurora_cot.core.settings import Settings
from aurora_cot.core.state import Question, Result, State, Update
from aurora_cot.graph.routing import Route, Router, Skip
from aurora_cot.nodes.node import Step, as_node
from aurora_cot.nodes.run import Dependencies, Inquiry

Graph = CompiledStateGraph[State, Settings, Question, Result]

_OPTIONAL_STEPS = ("sample", "retrieve", "refine", "revise")


class StepGraph(StateGraph[State, Settings, Question, Result]):
    def __init__(self, deps: Dependencies) -> None:
        super().__init__(State, _form(deps.settings), input_schema=Question, output_schema=Result)
        self.deps = deps

    def step(self, step: Step, *, then: str) -> None:
        self.add_node(step.__name__, as_node(step, self.deps)).add_edge(step.__name__, then)

    def branch(self, step: Step, router: Router, *targets: str) -> None:
        """Add a step after which the router chooses among the targets."""

        def route(state: Any) -> Route:
            return router(state, Inquiry(self.deps, state))

        def follow(state: Any) -> Any:
            chosen = route(state)
            return "vote" if isinstance(chosen, Skip) else chosen

        # An edge cannot write to the state, so the step before it asks the router too.
        def record_skip(state: State, update: Update) -> Update:
            after = {**state, **update, "ledger": state["ledger"]}
            after |= {key: new.value for key, new in update.items() if isinstance(new, Overwrite)}
            if not isinstance(chosen := route(after), Skip):
                return {}
            ran = {step.__name__, *(entry["step"] for entry in state["ledger"])}
            return {"skipped": {name: chosen.reason for name in _OPTIONAL_STEPS if name not in ran}}

        node = as_node(step, self.deps, record_skip if "vote" in targets else None)
        self.add_node(step.__name__, node).add_conditional_edges(step.__name__, follow, [*targets])


def _form(defaults: Settings) -> type[Settings]:
    """`Settings` with the bound values as its defaults, which is what Studio's form shows."""
    fields: dict[str, Any] = {}
    for name, field in Settings.model_fields.items():
        shown = copy(field)
        shown.default = getattr(defaults, name)
        fields[name] = (field.annotation, shown)
    return create_model("Settings", __base__=Settings, __doc__=Settings.__doc__, **fields)
