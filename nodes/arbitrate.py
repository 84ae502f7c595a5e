"""Settles a tie with one call that reads all the chains (multi-chain reasoning, MCR)."""

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import State, Update
from aurora_cot.nodes.prompts import Prompt, answer_form
from aurora_cot.nodes.run import Run
from aurora_cot.nodes.vote import ballots, elect
from aurora_cot.runtime.concurrency import in_thread

ARBITRATE = Prompt(
    "arbitrate",
    """The attempts below disagree. Weigh their facts and steps in a few sentences, then finish \
with "The answer is X.", where X is {form}.

Question: {question}

{rationales}""",
)


async def arbitrate(state: State, run: Run) -> Update:
    texts = dict.fromkeys(ballot["text"] for ballot in ballots(state, run) if ballot["answer"])
    attempts = "\n\n".join(f"Attempt {number}: {text}" for number, text in enumerate(texts, 1))
    prompt = run.fill(
        ARBITRATE, question=state["question"], rationales=attempts, form=answer_form(run.kind)
    )
    try:
        draft = await run.draft(0, await run.ask(prompt, instructed=True))
    except CallFailed as error:
        run.warn(f"The call to settle the tie was lost: {error}", degraded=True)
        return {}
    choice = draft["answer"]
    return await in_thread(lambda: elect(state, run, prefer=[choice])) if choice else {}
