"""The model picks figures from the passages and writes a formula, and a program works it out."""

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Update
from aurora_cot.knowledge import formulas
from aurora_cot.nodes.cited.prompts import CALCULATE, citing, numbered
from aurora_cot.nodes.research.report import to_read
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Run, share
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.text.quantities import quantities


def calls_for_calculation(state: Research) -> bool:
    """Whether a doubtful reply has a figure of its own making, beside some to make it from."""
    if not (said := {abs(each.value) for each in quantities(state.get("doubted", ""))}):
        return False
    texts = [state["question"], *(passage["text"] for passage in state["knowledge"]["passages"])]
    given = {abs(each.value) for text in texts for each in quantities(text)}
    return len(given) > 1 and not said <= given


async def calculate(state: Research, run: Run) -> Update:
    question, knowledge = state["question"], state["knowledge"]
    passages, read = knowledge["passages"], to_read(knowledge)

    def prompt(room: float) -> str:
        quoted = numbered(share(read, room) or read[:1])
        how = citing(run.deps.model.is_embedded)
        return run.fill(CALCULATE, passages=quoted, question=question, citing=how)

    try:
        text = formulas.shown_in(state["doubted"]) or (await run.ask_to_fit(prompt, brief=200)).text
        worked = await in_thread(lambda: formulas.calculate(text, question, passages))
    except CallFailed as error:
        run.warn(f"Nothing was calculated, as a call failed: {error}", degraded=True)
        return {}
    except formulas.BadFormula as error:
        run.warn(f"The model's calculation was set aside, since {error}.")
        return {}
    return {"knowledge": {**knowledge, "calculation": worked}} if worked else {}
