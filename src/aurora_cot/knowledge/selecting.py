"""Picks the sentences that bear on a question, as reading is most of a reply's cost. It blocks."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aurora_cot.core.state import Hop, Passage, Quote
from aurora_cot.documents import blocks_of
from aurora_cot.knowledge.citations import label
from aurora_cot.knowledge.names import folded, names
from aurora_cot.models import reranker
from aurora_cot.text.sentences import sentences
from aurora_cot.text.units import stated_scale
from aurora_cot.text.words import terms

RELATED = -8.0
"""A sentence that scores less has nothing to do with the question. Scores run from -11 to 10."""

_GAP = 4.0
"""How far below the best sentence another may score, and still be read."""
_MOST_WORDS = 150
_MOST_SCORED = 60
_MOST_TOPICS = 6
_BETWEEN_TOPICS = re.compile(r"[,;?、，；？]\s|[、，；？]|\.\s| and | & ")


class _Sentence(NamedTuple):
    number: int
    """Its passage's."""
    text: str
    in_context: str


class Selection(NamedTuple):
    excerpts: list[Quote]
    """Empty when no few sentences stand out, so that all the passages are to be read."""
    relevance: float
    """The best sentence's score."""


def select(question: str, passages: Sequence[Passage], hops: Sequence[Hop]) -> Selection:
    """The best sentence's whole passage, which holds its conditions, and what else comes close."""
    found = _sentences(passages)
    scores = _scores(question, found)
    ranked = list(scores)
    best, relevance = ranked[0], round(scores[ranked[0]], 2)
    close = [sentence for sentence in ranked if scores[sentence] >= relevance - _GAP]
    if relevance < RELATED or len(found) > _MOST_SCORED or _words(close) > _MOST_WORDS:
        return Selection([], relevance)

    # One row of a table puts no condition on another.
    beside = (s for s in found if s.number == best.number and not _is_a_row(s.text))
    chosen = {*close, *beside}
    if any(_is_a_row(sentence.text) for sentence in chosen):
        chosen.update([s for s in ranked if not _is_a_row(s.text) and stated_scale([s.text])][:1])
    chosen.update(_linked(question, chosen, ranked, hops))
    for topic in unmet_topics(question, [sentence.in_context for sentence in chosen]):
        chosen.update([sentence for sentence in ranked if holds(sentence.in_context, topic)][:1])
    for name in map(folded, names(question)):  # a question may join two things by name
        naming = [sentence for sentence in ranked if name in folded(sentence.in_context)]
        if chosen.isdisjoint(naming):
            chosen.update(naming[:1])
    return Selection(_excerpts(chosen, passages), relevance)


def widened(query: str, passages: Sequence[Passage], excerpts: Sequence[Quote]) -> list[Quote]:
    """The excerpts, and after them the best of the sentences that they left out."""
    read = " ".join(each["quote"] for each in excerpts)
    # Two documents may share a sentence, which is worth reading once.
    newest_first = {s.text: s for s in reversed(_sentences(passages)) if s.text not in read}
    further: set[_Sentence] = set()
    for sentence in _scores(query, list(newest_first.values())):
        if _words(further) < _MOST_WORDS:
            further.add(sentence)
    return [*excerpts, *_excerpts(further, passages)]


def unmet_topics(question: str, read: Sequence[str]) -> list[str]:
    """Of a question in several parts, those that none of these texts speaks of."""
    topics = [part.strip() for part in _BETWEEN_TOPICS.split(question) if terms(part)]
    if not 1 < len(topics) <= _MOST_TOPICS:
        return []
    return [topic for topic in topics if not any(holds(text, topic) for text in read)]


def holds(text: str, topic: str) -> bool:
    """Whether the text has half of the topic's words."""
    wanted = set(terms(topic))
    return 2 * len(wanted.intersection(terms(text))) >= len(wanted)


def _sentences(passages: Sequence[Passage]) -> list[_Sentence]:
    return [
        _Sentence(number, text, f"{label(passage)}: {text}")
        for number, passage in enumerate(passages, start=1)
        for text in sentences(passage["text"]) or [passage["text"]]
    ]


def _scores(query: str, found: Sequence[_Sentence]) -> dict[_Sentence, float]:
    """Best first."""
    scored = found[:_MOST_SCORED]
    pairs = zip(scored, reranker.scores(query, [s.in_context for s in scored]), strict=True)
    return dict(sorted(pairs, key=lambda pair: -pair[1]))


def _is_a_row(sentence: str) -> bool:
    return any(block.cells for block in blocks_of(sentence))


def _linked(
    question: str, chosen: set[_Sentence], ranked: Sequence[_Sentence], hops: Sequence[Hop]
) -> list[_Sentence]:
    """A chain's next link shares a name with the last, and may share no word with the question."""
    said = folded(" ".join([question, *(sentence.text for sentence in chosen)]))
    links = []
    for hop in (hop for hop in hops if hop["kind"] == "names"):
        followed = [folded(name) for name in hop["query"].split("; ") if folded(name) in said]
        for number in hop["passages"]:
            own = [sentence for sentence in ranked if sentence.number == number]
            if any(name in folded(sentence.in_context) for name in followed for sentence in own):
                links.append(own[0])
    return links


def _excerpts(chosen: set[_Sentence], passages: Sequence[Passage]) -> list[Quote]:
    return [
        Quote(passage=number, quote=_excerpt(passage["text"], texts))
        for number, passage in enumerate(passages, start=1)
        if (texts := {sentence.text for sentence in chosen if sentence.number == number})
    ]


def _excerpt(text: str, chosen: set[str]) -> str:
    """The chosen sentences, under any line that leads in to a list or states a table's scale."""
    every = sentences(text)
    if chosen.issuperset(every):
        return text
    lead = every[0]  # the first line may be only the start of a sentence that was wrapped
    leads_in = text.partition("\n")[0].rstrip().endswith(lead) and not lead.endswith(".")
    return " ".join(each for each in every if each in chosen or (leads_in and each == lead))


def _words(some: Iterable[_Sentence]) -> int:
    return sum(len(sentence.text.split()) for sentence in some)
