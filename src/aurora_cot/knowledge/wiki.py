"""What the two wiki clients share: a cache, a pace, rest after a fault, and pages into passages."""

import asyncio
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, NoReturn

from aurora_cot.core.state import Passage
from aurora_cot.knowledge import wiki_cache
from aurora_cot.knowledge.source import Candidate, Haul, Query, SourceFailed
from aurora_cot.knowledge.terms import phrases, usable_terms
from aurora_cot.runtime import progress
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.digest import digest
from aurora_cot.text.passages import WIKI_WORDS, split

DEADLINE = 20.0
"""For the replies of one search. Waiting for a turn is counted apart."""
PATIENCE = 65.0
REST = 60.0
PAGES_A_TERM = 2
LONGEST_PAGE = 200_000

# Wikimedia's limits, which hold across all its sites: mediawiki.org/wiki/Wikimedia_APIs/Rate_limits
A_MINUTE_UNNAMED = 10
A_MINUTE_NAMED = 200
WIKIMEDIA = re.compile(
    r"(?:^|\.)(?:wik(?:ipedia|tionary|ibooks|inews|iquote|isource|iversity|ivoyage|idata|imedia)"
    r"|mediawiki)\.org$"
)

_KEPT_FROM_WIKIMEDIA = 24 * 3600.0
_KEPT_FROM_OTHERS = 600.0  # on their own wiki, people ask about what they have just edited
_LONGEST_REST = 3600.0

_HEADING = re.compile(r"^={2,6} *([^=\n]+)={2,6} *$", re.MULTILINE)
_APPARATUS = {"bibliography", "external links", "further reading", "references", "see also"}
# Only wikis with the Disambiguator extension mark such pages.
_DISAMBIGUATION = re.compile(r"\b(?:may|can|might) (?:refer to|stand for|mean) ?:", re.IGNORECASE)


def contact() -> str:
    """As much of it as a header can hold."""
    return "".join(c for c in os.environ.get("AURORA_WIKI_CONTACT", "") if " " <= c <= "~").strip()


def is_named() -> bool:
    """Whether the contact is one that Wikimedia counts: an email address or a URL."""
    return bool(re.search(r"\S@\S+\.\S|https?://\S", contact()))


def user_agent() -> str:
    """Wikimedia asks each client to say what it is and whom to contact."""
    about = contact() or "question answering; no contact set"
    return f"aurora-cot/{version('aurora-cot')} ({about})"


def advice() -> str:
    """What to do about too many requests."""
    if is_named():
        return "ask fewer questions at once, though AURORA_WIKI_CONTACT is set"
    return (
        "set AURORA_WIKI_CONTACT to your email address or URL, "
        f"with which Wikimedia allows {A_MINUTE_NAMED} requests a minute"
    )


@dataclass(frozen=True)
class Page:
    title: str
    url: str
    text: str
    """Plain text, with headings as `== Heading ==`."""

    @property
    def is_article(self) -> bool:
        opening = self.text.strip().partition("\n")[0]
        listing = self.title.endswith("(disambiguation)") or _DISAMBIGUATION.search(opening[:200])
        return bool(opening) and not listing


@dataclass
class Search:
    """One search under way. What it has found outlasts a failure."""

    query: Query
    terms: list[str]
    spare_terms: list[str]
    """The question's own phrases, for when the terms find nothing."""
    found: dict[str, Page] = field(default_factory=dict)
    answering: float = 0.0
    waiting: float = 0.0


class Wiki(ABC):
    def __init__(self, name: str, host: str) -> None:
        self.name = name
        self._is_wikimedia = bool(WIKIMEDIA.search(host))
        self._site = "wikimedia" if self._is_wikimedia else name
        self._rest = 0.0, ""
        self._has_advised = False

    @abstractmethod
    async def look_up(self, search: Search) -> None:
        """Add the best few articles to `search.found`, by way of `request`."""

    async def search(self, query: Query) -> Haul:
        terms = usable_terms(query.question, query.terms)
        search = Search(query, terms, [p for p in phrases(query.question) if p not in terms])
        warnings = []
        try:
            await self.look_up(search)
        except SourceFailed as failure:
            if not search.found:
                raise
            warnings = [f"The source {self.name} was searched only in part: {failure}."]
        pages = search.found.values()
        candidates = await in_thread(lambda: [c for page in pages for c in _candidates(page)])
        return Haul(candidates, warnings, lost=bool(warnings))

    async def request(
        self, search: Search, asked: object, fetch: Callable[[], Any], requests: int = 1
    ) -> Any:
        """The reply from the cache, or else from `fetch`, which blocks and gives JSON."""
        key = digest([self.name, asked])
        if (kept := await in_thread(lambda: wiki_cache.recall(key))) is not None:
            return kept
        await in_thread(self._check_rested)
        if self._is_wikimedia:
            await self._wait_for_turn(search, requests)
        start = time.monotonic()
        try:
            async with asyncio.timeout(DEADLINE - search.answering):
                reply = await in_thread(fetch)
        except TimeoutError:
            self.rest(f"it did not answer within {DEADLINE:g} s")
        search.answering += time.monotonic() - start
        seconds = _KEPT_FROM_WIKIMEDIA if self._is_wikimedia else _KEPT_FROM_OTHERS
        await in_thread(lambda: wiki_cache.keep(key, reply, seconds))
        return reply

    def rest(self, cause: str) -> NoReturn:
        """Fail, and have the next questions fail at once instead of waiting in their turn."""
        self._rest = time.monotonic() + REST, cause
        raise SourceFailed(cause)

    def back_off(self, cause: str, seconds: float | None = None) -> NoReturn:
        """The wiki has asked for a pause, which every process keeps. It blocks."""
        seconds = REST if seconds is None else min(seconds, _LONGEST_REST)
        wiki_cache.keep(self._pause, cause, seconds)
        raise SourceFailed(cause)

    @property
    def _pause(self) -> str:
        """A pause that was asked of a client with no contact ends when one is set."""
        return digest(["pause", self._site, contact()])

    def _check_rested(self) -> None:
        until, cause = self._rest
        if time.monotonic() < until or (cause := wiki_cache.recall(self._pause)):
            raise SourceFailed(cause)

    async def _wait_for_turn(self, search: Search, requests: int) -> None:
        limit = A_MINUTE_NAMED if is_named() else A_MINUTE_UNNAMED
        patience = PATIENCE - search.waiting
        wait = await in_thread(lambda: wiki_cache.take_turn(self._site, requests, limit, patience))
        spent = f"Wikimedia's limit of {limit} requests a minute is used up; {advice()}"
        if wait is None:
            raise SourceFailed(spent)
        if wait:
            if not self._has_advised:
                self._has_advised = True
                progress.notice(f"Waiting {wait:.0f} s, as {spent}.")
            search.waiting += wait
            await asyncio.sleep(wait)
            await in_thread(self._check_rested)


def _candidates(page: Page) -> list[Candidate]:
    parts = ["", *_HEADING.split(page.text[:LONGEST_PAGE])]
    candidates: list[Candidate] = []
    for heading, body in zip(map(str.strip, parts[::2]), parts[1::2], strict=True):
        if heading.lower() in _APPARATUS:
            continue
        for text in split(body.replace("\n", "\n\n"), WIKI_WORDS):
            passage = Passage(text=" ".join(text.split()), title=page.title, source=page.url)
            if heading:
                passage["location"] = heading
            candidates.append(Candidate(passage, lead=len(candidates) < 2))
    return candidates
