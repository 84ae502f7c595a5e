"""Lets go of a type whose form cannot hold what the rationales answer. It calls no model."""

from dataclasses import replace

from langgraph.types import Overwrite

from aurora_cot.answers import misfit
from aurora_cot.core.state import Draft, State, Update
from aurora_cot.nodes.drafts import in_order
from aurora_cot.nodes.run import Inquiry, Run
from aurora_cot.planning.question_types import FALLBACK_TYPE

SELF_CONTAINED, WHOLE_REPLY = "reasoning", "long-form"


def _wider_type(state: State, inquiry: Inquiry) -> str | None:
    """The type to read the rationales as, if not the present one. A person's choice stands."""
    kind, prose = inquiry.kind, _prose(state)
    adapts = inquiry.plan.preset == "auto" and inquiry.plan.way in ("vote", "check")
    waits = any("program" in draft for draft in state["sampled"])
    if state["type_given"] or not adapts or kind.format.whole_reply or waits or not prose:
        return None
    general = FALLBACK_TYPE if kind.factual else SELF_CONTAINED
    texts = [draft["text"] for draft in prose]
    if inquiry.deps.types[general].format != kind.format and misfit(texts, kind, state["question"]):
        return general
    silent = not any(draft["answer"] or draft["declined"] for draft in state["sampled"])
    enough = len(prose) > 1 or len(state["sampled"]) >= inquiry.plan.samples
    fits = inquiry.deps.types[WHOLE_REPLY].format.whole_reply  # unless the user has redefined it
    return WHOLE_REPLY if silent and enough and fits else None


def fall_back(state: State, run: Run) -> Update:
    if not (name := _wider_type(state, run)):
        return {}
    kind = run.deps.types[name]
    run.warn(
        f"The rationales' answers do not fit the type '{run.kind.name}', "
        f"so they are read as '{kind.name}'."
    )
    plan = replace(run.plan, question_type=kind.name, style="general", demonstrations="none")
    plan = replace(plan, programs=False, program_samples=())
    # What a program printed was made for the old form.
    kept = [draft for draft in in_order(state["sampled"]) if not draft.get("computed")]
    if kind.format.whole_reply:
        plan, kept = replace(plan, way="write", samples=1), _prose(state)[:1]

    def read(draft: Draft) -> str | None:
        finished = draft.get("finished", True)
        return kind.format.read(draft["text"], state["question"], finished=finished)

    drafts = [{**draft, "index": n, "answer": read(draft)} for n, draft in enumerate(kept)]
    return {
        **dict.fromkeys(("question_type", "kind"), kind.name),
        "plan": vars(plan),
        "sampled": Overwrite(drafts),
    }


def _prose(state: State) -> list[Draft]:
    """The samples that were written to their end, and mean to give an answer."""
    return [
        draft
        for draft in in_order(state["sampled"])
        if draft.get("finished") and not draft["declined"]
    ]
