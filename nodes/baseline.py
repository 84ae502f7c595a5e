"""The zero-shot answer that the paper shows beside its own."""

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import State, Update
from aurora_cot.nodes.prompts import Prompt, answer_form
from aurora_cot.nodes.run import Run

ZERO_SHOT = Prompt(
    "baseline",
    """{question}

Do not explain or show any working. Reply only "The answer is X.", where X is {form}.""",
)


async def baseline(state: State, run: Run) -> Update:
    prompt = run.fill(ZERO_SHOT, question=state["question"], form=answer_form(run.kind))
    try:
        draft = await run.draft(0, await run.ask(prompt, instructed=True))
        return {"baseline_answer": draft["answer"]}
    except CallFailed as error:
        run.warn(f"The zero-shot baseline was lost: {error}", degraded=True)
        return {}
