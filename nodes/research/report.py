"""What the research found, for the steps that read it and for the person who asked."""

from collections.abc import Sequence

from aurora_cot.core.state import Calculation, Knowledge, Passage, Quote
from aurora_cot.knowledge.citations import cite, place
from aurora_cot.verifiers.marks import without_citations

CALCULATION = "calculation"
"""The source of the passage that states what a program worked out."""


def evidence(knowledge: Knowledge) -> list[Passage]:
    """The passages, and last the calculation, so that an answer can rest on that too."""
    if not (worked := knowledge.get("calculation")):
        return knowledge["passages"]
    figures = ", ".join(f"{f['name']} {f['value']}".strip() for f in worked["figures"])
    text = f"From {figures}, a program worked out {_equation(worked)}."
    if question := worked.get("question"):  # or the check could not tell what the figure is of
        text = f"{question.rstrip('?？. ')}: {_result(worked)}. {text}"
    own = _is_own(worked, knowledge)
    return [
        *knowledge["passages"],
        Passage(text=text, title=CALCULATION, source=CALCULATION, own=own),
    ]


def looks(knowledge: Knowledge) -> int:
    """How many searches have followed the first."""
    return sum(hop["kind"] == "missing" for hop in knowledge.get("hops", ()))


def to_read(knowledge: Knowledge) -> list[Passage]:
    """The chosen sentences, or else all. What is out of date comes last, and only at first."""
    passages = knowledge["passages"]
    read: list[Passage] = [
        {**passages[(each["passage"] or 0) - 1], "text": each["quote"]}
        for each in knowledge.get("excerpts", ())
    ]
    read = sorted(read, key=lambda passage: "replaced_by" in passage) or passages
    read = [*read, *evidence(knowledge)[len(passages) :]]  # a calculation
    return [each for each in read if not (looks(knowledge) and "replaced_by" in each)]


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
    cited = [passage for passage in cited if passage["source"] != CALCULATION]
    if lines := _disagreements(cited, knowledge):
        paragraphs.append("\n- ".join(lines))
    if lines := _sources(text, cited, knowledge):
        paragraphs.append("\n- ".join(["Sources:", *lines]))
    return "\n\n".join(paragraphs)


def _sources(text: str, cited: Sequence[Passage], knowledge: Knowledge) -> list[str]:
    """Where the reply cites by number, each number leads to its passage."""
    marks = without_citations(text)[1]
    if not marks:
        return list(dict.fromkeys(cite(cited, text)))
    listed = {passage.get("number") for passage in cited}
    named = [p for p in knowledge["passages"] if p.get("number") in set(marks) - listed]
    lines = zip([*cited, *named], [*cite(cited, text), *map(place, named)], strict=True)
    return [f"[{p['number']}] {line}" if "number" in p else line for p, line in lines]


def _disagreements(cited: Sequence[Passage], knowledge: Knowledge) -> list[str]:
    """A heading, and what other documents say in place of a sentence that the reply rests on."""
    relied = {passage.get("number") for passage in cited}
    differing = knowledge.get("conflicts", [])
    others = [each for each in differing if each["passage"] not in relied]
    if not 0 < len(others) < len(differing):
        return []
    passages = [knowledge["passages"][(each["passage"] or 0) - 1] for each in others]
    are_old = all("replaced_by" in passage for passage in passages)
    heading = "An earlier version said:" if are_old else "Another document disagrees:"
    return [heading, *(_cited(each, knowledge) for each in others)]


def _equation(worked: Calculation) -> str:
    return f"{worked['formula']} = {_result(worked)}"


def _result(worked: Calculation) -> str:
    return f"{worked['value']} {worked.get('unit', '')}".strip().replace(" %", "%")


def _is_own(worked: Calculation, knowledge: Knowledge) -> bool:
    numbers = (figure["passage"] for figure in worked["figures"])
    return all(knowledge["passages"][number - 1].get("own") for number in numbers if number)


def _cited(quote: Quote, knowledge: Knowledge) -> str:
    if quote["passage"] is None:
        return "the question"
    return cite([{**knowledge["passages"][quote["passage"] - 1], "quote": quote["quote"]}])[0]
