"""Which of two documents on one subject is in force. It blocks."""

from collections.abc import Sequence
from datetime import date
from itertools import combinations, permutations

from aurora_cot.core.state import Passage, Quote
from aurora_cot.knowledge.citations import stated
from aurora_cot.knowledge.source import document_of, heading_of
from aurora_cot.text.dates import moments
from aurora_cot.text.sentences import sentences
from aurora_cot.text.words import terms
from aurora_cot.verifiers import entailment

Document = tuple[str, ...]

_OPENING_SENTENCES = 3
_STANDINGS = (
    "This document has been replaced, and is no longer in force.",
    "This has been superseded by a newer one.",
    "This document replaces an earlier one.",
)
_SURE = 0.5


def rivals(passages: Sequence[Passage], conflicts: Sequence[Quote]) -> set[frozenset[Document]]:
    """Pairs of the user's documents that disagree, or whose names differ only in their figures."""
    documents = {document_of(passage): passage for passage in passages if passage.get("own")}
    disagreeing = {document_of(passages[(each["passage"] or 0) - 1]) for each in conflicts}
    return {
        frozenset([one, other])
        for (one, ours), (other, theirs) in combinations(documents.items(), 2)
        if {one, other} <= disagreeing or _are_editions(name_of(ours), name_of(theirs))
    }


def outdated(
    question: str, pairs: set[frozenset[Document]], passages: Sequence[Passage]
) -> dict[Document, str]:
    """For each document that is replaced, the name of the one in force, as their openings say.

    The passages are in reading order. A document that the question asks about by name stands.
    """
    wanted = set().union(*pairs)
    openings = {d: p for p in reversed(passages) if (d := document_of(p)) in wanted}
    # A heading names a document better than its file does, so one that has a heading comes last.
    named = sorted(
        (p for p in passages if document_of(p) in wanted), key=lambda p: " > " in heading_of(p)
    )
    names = {document_of(passage): name_of(passage) for passage in named}
    ages = {document: _age(passage) for document, passage in openings.items()}
    asked = set(terms(question))
    found = {}
    for old, new in (order for pair in sorted(pairs, key=sorted) for order in permutations(pair)):
        is_said = ages[old][0] < 0 <= ages[new][0] or (ages[new][0] > 0 and ages[old] < ages[new])
        has_begun = ages[new][1] <= date.today().isoformat()
        its_own = set(terms(names[old])) - set(terms(names[new]))
        if is_said and has_begun and not any(term[-1].isdigit() for term in its_own & asked):
            found[old] = names[new]
    return found


def name_of(passage: Passage) -> str:
    """A document's first heading, or else its title."""
    first, within, _ = heading_of(passage).partition(" > ")
    return first if within else passage["title"]


def _are_editions(one: str, other: str) -> bool:
    ours, theirs = (set(terms(name.replace("_", " "))) for name in (one, other))
    differing = ours ^ theirs
    return bool(ours & theirs and differing) and not any(map(str.isalpha, differing))


def _age(opening: Passage) -> tuple[int, str]:
    """1 if it says that it replaces another and -1 if that it is replaced; then its first date."""
    text = " ".join(sentences(opening["text"])[:_OPENING_SENTENCES])
    notes = " ".join(f"This document's {note}." for note in stated(opening))
    standing = next(filter(None, map(_standing, filter(None, [notes, text]))), 0)
    dated = (moment.iso for moment in moments(text) if moment.year and moment.month)
    return standing, next(dated, "")


def _standing(said: str) -> int:
    readings = entailment.entailment([(said, claim) for claim in _STANDINGS])
    lapsed, superseded, replaces = (entails for entails, _ in readings)
    if lapsed >= _SURE or superseded >= max(_SURE, replaces):
        return -1
    return int(replaces >= _SURE)
