"""Demonstrations of reading passages, model-written, which go before each prompt that does so.

Without them a small model gives the whole question back as its answer, and such sentences split
the vote. Every step gets the same ones, so that the steps still share their prefix.
"""

from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from aurora_cot.answers.formats.general import General
from aurora_cot.core.state import Passage
from aurora_cot.nodes.prompts import Prompt, quote
from aurora_cot.nodes.research.prompts import ASK_MISSING, CALCULATE, GROUNDED
from aurora_cot.nodes.run import Run


class _Shown(NamedTuple):
    prompt: Prompt
    passages: dict[str, str]
    """Their texts, by title."""
    question: str
    reply: str

    def turns(self) -> list[BaseMessage]:
        passages = [Passage(title=t, text=text, source="") for t, text in self.passages.items()]
        asked = self.prompt.template.format(
            passages=quote(passages), question=self.question, form=General.instruction, rule=""
        )
        return [HumanMessage(asked), AIMessage(self.reply)]


_SHOWN = (
    _Shown(
        GROUNDED,
        {
            "Suppliers": "Our flour comes from Harlow Mill.",
            "Harlow Mill": "The mill was built in 1871 in Ferndale, and is run by Ida Brandt.",
        },
        "In which town is the mill that supplies our flour?",
        "The flour comes from Harlow Mill, and Harlow Mill is in Ferndale. The answer is Ferndale.",
    ),
    _Shown(
        CALCULATE,
        {"Halls": "The east hall seats 120, and the west hall 85."},
        "How many do the two halls seat together?",
        "East hall = 120\nWest hall = 85\nresult = 120 + 85",
    ),
    _Shown(
        GROUNDED,
        {"Pool": "Members may borrow towels at the desk. The sauna was closed in 2019."},
        "When was the sauna reopened?",
        "The passages say when the sauna was closed, but do not say that it was reopened. "
        "The answer is unknown.",
    ),
    _Shown(
        GROUNDED,
        {"Lake Orsa": "The lake is 40 m deep.", "Lake Venn": "Its depth is 65 m."},
        "Are Lake Orsa and Lake Venn both deeper than 50 m?",
        "Lake Orsa is 40 m deep, and Lake Venn is 65 m deep. The answer is no.",
    ),
    _Shown(
        ASK_MISSING,
        {"Night Ferry": "The play was written by Tomas Reyl in 1994, and first staged in Oslo."},
        "Where did the author of Night Ferry study?",
        "Night Ferry was written by Tomas Reyl. The passages do not say where Tomas Reyl studied. "
        "The answer is unknown.",
    ),
    _Shown(
        GROUNDED,
        {"Guild": "In 1620 the weavers protested, in vain, against a tax on wool and night work."},
        "What did the weavers protest against?",
        "The weavers protested against a tax on wool and night work. "
        "The answer is a tax on wool and night work.",
    ),
)


def reading(run: Run, prompt: Prompt, room: float, **values: str) -> list[BaseMessage]:
    """The prompt, after the demonstrations if they suit the run and there is room for all."""
    shown = _SHOWN if room == 1 and _suit(run) else ()
    before = [turn for each in shown for turn in each.turns()]
    return [*before, HumanMessage(run.fill(prompt, **values))]


def _suit(run: Run) -> bool:
    """Not where the caller or the question wants a reply of another form, or language."""
    plan, settings = run.plan, run.settings
    refused = settings.demonstrations == "none" or settings.k == 0
    reworded = any(run.deps.prompts[each.prompt.name] != each.prompt.template for each in _SHOWN)
    shaped = plan.whole_reply or run.deps.response_format or run.context["instructions"]
    return plan.adapts and not (refused or reworded or shaped or plan.foreign)
