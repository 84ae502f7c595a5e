"""The model picks figures from the passages and writes a formula, and a program works it out."""

import math
from decimal import Decimal

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Update
from aurora_cot.knowledge import formulas
from aurora_cot.nodes.cited.prompts import CALCULATE, citing, numbered
from aurora_cot.nodes.research.report import to_read
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Run, share
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.text.dates import moments
from aurora_cot.text.quantities import Quantity, quantities

_SLIP = 0.25


def calls_for_calculation(state: Research) -> bool:
    return bool(_own_figures(state))


def _own_figures(state: Research) -> list[Quantity]:
    """Those that a doubtful reply has made, if there are some to make them from."""
    if not (said := quantities(state.get("doubted", ""))):
        return []
    texts = [state["question"], *(passage["text"] for passage in state["knowledge"]["passages"])]
    given = {abs(each.value) for text in texts for each in quantities(text)}
    return [each for each in said if len(given) > 1 and given.isdisjoint(_sizes(each))]


async def calculate(state: Research, run: Run) -> Update:
    question, knowledge = state["question"], state["knowledge"]
    passages, read = knowledge["passages"], to_read(knowledge)

    def prompt(room: float) -> str:
        quoted = numbered(share(read, room) or read[:1])
        how = citing(run.deps.model.is_embedded)
        return run.fill(CALCULATE, passages=quoted, question=question, citing=how)

    shown = formulas.shown_in(state["doubted"])
    try:
        text = shown or (await run.ask_to_fit(prompt, brief=200)).text
        worked = await in_thread(lambda: formulas.calculate(text, question, passages))
    except CallFailed as error:
        run.warn(f"Nothing was calculated, as a call failed: {error}", degraded=True)
        return {}
    except formulas.BadFormula as error:
        run.warn(f"The model's calculation was set aside, since {error}.")
        return {}
    if not worked or not (shown or _is_near(worked["value"], state)):
        return {}
    return {"knowledge": {**knowledge, "calculation": worked}}


def _is_near(value: str, state: Research) -> bool:
    """Whether the reply's figure was a slip of arithmetic, and this the sum that it had in mind.

    Asked for a formula behind a figure that it invented, a model invents that too.
    """
    if "-" in value[1:]:  # a date
        return bool(moments(state["doubted"]))
    sizes = (float(size) for each in _own_figures(state) for size in _sizes(each))
    return any(math.isclose(abs(float(value)), size, rel_tol=_SLIP) for size in sizes)


def _sizes(quantity: Quantity) -> set[Decimal]:
    """A table gives its figures without their scale."""
    return {abs(quantity.value), abs(quantity.bare)}
