"""Has a sample whose own JSON does not fit fill in the schema, from its reasoning."""

import asyncio

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Draft, State, Update
from aurora_cot.nodes.prompts import Prompt
from aurora_cot.nodes.run import Inquiry, Run
from aurora_cot.nodes.typed_output.schema import Schema, reasoning_in

FILL = Prompt(
    "fill",
    """{question}

An attempt at an answer:
{rationale}

Its JSON cannot be used ({fault}). Write the JSON again, keeping to what the attempt found.""",
)


def unfilled(state: State, inquiry: Inquiry) -> list[Draft]:
    """Each sample gets one try. One that found the user's sources silent is left as it is."""
    return [
        draft
        for draft in state["sampled"]
        if inquiry.deps.response_format
        and not (draft["answer"] or draft["lost"] or "fault" in draft)
        and not (draft["declined"] and inquiry.plan.sources_only)
    ]


async def fill(state: State, run: Run) -> Update:
    filled = (_fill(draft, state["question"], run) for draft in unfilled(state, run))
    return {"sampled": list(await asyncio.gather(*filled))}


async def _fill(draft: Draft, question: str, run: Run) -> Draft:
    schema: Schema = run.deps.response_format
    fault = schema.fault_in(draft["text"])
    prompt = run.fill(FILL, question=question, rationale=draft["text"], fault=fault)
    try:
        reply = await run.ask(prompt, instructed=True, schema=schema.schema)
    except CallFailed as error:
        run.warn(f"The call to fill in the schema was lost: {error}", degraded=True)
        return {**draft, "fault": fault}
    if answer := run.read(reply):
        return {
            **draft,
            "text": concluded(draft["text"], answer),
            "answer": answer,
            "declined": False,
        }
    return {**draft, "fault": schema.fault_in(reply.text) if reply.finished else "it was cut off"}


def concluded(rationale: str, answer: str) -> str:
    """The rationale, ending in this answer in place of its own."""
    return f"{reasoning_in(rationale)}\n\nThe answer is {answer}".strip()
