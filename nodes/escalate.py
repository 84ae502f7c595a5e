"""Sends a doubtful question to a stronger model, whose answer then stands in for the vote's."""

import asyncio

from aurora_cot.answers import same_answer
from aurora_cot.confidence.signals import laplace
from aurora_cot.core.errors import CallFailed, ModelError
from aurora_cot.core.state import Candidate, Draft, State, Update
from aurora_cot.nodes.cited.natural import concludes
from aurora_cot.nodes.drafts import passages_read
from aurora_cot.nodes.run import Inquiry, Run
from aurora_cot.nodes.sample import messages_for
from aurora_cot.runtime.concurrency import in_thread

MOST_VOICES = 8


def is_doubtful(state: State, inquiry: Inquiry) -> bool:
    tried = any(entry["step"] == "escalate" for entry in state["ledger"])
    if not inquiry.deps.escalation or tried or not state["sampled"] or state["to_check"]:
        return False
    if inquiry.over_budget:
        return False
    if state["refusal"] or not state["candidate"]:
        return True
    # One long reply has no vote, so nothing there speaks of doubt.
    return (
        not inquiry.kind.format.whole_reply
        and state["confidence"] < inquiry.settings.escalate_below
    )


async def escalate(state: State, run: Run) -> Update:
    """It sees the question and the passages, but no rationale, so that it errs independently."""
    question, first = state["question"], state["candidate"]
    opening = await _ask(state, run, temperature=0)
    if not (opening and (answer := opening["answer"])):
        if opening:
            run.warn("The stronger model was asked too, and gave no answer.")
        return {}

    async def backs(other: str | None) -> bool:
        return await in_thread(
            lambda: bool(other and same_answer(answer, other, run.kind, question))
        )

    # The vote that it agrees with is one more voice; one that it overrules is none.
    voices = [True] * (2 if first and await backs(first["answer"]) else 1)
    if first and len(voices) == 1:
        run.warn("The stronger model overruled the vote.")
    more = range(voices_needed(run) - len(voices))
    drafts = await asyncio.gather(*(_ask(state, run, run.plan.temperature) for _ in more))
    voices += [draft is not None and await backs(draft["answer"]) for draft in drafts]
    agreement = laplace(sum(voices), len(voices))
    return {
        "candidate": Candidate(
            answer=answer,
            text=opening["text"],
            agreement=agreement,
            declined=0,
            natural=run.plan.style == "natural" and not concludes(opening["text"]),
        ),
        "answered_by": "escalation",
        "refusal": None,
        "grounded": False,
        **{key: [] for key in ("grounded_in", "answer_claims")},
    }


async def _ask(state: State, run: Run, temperature: float) -> Draft | None:
    passages = passages_read(state, run)
    try:
        reply = await run.ask_to_fit(
            lambda room: messages_for(run, room, passages, history=state["history"]),
            instructed=True,
            model=run.deps.escalation,
            temperature=temperature,
        )
    except (CallFailed, ModelError) as error:
        run.warn(f"The stronger model could not be asked: {error}", degraded=True)
        return None
    return await run.draft(0, reply)


def voices_needed(inquiry: Inquiry) -> int:
    """As many as can reach `min_confidence`, or the answer would be paid for and then withheld."""
    wanted = inquiry.settings.min_confidence
    return next((n for n in range(1, MOST_VOICES + 1) if laplace(n, n) >= wanted), 1)
