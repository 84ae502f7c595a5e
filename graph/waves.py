"""The samples go out in waves: what each is asked to be, and when there have been enough."""

import uuid
from collections import Counter
from collections.abc import Sequence

from langgraph.types import Send

from aurora_cot.answers import settled
from aurora_cot.core.state import SampleTask, State
from aurora_cot.nodes import research
from aurora_cot.nodes.run import Inquiry
from aurora_cot.planning.plan import Plan

WAVE = 2
GENERAL_SURE, GENERAL_MOST = 0.8, 6
"""Rationales on the general path are long: three to one settles its vote, and six end it."""


def next_wave(state: State, inquiry: Inquiry) -> list[Send]:
    done, most = len(state["sampled"]), inquiry.plan.samples
    last = min(done + WAVE, most) if inquiry.plan.stop_early else most
    return _samples(state, inquiry, range(done, last))


def last_resort(state: State, inquiry: Inquiry) -> list[Send]:
    return _samples(state, inquiry, [len(state["sampled"])], last_resort=True)


def worth_another(state: State, inquiry: Inquiry) -> bool:
    plan = inquiry.plan
    if len(state["sampled"]) >= plan.samples or inquiry.over_budget:
        return False
    return not (agreed(state, plan) or _past_helping(state, inquiry))


def agreed(state: State, plan: Plan) -> bool:
    """Samples that agree that the answer cannot be told have settled that, too."""
    votes = {**state["initial_votes"], "": sum(draft["declined"] for draft in state["sampled"])}
    return settled(votes, GENERAL_SURE) if plan.general_path else settled(votes)


def _past_helping(state: State, inquiry: Inquiry) -> bool:
    """Where no two of four agree, the model is guessing, and more guesses seldom mend that."""
    written = sum(not draft["lost"] for draft in state["sampled"])
    scattered = written >= 2 * WAVE and max(state["initial_votes"].values(), default=0) < 2
    spent = scattered or written >= GENERAL_MOST
    return spent and inquiry.plan.general_path and not inquiry.settings.samples


def _samples(
    state: State, inquiry: Inquiry, indices: Sequence[int], *, last_resort: bool = False
) -> list[Send]:
    plan, passages = inquiry.plan, research.evidence(state["knowledge"])
    # A greedy sample is a request of its own, for which some servers would read passages twice.
    opens_plainly = plan.general_path and plan.samples > 1 and not passages
    roles = {index: _role(index, state, plan, opens_plainly) for index in indices}
    group, sizes = uuid.uuid4().hex, Counter(roles.values())
    tasks = [
        SampleTask(
            **inquiry.context,
            index=index,
            demonstrations=state["demonstrations"] if plan.shows_demonstrations else [],
            history=state["history"] if plan.whole_reply else None,
            final=_is_final(state, inquiry),
            passages=passages,
            program=role == "program",
            plain=role == "plain",
            group=f"{group}-{role}",
            group_size=sizes[role],
            last_resort=last_resort,
        )
        for index, role in roles.items()
    ]
    return [Send("sample", task) for task in tasks]


def _role(index: int, state: State, plan: Plan, opens_plainly: bool) -> str:
    if plan.programs:  # they take turns with prose, a wave at a time, so that each checks the other
        return "prose" if index // WAVE % 2 else "program"
    failed = any(draft.get("computed") and not draft["answer"] for draft in state["sampled"])
    if plan.programs_beside and index in plan.program_samples and not failed:
        return "program"
    return "plain" if opens_plainly and index == 0 else "prose"


def _is_final(state: State, inquiry: Inquiry) -> bool:
    """Whether the one sample is the reply, and no later step can change or withhold it."""
    plan, deps = inquiry.plan, inquiry.deps
    checked = plan.sources_only or (plan.check and plan.own_sources) or state["to_check"]
    judged = (
        inquiry.settings.min_confidence or inquiry.settings.review_below or deps.response_format
    )
    alone = plan.whole_reply and plan.samples == 1 and plan.evidence in ("first", "never")
    return alone and not (checked or judged)
