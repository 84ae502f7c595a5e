"""Requests about whole documents, such as a summary, read what they name from start to end."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aurora_cot.core.state import Passage
from aurora_cot.knowledge.citations import place
from aurora_cot.knowledge.source import document_of, heading_of
from aurora_cot.planning import cues
from aurora_cot.text.words import term_set

MOST_WORDS = 2_500
MOST_DOCUMENTS = 12


class Reading(NamedTuple):
    passages: list[Passage]
    names: list[str]
    warnings: list[str]
    complete: bool
    """Whether the request is about nothing else, so that a search would add nothing."""


def read_whole(
    question: str, attached: Sequence[Passage], others: Iterable[Passage]
) -> Reading | None:
    """The documents or sections that the request names or points at, if it does."""
    asked, topic = cues.what_to_read(question)
    given, rest = _documents(attached), _documents(others)
    found = _named(asked, topic, given)
    if not found and (topic or not given):
        found = _named(asked, topic, rest)
    if found:
        parts, topic = list(found.values()), topic.difference(*(name for name, _ in found))
    else:
        parts = [] if topic else given or rest
    if not 0 < len(parts) <= MOST_DOCUMENTS:
        return None
    passages, warnings = _fit(parts)
    return Reading(passages, [_name(part) for part in parts], warnings, complete=not topic)


def words_in(passages: Iterable[Passage]) -> int:
    """A script without spaces is measured by its characters."""
    return sum(max(len(p["text"].split()), len(p["text"]) // 10) for p in passages)


Found = dict[tuple[frozenset[str], int], list[Passage]]


def _named(asked: frozenset[str], topic: frozenset[str], documents: list[list[Passage]]) -> Found:
    """By a whole title, else by a whole heading, else by a title that holds all the topic."""
    titled: Found = {}
    headed: Found = defaultdict(list)
    partly: Found = {}
    for number, passages in enumerate(documents):
        title = term_set(passages[0]["title"])
        if title and title <= asked and (title & topic or len(title) > 1):
            titled[title, number] = passages
        elif topic and topic <= title | term_set(" ".join(_headings(passages[0])[:1])):
            partly[topic, number] = passages
        for passage in passages:
            fitting = (h for h in map(term_set, _headings(passage)) if h & topic and h <= asked)
            if heading := next(fitting, None):
                headed[heading, number].append(passage)
    # "The refunds in the rental rules" is a section of a file; "lease 2024" is not "lease".
    within = {key: part for key, part in headed.items() if any(key[1] == n for _, n in titled)}
    narrowed = {key: part for key, part in within.items() if all(key[0] != t for t, _ in titled)}
    found = narrowed or titled or headed or partly
    names = {name for name, _ in found}
    return {key: part for key, part in found.items() if not any(key[0] < name for name in names)}


def _fit(parts: list[list[Passage]]) -> tuple[list[Passage], list[str]]:
    """Each gets an equal share of the words, and what a short one leaves goes to the rest."""
    kept, warnings, room = {}, [], MOST_WORDS
    for done, number in enumerate(sorted(range(len(parts)), key=lambda n: words_in(parts[n]))):
        part, allowed = parts[number], room // (len(parts) - done)
        if (size := words_in(part)) > allowed:
            count = max(1, len(part) * allowed // size)
            part = [part[n * (len(part) - 1) // max(1, count - 1)] for n in range(count)]
            warnings.append(
                f"{_name(parts[number])} has {size:,} words, too many to read whole, so "
                f"{words_in(part):,} were read, in passages spread evenly through it."
            )
        kept[number] = part
        room -= words_in(part)
    return [passage for number in sorted(kept) for passage in kept[number]], warnings


def _documents(passages: Iterable[Passage]) -> list[list[Passage]]:
    documents = defaultdict(list)
    for passage in passages:
        documents[document_of(passage)].append(passage)
    return list(documents.values())


def _headings(passage: Passage) -> list[str]:
    return heading_of(passage).split(" > ")


def _name(part: list[Passage]) -> str:
    first = part[0].copy()
    if len({passage.get("location") for passage in part}) > 1:
        first.pop("location", None)
    return place(first)
