"""What the research found, for the steps that read it and for the person who asked."""

from collections.abc import Sequence
from textwrap import shorten

from aurora_cot.core.state import Calculation, Knowledge, Passage, Quote
from aurora_cot.knowledge.citations import cite

CALCULATION = "calculation"
"""The source of the passage that states what a program worked out."""


def evidence(knowledge: Knowledge) -> list[Passage]:
    """The passages, and last the calculation, so that an answer can rest on that too."""
    if not (worked := knowledge.get("calculation")):
        return knowledge["passages"]
    figures = ", ".join(f"{f['name']} {f['value']}".strip() for f in worked["figures"])
    text = f"From {figures}, a program worked out {_equation(worked)}."
    own = _is_own(worked, knowledge)
    return [
        *knowledge["passages"],
        Passage(text=text, title=CALCULATION, source=CALCULATION, own=own),
    ]


def with_sources(text: str, cited: Sequence[Passage], knowledge: Knowledge) -> str:
    """A reply: the text, then the calculation, what documents disagree on, and the citations."""
    paragraphs = [text.strip()]
    if worked := knowledge.get("calculation"):
        lines = [
            f"- {' = '.join(filter(None, [figure['name'], figure['value']]))}, "
            f"from {_cited(figure, knowledge)}"
            for figure in worked["figures"]
        ]
        paragraphs.append("\n".join([f"Calculated: {_equation(worked)}", *lines]))
    if differing := knowledge.get("conflicts"):
        lines = [f"- {_cited(quote, knowledge)}" for quote in differing]
        paragraphs.append("\n".join(["Your documents disagree:", *lines]))
    if lines := cite([passage for passage in cited if passage["source"] != CALCULATION], text):
        paragraphs.append("\n- ".join(["Sources:", *lines]))
    return "\n\n".join(paragraphs)


def looked_for(knowledge: Knowledge) -> str:
    """For a refusal: what was searched for and read."""
    hops = knowledge.get("hops", [])
    read = [_short(hop["query"]) for hop in hops if hop["kind"] == "whole"]
    sought = [f"“{_short(hop['query'])}”" for hop in hops if hop["kind"] != "whole"]
    said = {"Read": read, "Looked for": sought}
    return " ".join(f"{verb}: {', '.join(items)}." for verb, items in said.items() if items)


def _equation(worked: Calculation) -> str:
    return f"{worked['formula']} = {worked['value']} {worked.get('unit', '')}".strip().replace(
        " %", "%"
    )


def _is_own(worked: Calculation, knowledge: Knowledge) -> bool:
    numbers = (figure["passage"] for figure in worked["figures"])
    return all(knowledge["passages"][number - 1].get("own") for number in numbers if number)


def _cited(quote: Quote, knowledge: Knowledge) -> str:
    if quote["passage"] is None:
        return "the question"
    return cite([{**knowledge["passages"][quote["passage"] - 1], "quote": quote["quote"]}])[0]


def _short(text: str) -> str:
    return shorten(text, 200, placeholder="…")
