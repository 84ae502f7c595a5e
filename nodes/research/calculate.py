"""The model picks figures from the passages and writes a formula, and a program works it out."""

import re

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Update
from aurora_cot.knowledge import formulas
from aurora_cot.nodes.prompts import quote
from aurora_cot.nodes.research.prompts import CALCULATE
from aurora_cot.nodes.research.reading import reading
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Run
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers.terms import terms

_ASKS_FOR_A_FIGURE = re.compile(
    r"""(?<!\bin\ )\b(?:what|which)(?:'s|\ (?:is|was|are|were|will|would))?\ (?:\S+\ ){0,6}?
        (?:change|difference|increase|decrease|growth|decline|percent(?:age)?|proportion|fraction
          |ratio|average|mean|sum|margin|share\ of
          |total\b.*\b(?:and|between|from\b.*\bto|combined|altogether|for\ \d\d?))\b
      | \bhow\ (?:much|many|long)\b.*\b(?:more|less|fewer|\w+er\ than|change|increase|decrease|grow
          |rise|fall|drop|between|altogether|together|combined|total|average|in\ all|left
          |before|after|until|from\b.*\bto
          |(?:for|do|does|would|will)\ (?:\d+|two|three|four|five))\b
      | \bhow\ many\ (?:days|weeks|months|years)\ (?:passed|elapsed)\b
      | \b(?:by\ how\ m|by\ what\ |as\ a\ (?:percentage|ratio|proportion|share|fraction)\ of
          |(?:calculate|compute|work\ out|add\ up)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_FOR_WORDS = re.compile(
    r"\b(?:why|reasons?|cause[sd]?|drove|led to|respective(?:ly)?|(?:which|what) (?:year|period)s?"
    r"|how many (?:\w+ ){1,2}(?:did|was|were|had)\b.*\b(?:exceed|above|below|than))\b",
    re.IGNORECASE,
)

_CHANGE = r"(?=.*\b(?:chang|increas|decreas|gr[eo]w|declin|rise|rose|f[ae]ll|drop))"
_PERCENTAGE = r"(?=.*(?:%|\bper ?cent|\bgrowth rate))"
# Only the first that fits is shown. Told of percentages, a small model makes one of every change.
_RULES = {
    r".*\b(?:days|weeks|date)\b": "Write a date as YYYY-MM-DD; dates can be subtracted. ",
    r".*\b(?:change|difference) in (?:the )?(?:%|percent)": "A change is new - old. ",
    _CHANGE + _PERCENTAGE: "A percentage change is (new - old) / old * 100. ",
    _CHANGE: "A change is new - old. ",
    _PERCENTAGE: "A percentage is part / whole * 100. ",
}


def calls_for_calculation(state: Research) -> bool:
    texts = [state["question"], *(passage["text"] for passage in state["knowledge"]["passages"])]
    asked = state["question"][-400:]
    if len(texts) == 1 or _ASKS_FOR_WORDS.search(asked) or not _ASKS_FOR_A_FIGURE.search(asked):
        return False
    return sum(term.kind == "number" for text in texts for term in terms(text)) > 1


async def calculate(state: Research, run: Run) -> Update:
    question, knowledge = state["question"], state["knowledge"]
    passages = knowledge["passages"]
    rule = next(
        (r for when, r in _RULES.items() if re.match(when, question[-400:], re.I | re.S)), ""
    )
    values = {"passages": quote(passages), "question": question, "rule": rule}
    try:
        reply = await run.ask_to_fit(
            lambda room: reading(run, CALCULATE, room, **values), brief=200
        )
        worked = await in_thread(lambda: formulas.calculate(reply.text, question, passages))
    except CallFailed as error:
        run.warn(f"Nothing was calculated, as a call failed: {error}", degraded=True)
        return {}
    except formulas.BadFormula as error:
        run.warn(f"The model's calculation was set aside, since {error}.")
        return {}
    return {"knowledge": {**knowledge, "calculation": worked}} if worked else {}
