"""Step 5, self-revision: one rationale, corrected against the refined knowledge."""

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import ReviseTask, Update
from aurora_cot.nodes.prompts import Prompt, answer_form
from aurora_cot.nodes.run import Run

REVISE = Prompt(
    "revise",
    """Revise the original rationale in the light of the knowledge: keep what is right and correct \
what is wrong. Write only the revised rationale, step by step in a few plain sentences, and finish \
with "The answer is X.", where X is {form}.

Question: {question}

Knowledge: {knowledge}

Original rationale: {rationale}""",
)


async def revise(task: ReviseTask, run: Run) -> Update:
    form = answer_form(run.kind)
    if run.plan.sources_only:
        form += ', or "unknown" if the knowledge does not state it'
    prompt = run.fill(
        REVISE,
        question=task["question"],
        knowledge=task["knowledge"],
        rationale=task["rationale"],
        form=form,
    )
    try:
        reply = await run.ask(prompt, instructed=True, logprobs=True)
        return {"revised": [await run.draft(task["index"], reply)]}
    except CallFailed as error:
        return {"revised": [run.lose(task["index"], error)]}
