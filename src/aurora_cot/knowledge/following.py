"""Follows the names in the best passages to the passages about them, with no model call.

Asked where a film's director was born, a search finds the film. The director's page shares no
word with the question, but the film's passage names it. Everything here blocks.
"""

import math
from collections.abc import Sequence

import numpy as np

from aurora_cot.core.state import Passage
from aurora_cot.knowledge import ranking
from aurora_cot.knowledge.citations import closest_sentence
from aurora_cot.knowledge.keywords import KeywordIndex
from aurora_cot.knowledge.names import folded, is_proper, mentioned, names
from aurora_cot.knowledge.ranking import Embed, Ranked, in_context
from aurora_cot.knowledge.source import Collection, document_of, heading_of, identity, opens

_ANCHORS = 2
_TITLED = 0.65
"""What a passage gains when the name is its title or heading, if the name is rare."""
_SHARED = 0.3
"""What it gains when it only mentions the name too."""
_UNMET = 1.0
"""What it gains for a name in the question that the search passed over."""
_REMAINING = 0.25
"""The weight of the question's keywords that the anchor lacks."""
_LATER_ANCHOR = 0.2
_COMMON = 200
_MOST_NAMES = 24
_MOST_LINKED = 12
_COVERED = 0.85

Links = dict[int, tuple[float, str]]
"""For a row of a collection, what it gains by a name, and the name."""


def collection_of(passages: Sequence[Passage]) -> Collection:
    return Collection(passages, KeywordIndex([in_context(passage) for passage in passages]))


def covers(question: str, passages: Sequence[Passage]) -> bool:
    """Whether one of the passages has nearly all of the question's keywords."""
    return bool(passages) and bool(collection_of(passages).words.shares(question).max() >= _COVERED)


def leads(question: str, anchor: Passage) -> list[str]:
    """The names in a passage that the question lacks, those nearest to its subject first."""
    known = folded(f"{question} {anchor['title']}")
    found = [*names(closest_sentence(anchor, question)), *names(anchor["text"])]
    new = [name for name in dict.fromkeys(found) if folded(name) not in known]
    return sorted(new, key=lambda name: not is_proper(name, [anchor["text"]]))


def follow(
    question: str,
    ranked: list[Ranked],
    collections: Sequence[Collection],
    limit: int,
    embed: Embed | None,
) -> list[Ranked]:
    """The ranking, in which linked passages may take up to half of the places."""
    read = " ".join(in_context(item.passage) for item in ranked)
    links = [
        link
        for collection in collections
        for link in _scored(question, _unmet(question, read, collection), read, collection, embed)
    ]
    others = [item for item in ranked if _section(item.passage) != _section(ranked[0].passage)]
    for place, anchor in enumerate([ranked[0], *others][:_ANCHORS]):
        gap = ranked[0].score - anchor.score if anchor.score < math.inf else 0
        for collection in collections:
            shared = _links(question, anchor.passage, collection)
            linked = _scored(question, shared, in_context(anchor.passage), collection, embed)
            links += [x._replace(score=x.score - gap - _LATER_ANCHOR * place) for x in linked]
    best: dict[tuple[str, ...], Ranked] = {}
    for link in sorted(links, key=lambda link: -link.score):
        best.setdefault(_section(link.passage), link)

    chosen = {identity(item.passage): item for item in ranked}
    safe, taken = set(list(chosen)[: max(1, limit // 2)]), 0
    for link in best.values():
        if (key := identity(link.passage)) not in chosen:
            weakest = next((k for k in reversed(chosen) if k not in safe), None)
            if taken == limit // 2:
                break
            if len(chosen) >= limit:
                if weakest is None or chosen[weakest].score >= link.score:
                    break
                del chosen[weakest]
            chosen[key] = link
            taken += 1
        safe.add(key)
    return list(chosen.values())


def _scored(
    question: str, links: Links, read: str, collection: Collection, embed: Embed | None
) -> list[Ranked]:
    passages = collection.passages
    if not links:
        return []
    overlap = collection.words.overlap(question)
    remaining = collection.words.shares(question, besides=read)
    gains = {row: gain + _REMAINING * remaining[row] for row, (gain, _) in links.items()}
    rows = sorted(gains, key=lambda row: -gains[row] - overlap[row] / 3)[:_MOST_LINKED]
    similarity = np.zeros(len(rows))
    if embed:
        stored = collection.vectors
        texts = (in_context(passages[row]) for row in rows)
        vectors = embed(list(texts)) if stored is None else stored[rows]
        similarity = vectors @ embed([question])[0]
    scores = ranking.score(similarity, overlap[rows]).tolist()
    return [
        Ranked(value + gains[row], passages[row], links[row][1])
        for row, value in zip(rows, scores, strict=True)
    ]


def _unmet(question: str, read: str, collection: Collection) -> Links:
    """The rows with a name of the question's that none of the best passages has."""
    links: Links = {}
    for name in names(question)[:_MOST_NAMES]:
        if folded(name) not in folded(read) and name != question.partition(" ")[0]:
            rows = collection.words.holding(name)[:_COMMON]
            links |= dict.fromkeys(rows, (_UNMET * _rarity(rows, collection), name))
    return links


def _links(question: str, anchor: Passage, collection: Collection) -> Links:
    """The rows that share a name with the anchor."""
    passages, asked = collection.passages, folded(question)
    links: Links = {}
    for name in names(f"{anchor['title']}; {anchor['text']}")[:_MOST_NAMES]:
        if folded(name) in asked or len(rows := collection.words.holding(name)) > _COMMON:
            continue
        rows = [row for row in rows if _section(passages[row]) != _section(anchor)]
        rarity = _rarity(rows, collection)
        titles = {row: _title(passages[row], anchor) for row in rows}
        named = mentioned({t for t in titles.values() if folded(name) in folded(t)}, anchor["text"])
        proper = name in names(anchor["title"]) or is_proper(
            name, [anchor["text"], *(passages[row]["text"] for row in rows)]
        )
        for row in rows:
            if titles[row] in named:
                gain = _TITLED * rarity + ranking.LEAD * opens(passages, row)
            elif proper:
                gain = _SHARED * rarity
            else:
                continue
            links[row] = max(links.get(row, (0, "")), (gain, name))
    return links


def _rarity(rows: Sequence[int], collection: Collection) -> float:
    sections = len({_section(collection.passages[row]) for row in rows})
    return (1 - math.log(sections or 1) / math.log(len(collection.passages) + 2)) ** 2


def _title(passage: Passage, anchor: Passage) -> str:
    """What a passage is about: its heading if the anchor names that, or else its title."""
    heading = heading_of(passage).rpartition(" > ")[2]
    return heading if heading and folded(heading) in folded(anchor["text"]) else passage["title"]


def _section(passage: Passage) -> tuple[str, ...]:
    """A wiki's page is about one thing, while each section of a user's file has its own."""
    return *document_of(passage), passage.get("location", "") if passage.get("own") else ""
