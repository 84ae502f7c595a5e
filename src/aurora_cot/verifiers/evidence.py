"""Passages as sentences, and the few of them that bear on a claim."""

import json
import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import permutations, takewhile

import numpy as np
from numpy.typing import NDArray

from aurora_cot.core.state import Passage
from aurora_cot.verifiers import lexicon
from aurora_cot.verifiers.sentences import sentence_spans
from aurora_cot.verifiers.terms import Term, same_value, terms

Matrix = NDArray[np.float64]

MOST_SENTENCES = 3
_MOST_LINKS = 2
_SHORTLIST = 10
_LONG_PASSAGE = 1200
# Words count as alike between these two cosines.
_UNRELATED, _SYNONYMS = 0.2, 0.65
_ENDINGS = ("s", "ing", "ed", "ly", "ize", "ise", "ate", "ive", "al", "ion", "ment", "able", "y")
_NUMBERING = re.compile(r"\b(?:document|pages?|slides?|rows?|lines?) \d+(?:[-–]\d+)?\b")
_SHORT_FORM = re.compile(r"\(([A-Z]{2,6})\)")
_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Sentence:
    number: int
    start: int
    text: str
    passage: Passage
    terms: tuple[Term, ...]
    heading: tuple[Term, ...]
    """Of the passage's title and location, which every sentence in it takes for granted."""
    before: "Sentence | None"


class Evidence:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.sentences: list[Sentence] = []
        for passage in passages:
            text, before = passage["text"], None
            heading = terms(heading_of(passage))
            for start, end in sentence_spans(text):
                found = with_opening_name(terms(text[start:end]))
                before = Sentence(
                    len(self.sentences), start, text[start:end], passage, found, heading, before
                )
                self.sentences.append(before)

    @cached_property
    def terms(self) -> list[Term]:
        """One of each."""
        return _distinct(self.sentences)

    def terms_of(self, source: str) -> list[Term]:
        return _distinct(each for each in self.sentences if each.passage["source"] == source)

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        """The keys that stand within two terms of each other, in their order."""
        return {
            (term.key, later.key)
            for each in self.sentences
            for place, term in enumerate(each.terms)
            for later in each.terms[place + 1 : place + 3]
        }

    @cached_property
    def initials(self) -> str:
        """Of every name, in order, since a reply may shorten "New York City" to "NYC"."""
        names = (t for each in self.sentences for t in each.terms if t.kind == "name")
        initials = "".join(term.word if term.word.isupper() else term.word[0] for term in names)
        given = (found for each in self.sentences for found in _SHORT_FORM.findall(each.text))
        return " ".join([initials, *given])

    def abbreviates(self, term: Term) -> bool:
        is_short_form = term.kind == "name" and len(term.word) > 1 and term.word.isupper()
        return is_short_form and term.word in self.initials

    def bearing_on(self, text: str) -> list[Sentence]:
        return closest(terms(text), self.shortlist(terms(text))) if self.sentences else []

    def links(self, chosen: Sequence[Sentence]) -> list[Sentence]:
        """What joins sentences of different passages, as "Its director was Varga." does."""
        found: list[Sentence] = []
        for here, there in permutations(chosen, 2):
            if here.passage is not there.passage:
                sought = subject_of(there) - _names(here.terms + here.heading)
                beside = (s for s in self.sentences if s.passage is here.passage)
                found += [s for s in beside if sought and sought <= _names(s.terms)][:1]
        return [each for each in dict.fromkeys(found) if each not in chosen][:_MOST_LINKS]

    def needed_for(self, text: str, first: Passage) -> list[tuple[Passage, str]]:
        """Sentences of other passages that hold a number or name of the text which one lacks."""
        there = Evidence([first]).terms
        facts = _facts(text)
        lacking = [
            f for f, held in zip(facts, likeness(facts, there), strict=True) if held.max() < 1
        ]
        found = self.bearing_on(text) if lacking else []
        return [(each.passage, each.text) for each in found if cover(lacking, [each]).max() == 1]

    def mentions(self, text: str, *, names: bool) -> bool:
        """Whether all the text's numbers are here, perhaps its names, and half of its words."""
        said = with_opening_name(terms(text))
        wanted = [t for t in said if t.kind != "negation" and not self.abbreviates(t)]
        found = likeness(wanted, self.terms).max(axis=1)
        exact = np.array([t.kind == "number" or (names and t.kind == "name") for t in wanted], bool)
        return bool((found[exact] == 1).all() and 2 * (found > 0.7).sum() >= len(wanted))

    def shortlist(self, wanted: Sequence[Term], first: Sequence[Term] = ()) -> list[Sentence]:
        """The sentences that share most words, which bounds the work on a long document."""
        weights = {term.key: weight(term) for term in wanted} | {term.key: 100 for term in first}

        def shared(sentence: Sentence) -> float:
            return sum(weights.get(key, 0) for key in {term.key for term in sentence.terms})

        return sorted(self.sentences, key=shared, reverse=True)[:_SHORTLIST]


def evidence_in(passages: Sequence[Passage]) -> Evidence:
    """Every step of a check reads the same passages, which are therefore split only once."""
    with _lock:
        return _remembered(json.dumps(passages))


@lru_cache(maxsize=8)
def _remembered(passages: str) -> Evidence:
    return Evidence(json.loads(passages))


def heading_of(passage: Passage) -> str:
    """Its title and location, but for a "page 3", which would bear out any other 3."""
    parts = (_NUMBERING.sub("", part) for part in (passage["title"], passage.get("location", "")))
    return ", ".join(filter(None, (part.strip(", ") for part in parts)))


def with_opening_name(found: tuple[Term, ...]) -> tuple[Term, ...]:
    """Any first word has a capital. It is a name if it is rare, or if a name goes on from it."""
    if not found or found[0].kind != "word" or not found[0].word[0].isupper():
        return found
    word = found[0].word
    goes_on = len(found) > 1 and found[1].kind == "name" and found[1].joined
    rare = lexicon.rarity(word) == 1 and not word.endswith(_ENDINGS)
    return (replace(found[0], kind="name"), *found[1:]) if goes_on or rare else found


def weight(term: Term) -> float:
    return 1.0 if term.kind == "number" else lexicon.rarity(term.word) ** 2


def likeness(wanted: Sequence[Term], offered: Sequence[Term]) -> Matrix:
    """A row for each wanted term: 1 where it is offered, and less where a word like it is."""
    if not wanted or not offered:
        return np.zeros((len(wanted), 1))
    rows, columns = (np.array([_meaning(term) for term in side]) for side in (wanted, offered))
    alike = (rows @ columns.T - _UNRELATED) / (_SYNONYMS - _UNRELATED)
    alike = alike.clip(0, 0.9).astype(np.float64)
    alike[np.array([term.kind != "word" for term in wanted])] = 0
    keys = np.array([term.key for term in offered])
    for row, term in enumerate(wanted):
        if term.value is None:
            alike[row, keys == term.key] = 1
        else:
            alike[row] = [same_value(term, other) for other in offered]
    return np.asarray(alike)


def closest(wanted: Sequence[Term], sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentence that covers most of the claim, then those that add most to it."""
    weights = np.array([weight(term) for term in wanted])
    covers = np.array([cover(wanted, [sentence]) for sentence in sentences])
    covered = np.zeros(len(wanted))
    chosen: list[Sentence] = []
    while len(chosen) < MOST_SENTENCES:
        gains = (covers - covered).clip(0) @ weights
        best = int(gains.argmax())
        if chosen and gains[best] < 0.5:
            break
        chosen.append(sentences[best])
        covered = np.maximum(covered, covers[best])
    return chosen


def excerpts(text: str, passages: Sequence[Passage]) -> list[Passage]:
    """The passages that bear on a text, the closest first. Of a long one, only that part."""
    evidence = evidence_in(passages)
    chosen = evidence.bearing_on(text)
    found: list[Passage] = []
    for passage in {id(sentence.passage): sentence.passage for sentence in chosen}.values():
        if len(passage["text"]) > _LONG_PASSAGE:
            near = {each.number + step for each in chosen for step in (-1, 0, 1)}
            kept = [s.text for s in evidence.sentences if s.number in near and s.passage is passage]
            passage = {**passage, "text": " ".join(kept)}
        found.append(passage)
    return found


def quote_from(text: str, passages: Sequence[Passage]) -> tuple[str, Passage]:
    sentence = evidence_in(passages).bearing_on(text)[0]
    return sentence.text, sentence.passage


def cover(wanted: Sequence[Term], sentences: Sequence[Sentence]) -> Matrix:
    """For each wanted term, how nearly these sentences hold it."""
    offered = [term for sentence in sentences for term in sentence.terms + sentence.heading]
    return np.asarray(likeness(wanted, offered).max(axis=1))


def _distinct(sentences: Iterable[Sentence]) -> list[Term]:
    every = (term for each in sentences for term in each.terms + each.heading)
    return list({(term.key, term.unit, term.kind): term for term in every}.values())


def _names(found: Iterable[Term]) -> set[str]:
    return {term.key for term in found if term.kind == "name"}


def subject_of(sentence: Sentence) -> set[str]:
    """The name that its passage opens with."""
    while sentence.before:
        sentence = sentence.before
    return _names(takewhile(lambda term: term.kind == "name", sentence.terms))


def _facts(text: str) -> list[Term]:
    return [term for term in with_opening_name(terms(text)) if term.kind in ("name", "number")]


def _meaning(term: Term) -> NDArray[np.float32]:
    return lexicon.vector("" if term.kind == "number" else term.word)
