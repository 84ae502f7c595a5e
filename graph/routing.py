"""What runs next, and why not the rest. Presets differ only in the turns that they take here."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langgraph.types import Send

from aurora_cot.core.channels import Stale
from aurora_cot.core.state import Question, RepairTask, ReviseTask, State
from aurora_cot.graph import waves
from aurora_cot.nodes import research
from aurora_cot.nodes.check import request_check
from aurora_cot.nodes.cited import doubt
from aurora_cot.nodes.drafts import in_order
from aurora_cot.nodes.escalate import is_doubtful
from aurora_cot.nodes.refusals import not_in_sources
from aurora_cot.nodes.review import needs_review
from aurora_cot.nodes.run import Inquiry

_INPUTS = Question.__annotations__
BUDGET_SPENT = "The token budget was spent."


class Skip(NamedTuple):
    """Go straight to the vote. The reason is recorded for each step that is passed over."""

    reason: str


Route = str | Sequence[str | Send] | Skip
Router = Callable[[State, Inquiry], Route]


def at_start(given: Mapping[str, Any], config: RunnableConfig) -> Route:
    """Only this router sees the keys that LangGraph drops, mixed in with the thread's state."""
    ours = State.__annotations__ if given["ledger"] else (*_INPUTS, "sampled", "revised", "ledger")
    if not (unknown := unknown_keys(given, ours, config)):
        return "begin"
    inputs = {k: v for k, v in given.items() if k in _INPUTS and not isinstance(v, Stale)}
    return [Send("begin", {**inputs, "unknown_keys": unknown})]


def unknown_keys(
    given: Mapping[str, Any], known: Container[str], config: RunnableConfig
) -> list[str]:
    """None inside a host graph, since they are then the host's own."""
    hosted = "|" in config["configurable"].get("checkpoint_ns", "")
    return [] if hosted else [str(key) for key in given if key not in known]


def after_begin(state: State, inquiry: Inquiry) -> Route:
    return "restate" if state["history"] else "identify"


def after_identify(state: State, inquiry: Inquiry) -> Route:
    settled_already = state["type_given"] or state["to_check"]
    return "confirm" if inquiry.settings.confirm and not settled_already else "construct"


def after_construct(state: State, inquiry: Inquiry) -> Route:
    """The first wave, the baseline and any early retrieval, all in one superstep."""
    plan = inquiry.plan
    if plan.way == "extract":
        return "extract"
    baseline = _baseline(state, inquiry)
    if _reads_first(inquiry) and not state["retrieved"]:
        return ["retrieve", *baseline]
    retrieve = ["retrieve"] if plan.evidence == "revise" and not state["retrieved"] else []
    return [*waves.next_wave(state, inquiry), *retrieve, *baseline]


def after_tally(state: State, inquiry: Inquiry) -> Route:
    samples, plan = state["sampled"], inquiry.plan
    if repairs := _repairs(state, inquiry):
        return repairs
    if _baseline(state, inquiry) or (_reads_first(inquiry) and not state["retrieved"]):
        return after_construct(state, inquiry)  # an outage took them
    if plan.sources_only and state["retrieved"] and not state["knowledge"]["passages"]:
        return Skip(not_in_sources(state, inquiry)["reason"])
    if not plan.samples:
        return Skip("The answer was given, to be checked.")
    if samples and all(draft["lost"] for draft in samples):
        # If this one fails too it fails the run, at a node from which the run can be resumed.
        return waves.last_resort(state, inquiry)
    if waves.worth_another(state, inquiry):
        return waves.next_wave(state, inquiry)
    return _towards_revision(state, inquiry)


def after_refine(state: State, inquiry: Inquiry) -> Route:
    if inquiry.over_budget:
        return Skip(BUDGET_SPENT)
    if not (knowledge := state["knowledge"]["refined"]):
        return Skip("There was no knowledge to revise with.")
    tasks = [
        ReviseTask(
            **inquiry.context, index=draft["index"], knowledge=knowledge, rationale=draft["text"]
        )
        for draft in in_order(state["sampled"])
        if draft["text"].strip()
    ]
    return [Send("revise", task) for task in tasks] or Skip("There was no rationale to revise.")


def after_vote(state: State, inquiry: Inquiry) -> Route:
    if state["tie"] and inquiry.plan.arbitrate and not state["to_check"]:
        return "arbitrate"
    return after_arbitrate(state, inquiry)


def after_arbitrate(state: State, inquiry: Inquiry) -> Route:
    plan = inquiry.plan
    wanted = plan.sources_only or (plan.check and plan.own_sources) or state["to_check"]
    return request_check(state, inquiry) if state["candidate"] and wanted else "score"


def after_score(state: State, inquiry: Inquiry) -> Route:
    if doubt.needs_another_look(state, inquiry):
        request = research.Request(
            **inquiry.context,
            documents=state["documents"],
            to_check=None,
            knowledge=state["knowledge"],
            doubted=doubt.doubted(state),
        )
        return [Send("retrieve", request)]
    if is_doubtful(state, inquiry):
        return "escalate"
    return "review" if needs_review(state, inquiry) else "respond"


def after_escalate(state: State, inquiry: Inquiry) -> Route:
    """A new answer is checked and scored like the first."""
    answered = state["answered_by"] == "escalation"
    return after_arbitrate(state, inquiry) if answered else after_score(state, inquiry)


def _reads_first(inquiry: Inquiry) -> bool:
    plan = inquiry.plan
    return plan.evidence == "first" and (plan.own_sources or plan.has_wiki)


def _baseline(state: State, inquiry: Inquiry) -> list[str]:
    """The step, if it is asked for and still owed."""
    asked = inquiry.settings.baseline and inquiry.plan.samples
    made = any(e["step"] == "baseline" and (e["calls"] or e["degraded"]) for e in state["ledger"])
    return ["baseline"] if asked and not (made or inquiry.kind.format.whole_reply) else []


def _repairs(state: State, inquiry: Inquiry) -> list[Send]:
    failed = [
        (draft["index"], draft["program"]) for draft in state["sampled"] if "program" in draft
    ]
    return [
        Send("repair", RepairTask(**inquiry.context, index=index, program=program))
        for index, program in failed
    ]


def _towards_revision(state: State, inquiry: Inquiry) -> Route:
    evidence = inquiry.plan.evidence
    if evidence == "never":
        return Skip("The settings use no evidence for this type of question.")
    if evidence == "first" and state["knowledge"]["passages"]:
        return Skip("The samples read the passages themselves.")
    if evidence == "first":
        return Skip("There were no passages to read.")
    if inquiry.over_budget:
        return Skip(BUDGET_SPENT)
    if (
        evidence == "unsettled"
        and waves.agreed(state, inquiry.plan)
        and not inquiry.plan.own_sources
    ):
        return Skip("The samples agreed.")
    return "refine" if state["retrieved"] else "retrieve"
