"""The samples go out in waves: what each is asked to be, and when there have been enough."""

import uuid
from collections import Counter
from collections.abc import Sequence

from langgraph.types import Send

from aurora_cot.answers import settled
from aurora_cot.core.state import SampleTask, State
from aurora_cot.nodes import research
from aurora_cot.nodes.cited import doubt
from aurora_cot.nodes.drafts import may_stand_alone, standing, stands_alone
from aurora_cot.nodes.run import Inquiry
from aurora_cot.planning.plan import Plan

WAVE = 2
GENERAL_SURE, GENERAL_MOST = 0.8, 6
"""Rationales on the general path are long: three to one settles its vote, and six end it."""


def next_wave(state: State, inquiry: Inquiry) -> list[Send]:
    plan, done = inquiry.plan, len(state["sampled"])
    owed = plan.samples - len(doubt.latest(state))
    # The first wave is parted in two, as its second half may not be needed.
    wave = 1 if may_stand_alone(plan) and done < WAVE else WAVE
    return _samples(
        state, inquiry, range(done, done + (min(owed, wave) if plan.stop_early else owed))
    )


def last_resort(state: State, inquiry: Inquiry) -> list[Send]:
    return _samples(state, inquiry, [len(state["sampled"])], last_resort=True)


def worth_another(state: State, inquiry: Inquiry) -> bool:
    plan, written = inquiry.plan, len(doubt.latest(state))
    if not written:
        return True
    if inquiry.over_budget or written >= plan.samples:
        return False
    return not (plan.stop_early and agreed(state, plan)) and not _past_helping(state, inquiry)


def agreed(state: State, plan: Plan) -> bool:
    """Samples that agree that the answer cannot be told have settled that, too."""
    if stands_alone(state["sampled"], plan):
        return True
    declined = sum(draft["declined"] for draft in standing(state["sampled"]))
    votes = {**state["initial_votes"], "": declined}
    return settled(votes) if plan.style == "pool" else settled(votes, GENERAL_SURE)


def _past_helping(state: State, inquiry: Inquiry) -> bool:
    """Where no two of four agree, the model is guessing, and more guesses seldom mend that."""
    written = sum(not draft["lost"] for draft in state["sampled"])
    scattered = written >= 2 * WAVE and max(state["initial_votes"].values(), default=0) < 2
    spent = scattered or written >= GENERAL_MOST
    return spent and inquiry.plan.style != "pool" and not inquiry.settings.samples


def _samples(
    state: State, inquiry: Inquiry, indices: Sequence[int], *, last_resort: bool = False
) -> list[Send]:
    plan, knowledge = inquiry.plan, state["knowledge"]
    look = research.looks(knowledge)
    passages = research.to_read(knowledge)
    # A greedy sample is a request of its own, for which some servers would read passages twice.
    opens_plainly = plan.style != "pool" and plan.samples > 1 and not passages
    roles = {index: _role(index, state, plan, opens_plainly) for index in indices}
    group, sizes = uuid.uuid4().hex, Counter(roles.values())
    tasks = [
        SampleTask(
            **inquiry.context,
            index=index,
            demonstrations=state["demonstrations"] if plan.shows_demonstrations else [],
            history=state["history"] if inquiry.kind.format.whole_reply else None,
            final=_is_final(state, inquiry),
            passages=passages,
            program=role == "program",
            plain=role == "plain",
            look=look,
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
    if index in plan.program_samples and not failed:
        return "program"
    return "plain" if opens_plainly and index == 0 else "prose"


def _is_final(state: State, inquiry: Inquiry) -> bool:
    """Whether the one sample is the reply, and no later step can change or withhold it."""
    plan, settings = inquiry.plan, inquiry.settings
    alone = plan.way == "write" and plan.samples == 1 and plan.evidence in ("first", "never")
    checked = plan.check and plan.own_sources
    return alone and not (checked or settings.min_confidence or settings.review_below)
