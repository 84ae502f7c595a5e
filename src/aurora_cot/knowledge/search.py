"""One search: ask the sources together, rank what they return, and follow it up."""

import asyncio
import logging
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from aurora_cot.core.errors import AuroraError
from aurora_cot.core.state import Hop, Passage
from aurora_cot.knowledge import following, whole
from aurora_cot.knowledge.citations import place
from aurora_cot.knowledge.documents import Folder
from aurora_cot.knowledge.injection import without_orders
from aurora_cot.knowledge.names import folded
from aurora_cot.knowledge.ranking import Embed, Ranked, rank
from aurora_cot.knowledge.source import Candidate, Haul, Query, Source, document_of, identity, opens
from aurora_cot.knowledge.wiki import Wiki
from aurora_cot.planning import cues
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.digest import digest
from aurora_cot.text.passages import printable

T = TypeVar("T")
HopKind = Literal["search", "names", "whole"]

_NAMES_LOOKED_UP = 2
_YES_OR_NO = re.compile(r"(?i)\W*(?:is|are|was|were|do|does|did|can|could|would|will|has|have)\b")
_ARTICLE = re.compile(r"(?i)\b(?:articles?|pages?)\b")


@dataclass(frozen=True)
class Findings:
    passages: list[Passage]
    """The new ones: best first, or in reading order where documents are read whole."""
    warnings: list[str]
    lost: bool
    """Whether a source failed, so that asking again may find more."""
    hops: list[Hop] = field(default_factory=list)
    margin: float | None = None
    """By how much the best passage outscored the best of another document."""


class Search:
    def __init__(
        self,
        query: Query,
        sources: Sequence[Source],
        documents: Sequence[Passage],
        known: Sequence[Passage],
        embed: Embed,
    ) -> None:
        self._query = query
        self._sources = sources
        self._documents = documents
        self._known = set(map(identity, known))
        self._count = len(known)
        self._embed: Embed | None = embed
        self._hauls: list[Haul] = []
        self._passages: list[Passage] = []
        self._hops: list[Hop] = []
        self._warnings: list[str] = []

    async def run(self, *, research: bool, short: int) -> Findings:
        question = self._query.question
        await self._ask([(source, self._query) for source in self._sources])
        reading = await in_thread(lambda: self._whole(research, short))
        if reading:
            self._warnings += reading.warnings
            self._take("whole", "; ".join(reading.names), reading.passages)
            if reading.complete:
                return self._findings()
        ranked = await self._with_embedder(self._rank)
        best, margin = [item.passage for item in ranked], _margin(ranked)
        covered = research and await in_thread(lambda: following.covers(question, best))
        if research and ranked and not reading:
            ranked = await self._follow(ranked, look_up=not covered)
        self._take("search", question, [item.passage for item in ranked if not item.name])
        if followed := [item for item in ranked if item.name]:
            names = "; ".join(dict.fromkeys(item.name for item in followed))
            self._take("names", names, [item.passage for item in followed])
        return replace(self._findings(), margin=margin)

    async def _ask(self, requests: Sequence[tuple[Source, Query]]) -> None:
        fate = "could not be searched again" if self._hauls or self._count else "was left out"
        self._hauls += await asyncio.gather(*(_search(*request, fate) for request in requests))

    def _whole(self, research: bool, short: int) -> whole.Reading | None:
        question, documents = self._query.question, self._documents
        if research and cues.asks_for_whole(question):
            # A wiki's articles are long, and "compare A and B" asks about things, not texts.
            held = [p for haul in self._hauls for p in _held(haul)]
            others = held if _ARTICLE.search(question) else [p for p in held if p.get("own")]
            if reading := whole.read_whole(question, documents, others):
                return reading
        if documents and whole.words_in(documents) <= short:
            names = list(dict.fromkeys(passage["title"] for passage in documents))
            return whole.Reading(list(documents), names, [], complete=not self._sources)
        return None

    def _rank(self, embed: Embed | None) -> list[Ranked]:
        documents = self._documents
        given = [Candidate(p, lead=opens(documents, row)) for row, p in enumerate(documents)]
        candidates = [*given, *(c for haul in self._hauls for c in haul.candidates)]
        fresh = [candidate for candidate in candidates if self._is_new(candidate.passage)]
        return rank(self._query.question, fresh, self._query.limit, embed)

    async def _follow(self, ranked: list[Ranked], *, look_up: bool) -> list[Ranked]:
        question, limit = self._query.question, self._query.limit
        own = any(item.passage.get("own") for item in ranked)
        unscored = ranked[0].score == math.inf
        if limit < 2 or (unscored and len(ranked) == limit):
            return ranked
        if look_up:
            await self._look_up(_distinct_names(following.leads(question, ranked[0].passage)), own)

        def follow(embed: Embed | None) -> list[Ranked]:
            loose = [p for haul in self._hauls if not haul.collection for p in _held(haul)]
            # A wiki's passage must not take the place of one of the user's.
            alike = {identity(p): p for p in [*self._documents, *loose] if own == ("own" in p)}
            collections = [haul.collection for haul in self._hauls if haul.collection and own]
            collections.append(following.collection_of(list(alike.values())))
            return following.follow(
                question, ranked, collections, limit, None if unscored else embed
            )

        return await self._with_embedder(follow)

    async def _look_up(self, names: Sequence[str], own: bool) -> None:
        """A folder is at hand whole, but a retriever or a wiki must be asked for each name."""
        requests: list[tuple[Source, Query]] = []
        for source, haul in zip(self._sources, self._hauls, strict=True):
            if not names or haul.lost or isinstance(source, Folder):
                continue
            if not isinstance(source, Wiki):
                requests += [(source, replace(self._query, question=name)) for name in names]
            elif not own and not _YES_OR_NO.match(self._query.question):
                # Wikis ration requests, and a yes-or-no question names its own subjects.
                asked = replace(self._query, question="; ".join(names), terms=names)
                requests.append((source, asked))
        await self._ask(requests)

    async def _with_embedder(self, work: Callable[[Embed | None], T]) -> T:
        try:
            return await in_thread(lambda: work(self._embed))
        except AuroraError as error:
            self._embed = None
            self._warnings.append(f"Passages were ranked by their words alone. {error}")
            return await in_thread(lambda: work(None))

    def _is_new(self, passage: Passage) -> bool:
        return identity(passage) not in self._known

    def _take(self, kind: HopKind, query: str, passages: Sequence[Passage]) -> None:
        """Give each passage its id and number, and record the hop."""
        hop = Hop(kind=kind, query=query, passages=[])
        for found in passages:
            passage: Passage = {**found, "text": without_orders(found["text"])}
            if passage["text"] != found["text"]:
                self._warnings.append(f"Orders to a model were left out of {place(found)}.")
            if passage["text"] and self._is_new(passage):
                self._known |= {identity(found), identity(passage)}
                self._count += 1
                passage.setdefault("id", digest([place(found), found["text"]]))
                self._passages.append({**passage, "number": self._count})
                hop["passages"].append(self._count)
        self._hops.append(hop)

    def _findings(self) -> Findings:
        warnings = [text for haul in self._hauls for text in haul.warnings] + self._warnings
        lost = self._embed is None or any(haul.lost for haul in self._hauls)
        return Findings(self._passages, list(dict.fromkeys(warnings)), lost, self._hops)


def _held(haul: Haul) -> Sequence[Passage]:
    return haul.collection.passages if haul.collection else [c.passage for c in haul.candidates]


def _margin(ranked: Sequence[Ranked]) -> float | None:
    best = {document_of(item.passage): item.score for item in reversed(ranked)}
    scores = sorted(filter(math.isfinite, best.values()), reverse=True)
    return round(scores[0] - scores[1], 4) if len(scores) > 1 else None


def _distinct_names(names: Sequence[str]) -> list[str]:
    """The first few that are not parts of one another."""
    kept: list[str] = []
    for name in names:
        if not any(folded(name) in folded(other) for other in kept):
            kept.append(name)
    return kept[:_NAMES_LOOKED_UP]


async def _search(source: Source, query: Query, fate: str) -> Haul:
    try:
        return await source.search(query)
    except AuroraError as error:
        cause = printable(str(error)).rstrip(".")
    except Exception as error:
        # Another library's message may hold a key or a connection string, and results are shared.
        logging.getLogger(__name__).info("The source %s failed", source.name, exc_info=True)
        cause = f"it raised {type(error).__name__}"
    return Haul(warnings=[f"The source {source.name} {fate}: {cause}."], lost=True)
