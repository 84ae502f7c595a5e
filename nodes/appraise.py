"""Asks the model whether its own answer is right, as a signal (Kadavath et al. 2022, P(True))."""

import math
import re

from aurora_cot.core.errors import CallFailed, PromptTooLong
from aurora_cot.core.state import State, Update
from aurora_cot.models import Reply
from aurora_cot.nodes.prompts import Prompt
from aurora_cot.nodes.run import Inquiry, Run

APPRAISE = Prompt(
    "appraise",
    """Question: {question}

Someone replied: {reply}

Is their final answer correct? Reply only "yes" or "no".""",
)

_VERDICT = re.compile(r"\W*(yes|no)\b", re.IGNORECASE)


def needs_appraisal(state: State, inquiry: Inquiry) -> bool:
    """An answer from the user's own passages is judged against them instead, claim by claim."""
    plan, done = inquiry.plan, any(entry["step"] == "appraise" for entry in state["ledger"])
    ours = state["candidate"] and state["answered_by"] == "model" and not state["to_check"]
    return bool(plan.appraise and ours) and not (done or plan.own_sources or inquiry.over_budget)


async def appraise(state: State, run: Run) -> Update:
    winner = state["candidate"]
    assert winner
    prompt = run.fill(APPRAISE, question=state["question"], reply=winner["text"])
    try:
        reply = await run.ask(prompt, instructed=True, brief=4, logprobs=True)
    except (CallFailed, PromptTooLong) as error:
        run.warn(f"The call for the model's own verdict was lost: {error}", degraded=True)
        return {}
    chance = _chance_of_yes(reply)
    return {} if chance is None else {"candidate": {**winner, "own_verdict": round(chance, 4)}}


def _chance_of_yes(reply: Reply) -> float | None:
    """From the word's probability if the server gives it, else 1 or 0."""
    if not (verdict := _VERDICT.match(reply.text)):
        return None
    word = (token.logprob for token in reply.tokens or () if _VERDICT.match(token.text))
    sure = max(0.5, math.exp(next(word, 0.0)))
    return sure if verdict[1].lower() == "yes" else 1 - sure
