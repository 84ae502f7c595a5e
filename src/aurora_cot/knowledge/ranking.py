"""One ranking over the passages of all sources. It blocks."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aurora_cot.core.state import Passage
from aurora_cot.knowledge.keywords import KeywordIndex
from aurora_cot.knowledge.names import mentioned
from aurora_cot.knowledge.source import Candidate, identity
from aurora_cot.models.embedder import Vectors
from aurora_cot.text.passages import printable

UNRELATED = 0.22
"""A passage that scores less has plainly nothing to do with the question."""

LEAD = 0.08
"""Of a document that is named, the opening says what the thing is."""

_RELEVANT = 0.35
_KEYWORD_WEIGHT = 0.3
_NAMED = 0.15
_REPEAT_PENALTY = 0.1
_MOST_EMBEDDED = 64

Scores = NDArray[np.floating[Any]]
Embed = Callable[[Sequence[str]], Vectors]


class Ranked(NamedTuple):
    score: float
    """Infinite for a passage that its retriever chose, and that was not scored."""
    passage: Passage
    name: str = ""
    """The name that led to it, if the question did not."""


def score(similarity: Scores, overlap: Scores) -> Scores:
    """Joins closeness in meaning with closeness in words."""
    return similarity + _KEYWORD_WEIGHT * overlap


def in_context(passage: Passage) -> str:
    """The text to match and to quote: often only a title or heading names its subject."""
    parts = passage["title"], passage.get("location"), passage.get("heading")
    return f"{printable(', '.join(dict.fromkeys(filter(None, parts))))}: {passage['text']}"


def rank(
    question: str, candidates: Sequence[Candidate], limit: int, embed: Embed | None
) -> list[Ranked]:
    """The best passages, best first. Without `embed` they are ranked by their words alone."""
    candidates = _distinct(candidates)
    unscored = [candidate for candidate in candidates if candidate.score is None]
    if len(unscored) == len(candidates) <= limit and all(_own(c.passage) for c in candidates):
        # A retriever has chosen and ordered these, and loading the embedder takes seconds.
        return [Ranked(math.inf, candidate.passage) for candidate in candidates]
    scored = [(c.score, c) for c in candidates if c.score is not None]
    scored += _scored(question, unscored, max(limit, _MOST_EMBEDDED), embed)
    named = mentioned({title for _, c in scored for title in _titles(c.passage)}, question)
    ranked = [
        Ranked(value + bool(named & _titles(c.passage)) * (_NAMED + LEAD * c.lead), c.passage)
        for value, c in scored
    ]
    return _choose(_spread(ranked), limit)


def _scored(
    question: str, candidates: list[Candidate], most: int, embed: Embed | None
) -> list[tuple[float, Candidate]]:
    if not candidates:
        return []
    texts = [in_context(candidate.passage) for candidate in candidates]
    overlap = KeywordIndex(texts).overlap(question)
    # A few long articles make thousands of passages, too many to embed while someone waits.
    leads = sorted((r for r, c in enumerate(candidates) if c.lead), key=lambda r: -overlap[r])
    promising = dict.fromkeys([*leads[: most // 2], *np.argsort(-overlap, kind="stable").tolist()])
    rows = [row for row in promising if _own(candidates[row].passage)][:most]
    rows += [row for row in promising if not _own(candidates[row].passage)][:most]
    scores: Scores = overlap[rows]
    if embed:
        vectors = embed([question, *(texts[row] for row in rows)])
        scores = score(vectors[1:] @ vectors[0], scores)
    pairs = zip(scores.tolist(), (candidates[row] for row in rows), strict=True)
    return [(value, c) for value, c in pairs if value >= UNRELATED or _own(c.passage)]


def _spread(ranked: list[Ranked]) -> list[Ranked]:
    """Best first, but repeats count for less, so that one subject does not take every place.

    A wiki's page is about one thing. A user's file may be the whole handbook, and one section of
    it may rightly supply all the passages.
    """
    seen: Counter[tuple[str, str, str | None]] = Counter()
    spread = []
    for item in sorted(ranked, key=lambda item: -item.score):
        passage, own = item.passage, _own(item.passage)
        subject = passage["source"], passage["title"], passage.get("location") if own else None
        repeats = min(seen[subject], 2) if own else seen[subject]
        spread.append((item.score - _REPEAT_PENALTY * repeats, item))
        seen[subject] += 1
    return [item for _, item in sorted(spread, key=lambda pair: -pair[0])]


def _choose(ranked: list[Ranked], limit: int) -> list[Ranked]:
    """The user's best passage and relevant ones have first call on the places."""
    own = [row for row, item in enumerate(ranked) if _own(item.passage)]
    reserved = {*own[:1], *(row for row in own if ranked[row].score >= _RELEVANT)}
    chosen = sorted(range(len(ranked)), key=lambda row: row not in reserved)[:limit]
    return [ranked[row] for row in sorted(chosen)]


def _distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Keeps the best of equal passages, and drops a wiki's copy of the user's own text."""
    own_texts = {identity(c.passage)[-1] for c in candidates if _own(c.passage)}
    kept: dict[tuple[str, ...], Candidate] = {}
    for candidate in sorted(candidates, key=lambda c: (not _own(c.passage), -(c.score or 0))):
        key = identity(candidate.passage)
        if _own(candidate.passage) or key[-1] not in own_texts:
            kept.setdefault(key, candidate)
    return list(kept.values())


def _titles(passage: Passage) -> set[str]:
    """A file's name may be a mere number, and then its first heading says what it is about."""
    return {passage["title"], passage.get("heading", "").partition(" > ")[0]} - {""}


def _own(passage: Passage) -> bool:
    return passage.get("own", False)
